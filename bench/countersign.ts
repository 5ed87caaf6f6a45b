import { rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { PASSWORD, signIn } from "../test/support/client.ts";
import { BIN, countersign, listening } from "../test/support/processes.ts";
import { scratchFolder } from "../test/support/programs.ts";

const EMAIL = "admin@example.test";

/** The product as installed, on the embedded store, with an agent that holds the system's read. */
export async function startCountersign(systemUrl, command = (data) => [BIN, "serve", "--port", "0", "--data", data]) {
  const data = scratchFolder("bench");
  await countersign(["user", "add", "--email", EMAIL, "--org", "bench", "--role", "admin", "--data", data], {
    input: PASSWORD,
  });
  const server = await listening(process.execPath, command(data));
  const admin = await signIn(server, EMAIL);
  const credential = { type: "bearer", token: "the-benchmark-key" };
  await admin.post("/orgs/bench/connections", { name: "finance", kind: "api", address: systemUrl, credential });
  await admin.post("/orgs/bench/connections/finance/discover");
  await admin.post("/orgs/bench/connections/finance/operations/getInvoice/enable", { input: { id: "INV-4471" } });
  async function goLive(agent, resources) {
    const { version } = await admin.ok("PUT", `/orgs/bench/agents/${agent}`, { resources });
    await admin.post(`/orgs/bench/agents/${agent}/activate`, { version });
  }
  await goLive("clerk", ["finance"]);
  const { token } = await admin.post("/orgs/bench/agents/clerk/tokens");
  return {
    ...server,
    admin,
    token,
    goLive,
    /** Through the store, in place of a thousand proofs. */
    enableUnproved() {
      using store = new DatabaseSync(join(data, "countersign.db"), { timeout: 5000 });
      store.exec(
        "update operations set state = 'enabled', tested_at = 1, changed_in = (select max(revision) from organizations); update organizations set revision = revision + 1",
      );
    },
    newestLogId: async () => (await admin.get("/orgs/bench/log?limit=1")).items[0].id,
    stop: () => server.stop().then(() => rmSync(data, { recursive: true })),
  };
}
