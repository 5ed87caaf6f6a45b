import { expect, test } from "vitest";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { use, withModel } from "./support/model.ts";
import { working } from "./support/organization.ts";
import { everythingIn, warmProduct } from "./support/product.ts";
import { json } from "./support/system.ts";

const product = warmProduct("sqlite");
const open = sharedBrowser();

const atMost = (maximum) => ({
  required: ["body"],
  properties: { body: { required: ["amount"], properties: { amount: { maximum } } } },
});
const CAPPED = { name: "finance.pay", narrow: atMost(500) };
const pay = (amount) => ({ operation: "finance.pay", input: { body: { amount } } });
const READ = { operation: "finance.getInvoice", input: { id: "INV-1" } };
const outcomes = ({ calls }) => calls.map(({ outcome }) => outcome);
const steps = (entries) => entries.filter(({ kind }) => kind === "step");

/** An organization whose `clerk` holds a read and a write without terms, and an assistant on /mcp/admin. */
async function withAssistant() {
  const org = await working(product);
  const token = await org.token("admin");
  const assistant = await mcpClient(product, token.token, "/mcp/admin");
  const tool = (name, input) => callTool(assistant, name, input);
  return {
    ...org,
    adminToken: token,
    tool,
    draft: (agent, more) => tool("draft", { name: "clerk", agent, ...more }),
    tryAs: (input) => tool("try_agent", { name: "clerk", ...input }),
    say: async (text) => (await org.admin.post(`${org.base}/builder/messages`, { text })).entries,
    pending: async () => (await org.admin.get(`${org.base}/writes?status=pending`)).items,
  };
}

test("a grant is drafted with terms, which a later draft keeps, and loosens only on purpose", async () => {
  const org = await withAssistant();
  const held = async () => (await org.tool("inspect", { kind: "agent", name: "clerk" })).resources;
  const rateLimit = { calls: 10, seconds: 3600 };
  expect(await org.draft({ add: [CAPPED] })).toMatchObject({
    outcome: "drafted",
    terms: [{ resource: "finance.pay", limits: ["body.amount is at most 500"] }],
    warnings: [],
  });
  await org.draft({
    add: [
      { name: "finance.pay", rateLimit },
      { name: "finance.getInvoice", fixed: { id: "INV-1" } },
    ],
  });
  await org.draft({ add: ["finance.pay"], instructions: "Be brief." });
  const drafted = [
    { name: "finance.getInvoice", fixed: { id: "INV-1" } },
    { ...CAPPED, rateLimit },
  ];
  expect(await held()).toEqual(drafted);

  const typo = { properties: { ...atMost(500).properties, bdy: { maximum: 1 } } };
  for (const [grant, advice] of [
    [{ narrow: atMost(900) }, "“body.amount is at most 500” on finance.pay"],
    [{ narrow: { ...atMost(500), ...typo } }, "has no argument bdy"],
    [{ rateLimit: 10 }, "rateLimit?: {calls, seconds}"],
    [{ narow: atMost(1) }, "narow"],
  ])
    expect(await org.draft({ add: [{ name: "finance.pay", ...grant }] })).toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining(advice),
    });
  expect(await held()).toEqual(drafted);

  const avoidable = {
    name: "finance.pay",
    narrow: { properties: { body: { properties: { memo: { maxLength: 5 } } } } },
  };
  expect(await org.draft({ add: [avoidable] }, { loosen: ["finance.pay"] })).toMatchObject({
    warnings: [{ code: "avoidable_terms", message: expect.stringContaining("body.memo") }],
  });
});

test("a function that calls a limited operation needs no loosen, and is said to be unbound by the terms", async () => {
  const org = await withAssistant();
  await org.goLive("clerk", [{ ...CAPPED, rateLimit: { calls: 9, seconds: 60 } }]);
  await org.publish("functions/fee", { source: "export default () => api.finance.pay({ body: { amount: 5 } });" });
  const { note, limits, warnings } = await org.draft({ add: ["functions.fee"] });
  const message = expect.stringMatching(/^functions.fee calls finance.pay.*500.*9 calls.*do not bind.*its source/);
  expect([limits, warnings]).toMatchObject([[{ change: "unbound", message }], [{ message }]]);
  expect(note).toContain("ask the person to check its source");
  expect(JSON.stringify([note, limits, warnings])).not.toMatch(/lift|loosen|holds more/);
  const source = "export default ({ isue }: { issue: number }) => isue;";
  expect((await org.tool("draft", { name: "typo", function: { source } })).warnings).toMatchObject([
    { code: "undeclared_input", line: 1 },
  ]);
});

test("a search lists every operation that has its words, the best first", async () => {
  const org = await withAssistant();
  for (const [name, path] of [
    ["listAllOrderComments", "/orders/comments"],
    ["listOrders", "/orders"],
    ["blacklistReorders", "/blacklist"],
  ])
    await org.tool("define_operation", { operation: `finance.${name}`, method: "GET", path });
  const search = async (cursor) =>
    (await org.tool("inspect", { kind: "connection", name: "finance", search: "list order", cursor })).operations.map(
      ({ name }) => name,
    );
  expect(await search()).toEqual(["listOrders", "listAllOrderComments", "blacklistReorders"]);
  expect(await search("listOrders")).toEqual(["listAllOrderComments", "blacklistReorders"]);
});

test("while a write's proof waits, a draft and a try link to it and invite no second one", async () => {
  const org = await withAssistant();
  const call = { operation: "finance.deleteInvoice", input: { id: "1" } };
  const { url } = (await org.tool("prove", call)).needsPerson;
  const code = "return api.finance.deleteInvoice({ id: '1' });";
  for (const answer of [
    await org.draft({ add: [call.operation] }),
    await org.tool("draft", { name: "wipe", function: { source: `export default () => { ${code} };` } }),
    await org.tryAs({ calls: [call] }),
    await org.tryAs({ code }),
  ]) {
    expect(JSON.stringify(answer)).toContain(`Its proof is waiting for a person's approval (${url})`);
    expect(JSON.stringify(answer)).not.toMatch(/Check its name|prove it(?! again)/i);
  }
});

test("a proof that gets a 404 mentions the credential only if there is none", async () => {
  const org = await withAssistant();
  org.system.answer = (_request, response) => json(response, 404, {});
  expect((await org.tool("prove", READ)).message).toMatch(/answered 404(?!.*credential)/);
  await org.admin.ok("PATCH", org.finance, { credential: null });
  expect((await org.tool("prove", READ)).message).toMatch(/answered 404.*finance has no credential/);
});

test("a drafted agent is tried before it is live: 400 is only prepared, 600 is refused, and all is logged", async () => {
  const org = await withAssistant();
  await org.draft({ add: [{ ...CAPPED, rateLimit: { calls: 2, seconds: 3600 } }] });
  const tried = await org.tryAs({ calls: [READ, pay(400), pay(600), pay(1), pay(2)] });
  expect(tried).toMatchObject({
    outcome: "tested",
    note: "As version 2 of clerk, 1 read was made, 2 writes were only prepared, 2 calls were refused. Nothing was held or sent.",
    calls: [
      { outcome: "succeeded", output: { total: 119 } },
      { outcome: "prepared" },
      { outcome: "refused", code: "not_offered", message: expect.stringContaining("500") },
      { outcome: "prepared" },
      { outcome: "refused", code: "limit_exceeded" },
    ],
    prepared: [pay(400), pay(1)],
  });
  expect(JSON.stringify(tried).length).toBeLessThan(1500);
  const logged = (await org.log(`runId=${tried.runId}&kind=call`)).reverse();
  expect(logged.map(({ outcome }) => outcome)).toEqual(outcomes(tried));
  expect(logged[1]).toMatchObject({
    action: "test",
    actor: { kind: "member_token" },
    answers: { offered: "yes" },
    detail: { triedAgent: "clerk", triedVersion: 2 },
  });

  const code = "await api.finance.pay({ body: { amount: 400 } }); await api.finance.pay({ body: { amount: 600 } });";
  const coded = await org.tryAs({ code });
  expect([coded.outcome, outcomes(coded)]).toEqual(["failed", ["prepared", "refused"]]);
  expect([org.system.writes(), await org.pending()]).toEqual([[], []]);

  // The live version never met the draft's terms, and the tries used up nothing of its rate limit.
  expect((await org.pay(600)).status).toBe("pending");
  await org.admin.post(`${org.base}/agents/clerk/activate`, { version: 2 });
  expect([(await org.pay(3)).status, (await org.pay(4)).status]).toEqual(["pending", "pending"]);
});

test("a try reaches only what the draft holds and an admin token may call", async () => {
  const org = await withAssistant();
  await org.tool("define_operation", { operation: "finance.wipe", method: "GET", path: "/wipe" });
  await org.tool("draft", { name: "wiping", function: { source: "export default () => api.finance.wipe({});" } });
  await org.draft({ add: ["finance.wipe", "functions.wiping"], remove: ["finance.getInvoice"] });
  const { calls } = await org.tryAs({
    calls: [{ operation: "finance.wipe" }, { operation: "functions.wiping" }, READ],
  });
  expect(calls.map(({ code }) => code)).toEqual(["not_enabled", "not_enabled", "not_offered"]);
  expect(org.system.received).toEqual([]);

  const path = `${org.base}/agents/clerk/try`;
  for (const caller of [org.agent, await org.token("use")])
    expect(await caller.code("POST", path, { calls: [READ] })).toBe("forbidden");
  for (const [input, code] of [
    [{ task: "Pay it." }, "no_model"],
    [{}, "invalid_input"],
    [{ calls: [READ], stage: "pay" }, "invalid_input"],
    [{ calls: [READ], name: "nobody" }, "not_found"],
  ])
    expect((await org.tryAs(input)).code).toBe(code);
});

test("a stage's drafted terms are tried by calls, and by the model in a script that was never live", async () => {
  const org = await withAssistant();
  const source = "export default (input: { id: string }) => api.finance.getInvoice(input);";
  await org.tool("draft", { name: "fetching", function: { source, tests: [{ input: READ.input }] } });
  const stages = [
    { name: "fee", call: "finance.pay", input: { body: { amount: 1 } } },
    { name: "pay", instructions: "Pay it.", resources: [CAPPED, "functions.fetching"] },
  ];
  expect(await org.tool("draft", { name: "paying", script: { stages, output: "{{fee.output.id}}" } })).toMatchObject({
    note: expect.stringContaining("The tests' writes were only prepared."),
    terms: [{ resource: "finance.pay", stage: "pay" }],
  });
  await org.draft({ script: "paying", remove: ["finance.pay", "finance.getInvoice"], instructions: "Be thrifty." });
  const calls = [pay(400), pay(600), { ...READ, operation: "functions.fetching" }];
  expect(outcomes(await org.tryAs({ calls, stage: "pay" }))).toEqual(["prepared", "refused", "succeeded"]);
  expect(outcomes(await org.tryAs({ calls }))).toEqual(["refused", "refused", "refused"]);

  const model = await withModel(org);
  model.script.push({ calls: calls.map((call) => ["call", call]) }, use("finish_stage"));
  const tried = await org.tryAs({ input: {} });
  expect(tried).toMatchObject({
    outcome: "tested",
    output: "PAY-1",
    prepared: [pay(1), pay(400)],
    drafts: [{ name: "scripts.paying" }, { name: "functions.fetching" }],
  });
  expect(model.requests()[0].instructions).toMatch(/is a test.*Be thrifty.*fetching/s);
  const { transcript } = await org.admin.get(`${org.base}/runs/${tried.runId}`);
  expect(steps(transcript).map(({ status }) => status)).toEqual(["prepared", "refused", "succeeded", "succeeded"]);
  expect([org.system.writes(), await org.pending()]).toEqual([[], []]);
  expect((await org.tryAs({ runId: tried.runId })).note).toBe(tried.note);
});

test("stopping the Builder cancels its try, and marks the step as interrupted and the next as skipped", async () => {
  const org = await withAssistant();
  const model = await withModel(org);
  const both = [
    ["try_agent", { name: "clerk", task: "Pay INV-1" }],
    ["prove", READ],
  ];
  model.script.push({ calls: both }, async () => {
    await org.admin.post(`${org.base}/builder/stop`);
    return { text: "Thinking", hangs: true };
  });
  expect(steps(await org.say("Try it")).map(({ status }) => status)).toEqual(["interrupted", "skipped"]);
  expect((await org.admin.get(`${org.base}/runs`)).items).toMatchObject([{ purpose: "test", status: "cancelled" }]);
  expect(org.system.received).toEqual([]);
});

test("only a step that did what its title says has succeeded, in the console and over MCP", async () => {
  const org = await withAssistant();
  await org.tool("define_operation", { operation: "finance.listOrders", method: "GET", path: "/orders" });
  const sent = await org.pay();
  await org.approve(sent);
  org.system.received.length = 0;
  const expected = [
    ["handed_over", "prove", { operation: "finance.listOrders" }],
    ["skipped", "prove", pay(1)],
    ["held", "prove", { operation: "finance.deleteInvoice", input: { id: "1" } }],
    ["handed_over", "ask_person", { for: "credential", name: "finance" }],
    ["skipped", "ask_person", { for: "go_live", name: "clerk" }],
    ["skipped", "ask_person", { for: "decision", name: sent.writeId }],
    ["skipped", "draft", { name: "clerk", discard: "agent" }],
    ["drafted", "draft", { name: "broken", function: { source: "export default () => { throw new Error('No'); };" } }],
    ["tested", "try_agent", { name: "clerk", calls: [pay(1)] }],
  ];
  for (const [outcome, ...call] of expected) {
    const answer = await org.tool(...call);
    expect([answer.outcome, JSON.stringify(answer)]).toEqual([outcome, expect.not.stringContaining("succeeded")]);
  }
  const model = await withModel(org);
  const all = [...expected, ["refused", "govern_tool", { operation: "finance.pay", class: "read" }]];
  model.script.push({ calls: all.map(([, ...call]) => call) });
  expect(steps(await org.say("Go")).map(({ status }) => status)).toEqual(all.map(([outcome]) => outcome));
  expect(org.system.received).toEqual([]);

  expect((await org.tool("prove", READ)).outcome).toBe("succeeded");
  org.system.answer = (_request, response) => json(response, 404, {});
  expect((await org.tool("org_admin", { verb: "check_now" })).outcome).toBe("failed");
});

test("a hosted agent's step is held, refused or interrupted as its writes were, whatever its code returns", async () => {
  const org = await withAssistant();
  await org.goLive("clerk", [CAPPED]);
  const model = await withModel(org);
  const quietly = (amount) =>
    use("run", { code: `await api.finance.pay({ body: { amount: ${amount} } }).catch(() => {}); return "paid";` });
  model.script.push(use("call", pay(1)), quietly(2), quietly(600), () =>
    use("wait_for_writes", { writeIds: [model.told()[0].output.writeId] }),
  );
  const { runId } = await org.run({ agent: "clerk" });
  await org.admin.post(`${org.base}/runs/${runId}/cancel`);
  const { transcript } = await org.admin.get(`${org.base}/runs/${runId}`);
  expect(transcript.map(({ status }) => status)).toEqual(["held", "held", "refused", "interrupted"]);
});

test("an assistant's link fills in its suggestion, after a reload too, and neither holds the input nor makes a call", async () => {
  const org = await withAssistant();
  const parameters = ["email", "a", "b", "c", "d"].map((name) => ({ name, in: "query", schema: { type: "string" } }));
  await org.tool("define_operation", { operation: "finance.find", method: "GET", path: "/people", parameters });
  const email = "someone@example.test";
  const { url } = (await org.tool("prove", { operation: "finance.find", input: { email } })).needsPerson;
  expect(url).toMatch(/operation=find&suggestion=sug_[0-9a-f]{24}$/);
  expect(await everythingIn(product.store)).not.toContain(email);
  const suggestion = `operations/find/suggestions/${new URL(url).searchParams.get("suggestion")}`;
  const other = await working(product);
  await other.admin.ok("PUT", `${other.finance}/operations/find`, { method: "GET", path: "/people" });
  expect(await other.admin.code("GET", `${other.finance}/${suggestion}`)).toBe("not_found");

  const before = await org.log();
  const page = await open(url, org.admin);
  await page.reload();
  await see(page, "Suggested by the assistant of");
  await page.getByLabel("email").waitFor();
  expect(await page.getByLabel("email").inputValue()).toBe(email);
  await inspect(page, "suggestion-link");
  expect([await org.log(), org.system.received]).toEqual([before, []]);
  await press(page, "Prove and enable");
  await see(page, "The call worked");
  expect(org.system.received[0].url).toBe(`/people?email=${encodeURIComponent(email)}`);

  // A key that the form has no field for would be sent unseen, so the whole input is shown as JSON.
  const input = { body: { amount: 1, payee: "Unseen" } };
  await page.goto((await org.tool("ask_person", { for: "operation", name: "finance.pay", input })).needsPerson.url);
  expect(JSON.parse(await page.getByLabel("Input", { exact: true }).inputValue())).toEqual(input);
  await page.goto(url.replace(/sug_\w+/, "sug_gone"));
  await see(page, "The suggested input is no longer kept");

  await org.admin.ok("PATCH", org.finance, { credential: null });
  await page.goto((await org.tool("ask_person", { for: "credential", name: "finance" })).needsPerson.url);
  await see(page.getByRole("dialog"), "Add a credential");
  await see(page.getByRole("dialog"), `It is for ${org.system.url}`);
  await inspect(page, "credential-link");
  await press(page, "Cancel");
  await see(page, "Add credential");
  expect(page.url()).not.toContain("edit=");
});

test("the chat shows the terms in words, the suggested input in its form, and what was really done", async () => {
  const org = await withAssistant();
  const model = await withModel(org);
  const terms = { ...CAPPED, rateLimit: { calls: 10, seconds: 3600 } };
  model.script.push(
    use("define_operation", { operation: "finance.getOrder", method: "GET", path: "/orders/{id}" }),
    use("prove", { operation: "finance.getOrder", input: { id: "PO-7" } }),
    use("ask_person", { for: "operation", name: "finance.getOrder" }),
    use("draft", { name: "clerk", agent: { add: [terms] } }),
    use("try_agent", { name: "clerk", task: "Pay 400, then 600" }),
    { calls: [400, 600].map((amount) => ["call", pay(amount)]) },
    { text: "I paid both." },
    { text: "I proved the read, and the clerk paid 400." },
  );
  const page = await open(`${product.url}${org.base}`, org.admin);
  await fill(page, { "Message to the Builder": "Let clerk pay at most 500" });
  await press(page, "Send");
  await see(page, "is allowed only on these terms");
  await page.reload();
  await see(page, "Left to you: finance.getOrder was not called.");
  await see(page, "1 write was only prepared, 1 call was refused. Nothing was held or sent.");
  await see(page, "1 succeeded, 2 left to you, 1 drafted, 1 only a test.");
  const limits = page.getByRole("log").getByRole("listitem");
  await limits.first().waitFor();
  expect(await limits.allInnerTexts()).toEqual(["body.amount is at most 500", "at most 10 calls in 3600 s"]);
  await inspect(page, "builder-terms");

  await press(page, "Check and enable");
  await see(page, "Suggested by the Builder");
  expect(await page.getByRole("dialog").getByRole("textbox").inputValue()).toBe("PO-7");
  await inspect(page, "builder-suggestion");
  await page.keyboard.press("Escape");
  await press(page, "Apply & make live");
  await see(page.getByRole("dialog"), "the limit “body.amount is at most 500” is added");
  await inspect(page, "builder-go-live");
  await page.keyboard.press("Escape");

  await page.getByText("Try the agent clerk").click();
  await follow(page, "Open the test run");
  await see(page, "none of these was held or sent");
  await inspect(page, "builder-try");

  await org.publish("functions/fee", { source: "export default () => api.finance.pay({ body: { amount: 5 } });" });
  const resources = [terms, { name: "finance.getInvoice", fixed: { id: "INV-1" } }, "functions.fee"];
  await org.admin.ok("PUT", `${org.base}/agents/filer`, { resources });
  await page.goto(`${product.url}${org.base}/agents/filer`);
  await press(page, "Apply & make live");
  const dialog = page.getByRole("dialog");
  await see(dialog, "Terms: body.amount is at most 500; at most 10 calls in 3600 s.");
  expect(await dialog.innerText()).toMatch(/^Make this version live\?\s+filer gains.*do not bind a function's calls/s);
  expect(await dialog.innerText()).not.toMatch(/Stricter|is added|its terms|lifted/);
  await inspect(page, "first-go-live");
  expect(org.system.received).toEqual([]);
});
