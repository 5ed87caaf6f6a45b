import { expect, test } from "vitest";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { connected, working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { describing } from "./support/system.ts";

const product = sharedProduct("sqlite");
const open = sharedBrowser();

const SOURCE = `/** Halves an invoice's total. */
export default async function ({ id }: { id: string }) {
  const { total } = await api.finance.getInvoise({ id });
  console.log("read", id);
  return { half: total / 2 };
}`;

const choose = (scope, label, option) => scope.getByLabel(label, { exact: true }).selectOption(option);
const group = (scope, name) => scope.getByRole("group", { name, exact: true });

async function writeFunction(page, org) {
  await press(page, "New");
  await fill(page, { Name: "halve" });
  await press(page, "Create function");
  const editor = page.getByRole("textbox", { name: "Source" });
  await page.getByRole("button", { name: /api.finance.getInvoice/ }).click();
  await press(page, "Insert a call");
  await see(editor, "await api.finance.getInvoice({ id })");
  await editor.press("ControlOrMeta+a");
  await page.keyboard.insertText(SOURCE);
  await editor.press("ControlOrMeta+s");
  await see(editor, "Did you mean api.finance.getInvoice");
  expect(await editor.innerText()).toMatch(/getInvoise\(\{ id \}\);\s+Error: api.finance.getInvoise does not exist/);
  const marks = editor.locator(".remark, .cm-lintRange");
  expect(await editor.locator(".cm-lintRange").count()).toBeGreaterThan(0);
  await see(page.getByRole("list", { name: "Errors" }).getByRole("listitem"), "Line 3: api.finance.getInvoise");
  expect(await page.locator("main .sticky").last().innerText()).toMatch(/The last save failed with 1 error\.$/);
  await inspect(page, "function-error");

  await follow(page, "← Functions");
  await press(page, "Keep editing");
  await editor.press("ControlOrMeta+Home");
  for (const key of ["ArrowDown", "ArrowDown", "End", ...Array(12).fill("Backspace")]) await page.keyboard.press(key);
  await expect.poll(() => marks.count()).toBe(0);
  await page.keyboard.type("i");
  await page.getByRole("option", { name: "api.finance.getInvoice" }).click();
  await page.keyboard.insertText("({ id });");

  await press(page, "Add a test");
  await fill(page, { id: "INV-7" });
  await press(page, "Save and test");
  await see(page, "read INV-7");
  await press(page, "Use this output as expected");
  await fill(page, { half: "60" });
  await press(page, "Save and test");
  await see(page, "1 of 1 test failed");
  expect(await page.locator("del, ins").allInnerTexts()).toEqual(['  "half": 60', '  "half": 59.5']);
  await press(page, "Use this output as expected");
  await press(page, "Save as a draft");
  await see(page, "You are looking at version 4");

  await press(page, "Make live");
  await see(page, "needs a passing run of version 4's tests");
  await see(page, "functions.halve gains");
  expect(await page.getByRole("button", { name: "Make version 4 live" }).isDisabled()).toBe(true);
  await press(page, "Run the tests");
  await press(page, "Make version 4 live");
  await see(page, "Version 4 is live");
  expect(await org.admin.get(`${org.base}/functions/halve`)).toMatchObject({
    source: SOURCE.replace("Invoise", "Invoice"),
    tests: [{ input: { id: "INV-7" }, expected: { half: 59.5 } }],
  });
}

async function buildScript(page, org) {
  await follow(page, "← Functions");
  await follow(page, "Scripts");
  await follow(page, "New");
  await fill(page, { Name: "settle" });
  const stage = (number) => page.getByRole("region", { name: `Stage ${number}` });
  await press(page, "Add a call");
  await fill(stage(1), { "Stage name": "split", Calls: "functions.halve" });
  await choose(stage(1), "Bind id", "input.id");
  await press(page, "Add a model's stage");
  await fill(stage(2), { "Stage name": "pay", Instructions: "Pay two instalments of " });
  await choose(stage(2), "Bind Instructions", "split.half");
  await choose(stage(2), "It runs", "Only if");
  await choose(stage(2), "Bind the condition", "split.half");
  await press(stage(2), "Add resource");
  await page.getByRole("checkbox", { name: "finance.getInvoice" }).check();
  await press(page, "Add 1 operation");

  await press(stage(2), "Move up");
  await press(page, "Save as a draft");
  await see(stage(1), 'a binding starts with "split"');
  await press(stage(1), "Move down");
  await press(page, "Choose the output");
  await fill(page, { "New field in value": "each" });
  await press(page, "Add a field");
  await choose(page, "Bind each", "split.half");
  await press(page, "Save as a draft");

  await press(page, "Add a test");
  await fill(group(page, "Test 1"), { id: "INV-7" });
  await press(page, "Supply the model's output at pay");
  await press(page, "Save and test");
  await see(page, "1 test passed");
  await inspect(page, "script");
  await press(page, "Make live");
  await press(page, "Make version 2 live");
  await see(page, "Version 2 is live");
  expect(await org.admin.get(`${org.base}/scripts/settle`)).toMatchObject({
    stages: [
      { name: "split", call: "functions.halve", input: { id: "{{input.id}}" } },
      {
        name: "pay",
        when: "{{split.half}}",
        instructions: "Pay two instalments of {{split.half}}",
        resources: ["finance.getInvoice"],
      },
    ],
    output: { each: "{{split.half}}" },
    tests: [{ input: { id: "INV-7" }, outputs: { pay: {} } }],
  });
}

async function giveToAgent(page) {
  await follow(page, "Agents");
  await follow(page, "clerk");
  await press(page, "Choose a script");
  await choose(page, "Script", "settle");
  await press(page, "Save as a draft");
  await see(page, "scripts.settle");
  await press(page.getByRole("row", { name: /finance.pay/ }), "Terms");
  await press(page, "Add a rule");
  await choose(page, "Argument", "body.amount");
  await choose(page, "Rule", "is at most");
  await fill(page, { value: "60" });
  await press(page, "Add a rule");
  await page.getByLabel("Argument").last().selectOption("body.memo");
  await page.getByLabel("value", { exact: true }).last().fill("Instalment");
  await fill(page, { "Most calls allowed": "10" });
  await inspect(page, "terms");
  await press(page, "Set the terms");
  await see(page, "body.amount is at most 60");
  await press(page, "Apply & make live");
  await see(page, "clerk gains");
  await press(page, "Make version 3 live");
  await see(page, "Version 3 is live");
}

test("an admin writes a function and a script, gives them to an agent on terms, and approves a run's writes together", {
  timeout: 180_000,
}, async () => {
  const org = await working(product);
  const page = await open(`${product.url}${org.base}/agents?tab=functions`, org.admin);
  await writeFunction(page, org);
  await buildScript(page, org);
  await giveToAgent(page);

  const { runId, stage } = await org.run({ script: "settle", input: { id: "INV-9" } });
  expect(stage.instructions).toBe("Pay two instalments of 59.5");
  const pay = (amount) => org.run({ runId, code: `await api.finance.pay({ body: { amount: ${amount} } })` });
  expect((await pay(61)).error.message).toContain("at most 60");
  await pay(59);
  await pay(60);
  await org.agent.post(`${org.base}/runs/${runId}/finish-stage`, {});
  await org.pay(1);

  await follow(page, /Approvals/);
  await see(page, "at stage pay");
  const waiting = page.getByRole("listitem").filter({ has: page.getByRole("checkbox") });
  expect(await waiting.count()).toBe(3);
  await page
    .getByRole("link", { name: `In ${runId}` })
    .first()
    .click();
  await expect.poll(() => waiting.count()).toBe(2);

  await follow(page, "Monitor");
  await follow(page, "Runs");
  await page.getByRole("row", { name: /clerk/ }).getByRole("link").click();
  await see(page, "through functions.halve");
  expect(await page.getByRole("main").innerText()).toMatch(
    /Stage split.*functions.halve.*\d ms.*Stage pay.*Refused.*Held.*Held/s,
  );
  await inspect(page, "run");
  expect(org.system.writes()).toEqual([]);
  await press(page, "Approve…");
  await press(page, "Approve and send 2 writes");
  await see(page, "2 writes sent.");
  expect(org.system.writes().map(({ body }) => JSON.parse(body))).toEqual([
    { amount: 59, memo: "Instalment" },
    { amount: 60, memo: "Instalment" },
  ]);

  await page.goto(`${org.base}/agents/clerk?tab=versions`);
  await press(page, "Changes in version 2");
  await see(page.locator("ins"), "settle");
  await press(page, "Close");
  await press(page.getByRole("row", { name: /Version 1/ }), "Roll back");
  await see(page, "clerk loses");
  await press(page, "Make version 1 live");
  await see(page, "Version 1 is live");
});

test("a long list of resources shows the flagged ones first, and the rest by search or on request", async () => {
  const org = await connected(product);
  const paths = Array.from({ length: 130 }, (_unused, n) => [`/things${n}`, { get: { operationId: `get${100 + n}` } }]);
  await org.admin.post(`${org.finance}/discover`, { document: JSON.stringify(describing(Object.fromEntries(paths))) });
  await product.store.sql(`update operations set state = 'enabled', tested_at = 1, changed_in = 1000000
    where name between 'get100' and 'get229'`);
  await org.goLive("clerk", []);
  const page = await open(`${product.url}${org.base}/agents/clerk`, org.admin);
  await press(page, "Add resource");
  await see(page, "Show more (30 not shown)");
  await page.getByLabel("All 130 of finance").check();
  await press(page, "Add 130 operations");
  await see(page, "Not live yet");

  await org.admin.post(`${org.base}/agents/clerk/activate`, { version: 2 });
  await org.admin.post(`${org.finance}/operations/get229/revoke`);
  await page.reload();
  const rows = page.locator("tbody tr");
  await see(rows.first(), "finance.get229");
  expect(await rows.count()).toBe(100);
  await press(page, "Show more (30 not shown)");
  await expect.poll(() => rows.count()).toBe(130);
  await page.getByLabel("Search these resources").fill("get228");
  await inspect(page, "many-resources");
  await press(page, "Remove finance.get228");
  await see(page, "Nothing matches.");
  expect((await org.admin.get(`${org.base}/agents/clerk`)).resources).toHaveLength(129);
});
