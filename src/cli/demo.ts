import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createRouterClient } from "@orpc/server";
import { FINANCE_KEY, startFinanceSystem } from "../../examples/finance/system.ts";
import { actions } from "../actions/actions.ts";
import { addUser } from "../actions/people/operator.ts";
import type { Gate } from "../gate/gate.ts";
import { startServer } from "../http/server.ts";
import type { Principal } from "../identity/principal.ts";
import { authenticateToken } from "../identity/tokens.ts";
import { findPerson } from "../identity/users.ts";
import { defaultLimits } from "../platform/limits.ts";
import { stopOnSignal } from "./signals.ts";

const EMAIL = "admin@example.com";
const org = "demo";
const finance = { org, connection: "finance" };
const agent = { org, agent: "invoiceAgent" };

const clientFor = (gate: Gate, principal: Principal | undefined) =>
  createRouterClient(actions, { context: { gate, principal, bearer: principal?.kind !== "person" } });

/** Does what an admin would do in the console, through the same actions. Gives the agent's token. */
async function setUp(gate: Gate, address: string): Promise<string> {
  const admin = clientFor(gate, await findPerson(gate.store.db, EMAIL));
  await admin.organizations.update({
    org,
    agentsMd: "Use `finance` for invoices, purchase orders and questions to suppliers.\n",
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

  const input = { body: { invoice: "INV-4455", message: "A test of the connection. No reply is needed." } };
  const proof = await admin.operations.enable({
    ...finance,
    operation: "registerSupplierQuery",
    class: "medium",
    money: false,
    input,
  });
  if ("writeId" in proof) await admin.writes.approve({ org, writeId: proof.writeId, digest: proof.digest });

  const instructions =
    "Compare each open invoice with its purchase order. Where they differ, register a supplier query that says how.";
  const { version } = await admin.agents.save({ org, name: agent.agent, instructions, resources: ["finance"] });
  await admin.agents.activate({ org, name: agent.agent, version });
  return (await admin.agentTokens.issue({ ...agent, name: "Demo" })).token;
}

/** Makes the calls that the agent would. Gives the approval link of its write. */
async function actAsAgent(gate: Gate, token: string): Promise<string | undefined> {
  const { call } = clientFor(gate, await authenticateToken(gate.store.db, token)).calls;
  await call({ org, operation: "finance.getInvoice", input: { id: "INV-4471" } });
  await call({ org, operation: "finance.getPurchaseOrder", input: { id: "PO-1182" } });
  const message =
    "INV-4471 bills 20 office chairs at 209.00 EUR, but PO-1182 agreed 189.00 EUR. Please send a corrected invoice.";
  const input = { operationId: "query-INV-4471", body: { invoice: "INV-4471", message, disputed_amount: "400.00" } };
  const write = await call({ org, operation: "finance.registerSupplierQuery", input });
  return "approvalUrl" in write ? write.approvalUrl : undefined;
}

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
  await addUser(server.gate.store, { email: EMAIL, org, role: "admin", name: "Demo admin" }, async () => password);
  const token = await setUp(server.gate, system.url);
  const approvalUrl = await actAsAgent(server.gate, token);

  console.log(`Listening on ${server.url}

One write is waiting for you: ${approvalUrl}
  Email     ${EMAIL}
  Password  ${password}

What the finance system has received: ${system.url}
  Its key, to connect it again yourself: ${FINANCE_KEY}

To be the agent, connect an MCP client to ${server.url}/mcp
  Authorization: Bearer ${token}

Everything is thrown away when you press Ctrl-C.`);
}
