import { rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { PASSWORD, signIn } from "../test/support/client.ts";
import { BIN, countersign, listening } from "../test/support/processes.ts";
import { scratchFolder } from "../test/support/programs.ts";

const EMAIL = "admin@example.test";

const asInstalled = (data) => [BIN, "serve", "--port", "0", "--data", data];

/** Enables every operation through the store, in place of a thousand proofs. */
export const ENABLE_UNPROVED = `update organizations set revision = revision + 1;
  update operations set state = 'enabled', tested_at = 1, changed_in = (select revision from organizations)`;

export function lastEntryAgain(times) {
  const columns = "org_id, at, kind, action, actor, subject, outcome, answers, duration_ms, detail";
  return `with recursive n(i) as (select 1 union all select i + 1 from n where i < ${times})
    insert into log (${columns}) select ${columns} from n, (select * from log order by id desc limit 1) as last`;
}

/** The product, on the embedded store unless `env` says otherwise, with an agent that holds the system's read. */
export async function startCountersign(systemUrl, command = asInstalled, env = {}) {
  const data = scratchFolder("bench");
  await countersign(["user", "add", "--email", EMAIL, "--org", "bench", "--role", "admin", "--data", data], {
    input: PASSWORD,
    env,
  });
  function inStore(sql) {
    using store = new DatabaseSync(join(data, "countersign.db"), { timeout: 5000 });
    store.exec(sql);
  }
  const product = {
    async resume() {
      const { stop: halt, ...server } = await listening(process.execPath, command(data), { env });
      Object.assign(product, server, { halt });
    },
    stop: () => product.halt().then(() => rmSync(data, { recursive: true })),
    async goLive(agent, resources) {
      const { version } = await admin.ok("PUT", `/orgs/bench/agents/${agent}`, { resources });
      await admin.post(`/orgs/bench/agents/${agent}/activate`, { version });
    },
    enableUnproved: () => inStore(ENABLE_UNPROVED),
    repeatLastEntry: (times) => inStore(lastEntryAgain(times)),
    newestLogId: async () => (await admin.get("/orgs/bench/log?limit=1")).items[0].id,
  };
  await product.resume();
  const admin = await signIn(product, EMAIL);
  const credential = { type: "bearer", token: "the-benchmark-key" };
  await admin.post("/orgs/bench/connections", { name: "finance", kind: "api", address: systemUrl, credential });
  await admin.post("/orgs/bench/connections/finance/discover");
  await admin.post("/orgs/bench/connections/finance/operations/getInvoice/enable", { input: { id: "INV-4471" } });
  await product.goLive("clerk", ["finance"]);
  const { token } = await admin.post("/orgs/bench/agents/clerk/tokens");
  return Object.assign(product, { admin, token });
}
