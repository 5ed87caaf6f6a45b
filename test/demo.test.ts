// The demo, as its users meet it: the invoice workflow through the official MCP client, and a field that the system drops.
import { afterAll, beforeAll, expect, test } from "vitest";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { signIn } from "./support/client.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { BIN, listening } from "./support/processes.ts";

const open = sharedBrowser();
const demo = {};
beforeAll(async () => Object.assign(demo, await listening(process.execPath, [BIN, "demo", "--port", "0"])));
afterAll(() => demo.stop());

const printed = (label) => new RegExp(`${label}:? +(\\S+)`).exec(demo.printed.stdout)[1];
const hasArrived = async (text) => (await (await fetch(printed("has received"))).text()).includes(text);
const admin = () => signIn(demo, printed("Email"), printed("Password"));

test("the demo opens on a chain of two writes, which reach the sample system after one approval, and not before", async () => {
  const page = await open(printed("waiting for you"));
  await fill(page, { Email: printed("Email"), Password: printed("Password") });
  await press(page, "Sign in");
  await see(page, "Please send a corrected invoice");
  await see(page, "the id that step 1 returns");
  await inspect(page, "demo");
  expect(await hasArrived("Please send a corrected invoice")).toBe(false);
  await press(page, "Approve and send 2 steps");
  await see(page, "All 2 steps were sent.");
  expect([await hasArrived("Please send a corrected invoice"), await hasArrived("SQ-1002")]).toEqual([true, true]);
});

test("the demo's schedule has its next times, and runs without a model", async () => {
  const page = await open(printed("Run now at"), await admin());
  await see(page, "At 08:00, Monday through Friday (Europe/Berlin)");
  await see(page, /^Next: \w+ \d+ .* at 08:00/);
  await press(page, "Run now");
  await press(page, "Run it");
  await see(page, "Succeeded");
  const person = await admin();
  const [{ runId }] = (await person.get("/orgs/demo/agents/reminderAgent/triggers")).items[0].firings;
  expect((await person.get(`/orgs/demo/runs/${runId}`)).output).toEqual({ due: "2026-12-03" });
});

test("an MCP client works through the invoice workflow, whose write is approved after the run has ended", async () => {
  const client = await mcpClient(demo, printed("Bearer"));
  const code = 'await api.finance.registerSupplierQuery({ body: { invoice: "INV-4471", message: "Why 209.00?" } })';
  expect((await callTool(client, "run", { code })).code).toBe("not_offered");
  const { runId, stage } = await callTool(client, "start_script", { input: { invoice: "INV-4471" } });
  expect(stage).toMatchObject({
    number: 4,
    instructions: expect.stringMatching(/billed at 209.00, agreed at 189.00.*400.00.*are binding/s),
  });
  await callTool(client, "run", { code, runId });
  const { status, output, writes } = await callTool(client, "finish_stage", { runId });
  expect([status, output, writes.length, await hasArrived("Why 209.00?")]).toEqual([
    "succeeded",
    { differs: true, disputed: "400.00" },
    1,
    false,
  ]);
  const { writeId, digest } = await callTool(client, "get_write", { writeId: writes[0].writeId });
  await (await admin()).post(`/orgs/demo/writes/${writeId}/approve`, { digest });
  expect(await hasArrived("Why 209.00?")).toBe(true);
  expect(await callTool(client, "start_script", { input: { invoice: "INV-4472" } })).toMatchObject({
    status: "succeeded",
    writes: [],
  });
});

test("dropping due_date shows what is broken and why, and archiving names what depends on the connection", async () => {
  const flip = () => fetch(`${printed("has received")}/due-date`, { method: "POST" });
  await flip();
  const page = await open(printed("Check now at"), await admin());
  await press(page, "Check now");
  const group = page.getByRole("region", { name: "Broken by a change to something they depend on" });
  await group.waitFor();
  expect(await group.getByRole("heading", { level: 3 }).locator("code").allTextContents()).toEqual([
    "reminderAgent",
    "paymentTerms",
    "remindBeforeDue",
  ]);
  await inspect(page, "verdicts");
  await group.getByRole("link", { name: "reminderAgent" }).first().click();
  await see(page, "finance.getInvoice no longer returns due_date.");
  await inspect(page, "agent-unusable");

  await page.goto("/orgs/demo/connections/finance?tab=operations&operation=getInvoice");
  await press(page, "Show recent responses");
  await see(page, "functions.paymentTerms, scripts.remindBeforeDue");
  await inspect(page, "recent-responses");

  await flip();
  await page.goto(printed("Check now at"));
  await press(page, "Check now");
  await group.waitFor({ state: "detached" });

  await page.goto("/orgs/demo/connections/finance");
  await press(page, "Archive");
  await see(page, "7 depend on this connection");
  await inspect(page, "archive");
  await press(page, "Archive anyway");
  await follow(page, "Monitor");
  await follow(page, "Resources");
  await see(page, "The connection finance was archived.");
});
