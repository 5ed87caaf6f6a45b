// `node test/releases/make.ts` has this version of the product fill a data directory, and keeps it. Run it once for each
// release that changes the store, and never edit what it made: test/releases.test.ts opens them all.

import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { FINANCE_KEY, startFinanceSystem } from "../../examples/finance/system.ts";
import { version } from "../../src/platform/package.ts";
import { PASSWORD, signIn, withToken } from "../support/client.ts";
import { BIN, countersign, listening } from "../support/processes.ts";
import { scratchFolder } from "../support/programs.ts";
import { EMAIL, FOR_EVER, VIEWS } from "./views.ts";

const data = scratchFolder("release");
const env = { COUNTERSIGN_DATA: data, ...FOR_EVER };
await countersign(["user", "add", "--email", EMAIL, "--org", "acme", "--role", "admin"], { env, input: PASSWORD });
const [server, finance] = [
  await listening(process.execPath, [BIN, "serve", "--port", "0"], { env }),
  await startFinanceSystem(),
];
const admin = await signIn(server, EMAIL);
const post = (path, body) => admin.post(`/orgs/acme/${path}`, body);
const put = (path, body) => admin.ok("PUT", `/orgs/acme/${path}`, body);
const approve = ({ writeId, digest }) => post(`writes/${writeId}/approve`, { digest });
async function publish(path, body) {
  await put(path, body);
  await post(`${path}/test`);
  await post(`${path}/activate`, { version: 1 });
}

// With no probes, an opened copy calls no system.
const credential = { type: "bearer", token: FINANCE_KEY };
await post("connections", { name: "finance", kind: "api", address: finance.url, credential, probeMinutes: null });
await post("connections/finance/discover");
await post("connections/finance/operations/getInvoice/enable", { input: { id: "INV-4471" } });
const query = (message) => ({ body: { invoice: "INV-4471", message } });
await approve(
  await post("connections/finance/operations/registerSupplierQuery/enable", { input: query("Proof"), class: "medium" }),
);
await post("connections", { name: "contracts", kind: "knowledge" });
await post("connections/contracts/documents", { name: "terms.md", text: "# Zahlung\nPayable within 30 days." });
await post("connections/contracts/operations/search/enable", { input: { query: "payable" } });

await publish("functions/due", {
  source: "export default async ({ id }: { id: string }) => ({ on: (await api.finance.getInvoice({ id })).due_date })",
  tests: [{ input: { id: "INV-4471" } }],
});
await publish("scripts/ask", {
  stages: [
    { name: "due", call: "functions.due", input: { id: "{{input.id}}" } },
    { name: "query", instructions: "Ask about {{due.on}}.", resources: ["finance.registerSupplierQuery"] },
  ],
  tests: [{ input: { id: "INV-4471" }, outputs: { query: {} } }],
});
await publish("agents/clerk", { instructions: "Check invoices.", resources: ["finance", "contracts"], script: "ask" });
const { token } = await post("agents/clerk/tokens");
const agent = withToken(server, token);
const ask = (message) =>
  agent.post("/orgs/acme/calls", {
    operation: "finance.registerSupplierQuery",
    input: { ...query(message), operationId: message },
  });
await ask("Waits");
await post(`writes/${(await ask("Refused")).writeId}/refuse`, { reason: "Asked already" });
await put("policy", { name: "Routine writes", classes: ["medium"] });
await ask("By the policy");
await agent.post("/orgs/acme/runs", { script: "ask", input: { id: "INV-4471" } });
await fetch(`${finance.url}/due-date`, { method: "POST" });
await agent.post("/orgs/acme/calls", { operation: "finance.getInvoice", input: { id: "INV-4471" } });
// The break has the stored tests run again, and the directory must be at rest.
const retested = async () =>
  (await admin.get("/orgs/acme/runs")).items.filter(
    ({ actor, status }) => actor.kind === "system" && status !== "running",
  );
while ((await retested()).length < 2) await setTimeout(200);
await admin.get("/orgs/acme/monitor/overview");
await server.stop();

const again = await listening(process.execPath, [BIN, "serve", "--port", "0"], { env });
const reader = await signIn(again, EMAIL);
const views = Object.fromEntries(
  await Array.fromAsync(VIEWS, async (path) => [path, await reader.get(`/orgs/acme/${path}`)]),
);
await Promise.all([again.stop(), finance.stop()]);

const folder = join(import.meta.dirname, version);
mkdirSync(folder);
writeFileSync(join(folder, "countersign.db.gz"), gzipSync(readFileSync(join(data, "countersign.db"))));
cpSync(join(data, "secret.key"), join(folder, "secret.key"));
writeFileSync(join(folder, "shown.json.gz"), gzipSync(JSON.stringify({ url: again.url, token, views })));
rmSync(data, { recursive: true });
