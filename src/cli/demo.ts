import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRouterClient } from "@orpc/server";
import { FINANCE_KEY, startFinanceSystem } from "../../examples/finance/system.ts";
import * as workflow from "../../examples/finance/workflow.ts";
import { actions } from "../actions/actions.ts";
import type { Services } from "../actions/services.ts";
import { startServer } from "../http/server.ts";
import type { Principal } from "../identity/principal.ts";
import { authenticateToken } from "../identity/tokens.ts";
import { findPerson } from "../identity/users.ts";
import { addUser } from "../people/operator.ts";
import { defaultLimits } from "../platform/limits.ts";
import { planUrl } from "../writes/index.ts";
import { stopOnSignal } from "./signals.ts";

const EMAIL = "admin@example.com";
const org = "demo";
const finance = { org, connection: "finance" };
const contracts = { org, connection: "contracts" };

const WRITE_PROOFS = {
  registerSupplierQuery: { body: { invoice: "INV-4455", message: "A test of the connection. No reply is needed." } },
  addInvoiceNote: { id: "INV-4455", body: { text: "A test of the connection." } },
};

const clientFor = (services: Services, principal: Principal | undefined) =>
  createRouterClient(actions, { context: { services, principal, bearer: principal?.kind !== "person" } });

/** Configures the demo through the same actions that the console calls. Returns the agent's token. */
async function setUp(services: Services, address: string): Promise<string> {
  const admin = clientFor(services, await findPerson(services.store.db, EMAIL));
  await admin.organizations.update({
    org,
    agentsMd:
      "Use `finance` for invoices, purchase orders and questions to suppliers, and `contracts` for what was agreed.\n",
  });
  await admin.connections.create({
    org,
    name: "finance",
    kind: "api",
    address,
    credential: { type: "bearer", token: FINANCE_KEY },
  });
  await admin.connections.discover(finance);
  await admin.operations.enable({ ...finance, operation: "listInvoices" });
  await admin.operations.enable({ ...finance, operation: "getInvoice", input: { id: "INV-4471" } });
  await admin.operations.enable({ ...finance, operation: "getPurchaseOrder", input: { id: "PO-1182" } });

  for (const [operation, input] of Object.entries(WRITE_PROOFS)) {
    const proof = await admin.operations.enable({ ...finance, operation, class: "medium", money: false, input });
    if ("writeId" in proof) await admin.writes.approve({ org, writeId: proof.writeId, digest: proof.digest });
  }

  await admin.connections.create({ org, name: "contracts", kind: "knowledge" });
  await admin.documents.upload({ ...contracts, name: "harbour.md", text: workflow.contract });
  await admin.operations.enable({ ...contracts, operation: "search", input: { query: "prices" } });

  async function publish(kind: "functions" | "scripts" | "agents", name: string, saved: Promise<{ version: number }>) {
    const { version } = await saved;
    if (kind !== "agents") await admin[kind].test({ org, name });
    await admin[kind].activate({ org, name, version });
  }
  for (const [name, body] of Object.entries(workflow.functions))
    await publish("functions", name, admin.functions.save({ org, name, ...body }));
  for (const [name, body] of Object.entries(workflow.scripts))
    await publish("scripts", name, admin.scripts.save({ org, name, ...body }));
  for (const [name, body] of Object.entries(workflow.agents))
    await publish("agents", name, admin.agents.save({ org, name, ...body }));
  return (await admin.agentTokens.issue({ org, agent: "invoiceAgent", name: "Demo" })).token;
}

/** Runs the script as the agent would. Returns the id of the run, whose two writes wait as one plan. */
async function actAsAgent(services: Services, token: string): Promise<string> {
  const { runs } = clientFor(services, await authenticateToken(services.store.db, token));
  const { runId } = await runs.start({ org, script: "checkInvoice", input: { invoice: "INV-4471" } });
  await runs.start({ org, runId, code: workflow.chainCode });
  await runs.finishStage({ org, runId });
  return runId;
}

/** Runs `countersign demo`: a sample finance system and a temporary server, with a chain of two writes waiting. */
export async function runDemo(port: number): Promise<void> {
  const data = mkdtempSync(join(tmpdir(), "countersign-demo-"));
  process.on("exit", () => rmSync(data, { recursive: true, force: true }));
  const system = await startFinanceSystem();
  const server = await startServer({
    data,
    host: "127.0.0.1",
    port,
    allowNetwork: [],
    secretKey: undefined,
    limits: defaultLimits,
  });
  stopOnSignal(server.stop);

  const password = randomBytes(6).toString("hex");
  await addUser(server.services.store, { email: EMAIL, org, role: "admin", name: "Demo admin" }, async () => password);
  const token = await setUp(server.services, system.url);
  const runId = await actAsAgent(server.services, token);

  console.log(`Listening on ${server.url}

A chain of two writes is waiting for you: ${planUrl(server.url, org, runId)}
  Email     ${EMAIL}
  Password  ${password}

What the finance system has received: ${system.url}
  Its key, to connect it again yourself: ${FINANCE_KEY}
  Drop due_date there, then press Check now at ${server.url}/orgs/${org}/monitor?tab=resources

reminderAgent starts by itself every weekday. Press Run now at ${server.url}/orgs/${org}/agents/reminderAgent?tab=triggers

To be the invoice agent, connect an MCP client to ${server.url}/mcp
  Authorization: Bearer ${token}

Everything is thrown away when you press Ctrl-C.`);
}
