import { expect, onTestFinished, test } from "vitest";
import { FINANCE_KEY, startFinanceSystem } from "../examples/finance/system.ts";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { PASSWORD } from "./support/client.ts";
import { callTool, mcpClient, toolNames } from "./support/mcp.ts";
import { ADMIN, newStore, serve } from "./support/product.ts";

const open = sharedBrowser();

async function setUp(server) {
  const page = await open(/Set up the first Admin at (\S+)/.exec(server.printed.stdout)[1]);
  await fill(page, { "Your name": "The admin", Email: ADMIN, Password: PASSWORD, Organization: "Acme GmbH" });
  await inspect(page, "setup");
  await press(page, "Set up");
  await see(page, "Nothing is connected yet");
  await follow(page, "Connections");
  await inspect(page, "connections-empty");
  return page;
}

async function connect(page, finance) {
  await follow(page, "New");
  await fill(page, { Name: "finance", Address: finance.url, Token: FINANCE_KEY });
  await inspect(page, "connection-new");
  await press(page, "Create connection");
  await press(page, "Discover");
  await see(page, "Found 8 operations");
  await inspect(page, "connection-overview");
  await follow(page, "Choose operations");
}

async function enableOperations(page, finance) {
  const panel = page.getByRole("dialog");
  await press(page, "getInvoice");
  await fill(panel, { id: "INV-0000" });
  await press(panel, "Prove and enable");
  await see(panel, "The path or the record was not found");
  await inspect(page, "proof-failed");
  await fill(panel, { id: "INV-4471" });
  await press(panel, "Prove and enable");
  await see(panel, "The call worked, and the operation is enabled");
  await inspect(page, "proof-read");
  await press(panel, "Close");

  await press(page, "registerSupplierQuery");
  await fill(panel, { invoice: "INV-4455", message: "A test." });
  await panel.getByLabel("No", { exact: true }).check();
  await panel.getByLabel("Class").selectOption("medium");
  await inspect(page, "proof-write");
  await press(panel, "Ask for the proof");
  await follow(panel, "Review it");
  await see(page, "This write checks that the operation works, and it makes a real change");
  expect(finance.received.filter(({ method }) => method === "POST")).toEqual([]);
  await press(page, "Approve and send");
  await follow(page, "See the operation");
  await page.getByLabel("Search operations").fill("");
  await see(page, "listPurchaseOrders");
}

async function giveToAgent(page) {
  await follow(page, "Agents");
  await see(page, "No agent of your own yet");
  await inspect(page, "agents");
  await press(page, "New");
  await fill(page, { Name: "invoiceAgent", Instructions: "Check each invoice against its order." });
  await press(page, "Create agent");
  await press(page, "Add resource");
  await page.getByLabel("finance.getInvoice").check();
  await page.getByLabel("finance.registerSupplierQuery").check();
  await inspect(page, "agent-add-resource");
  await press(page, "Add 2 operations");
  await see(page, "Not live yet");
  await inspect(page, "agent-resources");
  await press(page, "Apply & make live");
  await see(page, "invoiceAgent gains");
  await inspect(page, "agent-make-live");
  await press(page, "Make version 2 live");
  await see(page, "Version 2 is live");

  await follow(page, "Connect");
  await press(page, "New token");
  await press(page, "Create token");
  const token = await page.getByRole("figure", { name: "The new token" }).locator("pre").textContent();
  expect(await page.getByRole("figure", { name: "Set-up for Claude Code" }).textContent()).toContain(`Bearer ${token}`);
  await inspect(page, "agent-connect");
  return token;
}

async function inviteApprover(page) {
  await follow(page, "Settings");
  await press(page, "Invite");
  await fill(page, { Email: "approver@example.test" });
  await press(page, "Make the link");
  const link = await page.getByRole("figure", { name: "The invitation link" }).locator("pre").textContent();
  await inspect(page, "members");

  const theirs = await open(link);
  await fill(theirs, { "Your name": "The approver", Password: PASSWORD });
  await inspect(theirs, "invitation");
  await press(theirs, "Join");
  await see(theirs, "Nothing is waiting");
  await inspect(theirs, "inbox-empty");
  return theirs;
}

test("an admin connects an API and gives an agent a read and a write, which is sent once, after a person approves it", {
  timeout: 240_000,
}, async () => {
  const store = await newStore("sqlite");
  const [server, finance] = await Promise.all([serve(store), startFinanceSystem()]);
  onTestFinished(() => Promise.all([server.stop().then(store.remove), finance.stop()]));
  const writes = () => finance.received.filter(({ method }) => method !== "GET");

  const page = await setUp(server);
  await connect(page, finance);
  await enableOperations(page, finance);
  expect(writes()).toHaveLength(1);
  const token = await giveToAgent(page);
  const inbox = await inviteApprover(page);

  const client = await mcpClient(server, token);
  expect(await toolNames(client)).toEqual([
    "guide",
    "run",
    "get_write",
    "get_run",
    "finance__getInvoice",
    "finance__registerSupplierQuery",
  ]);
  expect(await callTool(client, "finance__getInvoice", { id: "INV-4471" })).toMatchObject({
    status: "succeeded",
    output: { total: "4950.00" },
  });
  const body = {
    invoice: "INV-4471",
    message: "The chairs cost 209.00, not the agreed 189.00.",
    disputed_amount: "400.00",
  };
  const write = await callTool(client, "finance__registerSupplierQuery", { body });
  expect(write.status).toBe("pending");

  // The inbox shows it without a reload, and the link itself needs a sign-in.
  await see(inbox, "invoiceAgent wants to register a supplier query in finance");
  await inspect(inbox, "inbox");
  const phone = await open(write.approvalUrl);
  await fill(phone, { Email: "approver@example.test", Password: PASSWORD });
  await inspect(phone, "sign-in");
  await press(phone, "Sign in");
  await see(phone, body.message);
  await inspect(phone, "approval");
  expect(writes()).toHaveLength(1);

  await phone.setViewportSize({ width: 375, height: 740 });
  await press(phone, "Approve and send");
  await see(phone, "Sent, and the system accepted it");
  await inspect(phone, "approval-sent");
  const receipt = await callTool(client, "get_write", { writeId: write.writeId });
  expect(writes().slice(1)).toMatchObject([{ method: "POST", path: "/supplier-queries", body: receipt.request.body }]);
  expect(JSON.parse(receipt.request.body)).toEqual(body);
  expect(receipt).toMatchObject({
    status: "sent",
    decision: { by: "person", name: "The approver" },
    output: { id: "SQ-1002" },
  });

  await page.goto("/orgs/acme_gmbh/connections/finance?tab=operations");
  await see(page, "invoiceAgent");
  expect(await page.getByRole("row", { name: /registerSupplierQuery/ }).innerText()).toMatch(
    /Enabled\s+invoiceAgent\s+By a person/,
  );
  await inspect(page, "operations");
  await follow(page, "Monitor");
  await follow(page, "Log");
  await see(page, "Write: sent");
  await inspect(page, "run-log");
  await see(await open(finance.url), "Writes among them: 2");
});
