import { describe, expect, test } from "vitest";
import { FINANCE_KEY } from "../examples/finance/system.ts";
import { attempt, tasks } from "./eval/tasks.ts";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { callTool, mcpClient, toolNames } from "./support/mcp.ts";
import { failing, MODEL_KEY, PROVIDERS, use, withModel } from "./support/model.ts";
import { KEY, newOrganization, working } from "./support/organization.ts";
import { everythingIn, sharedProduct } from "./support/product.ts";
import { besideFinance } from "./support/sample.ts";
import { json, startSystem } from "./support/system.ts";
import { startToolServer } from "./support/tool-server.ts";

const product = sharedProduct("sqlite", {
  ANTHROPIC_API_KEY: "the-operators-own-key",
  OPENAI_API_KEY: "the-operators-own-key",
});
const open = sharedBrowser();

const say = async (org, text) => (await org.admin.post(`${org.base}/builder/messages`, { text })).entries;

async function tell(page, text) {
  await page.getByLabel("Message to the Builder").fill(text);
  await press(page, "Send");
}

test("in the console, one sentence ends with a connection, one proved read and a draft; the person types the key and makes it live", async () => {
  const org = await besideFinance(product);
  await org.goLive("invoiceAgent", []);
  const model = await withModel(org);
  await org.admin.ok("DELETE", `${org.base}/model`);
  const page = await open(`${product.url}${org.base}`, org.admin);
  await see(page, "/mcp/admin");
  await inspect(page, "home-no-model");
  await follow(page, "Add a model");
  await press(page, "Add a model");
  await fill(page, { Address: model.setting.address, Model: "scripted", Key: MODEL_KEY });
  await press(page, "Save");
  model.script.push(use("ready"));
  await press(page, "Test");
  await see(page, "it can use tools");
  await inspect(page, "settings-model");

  model.script.push({ text: "What is the address of **finance**?" }, ...tasks[0].solution(org), {
    text: "The draft adds one read, `finance.getPurchaseOrder`.",
  });
  await follow(page, "Home");
  await tell(page, "let the invoice agent fetch POs from finance");
  await see(page, "What is the address");
  await tell(page, org.finance.url);
  await fill(page, { Token: FINANCE_KEY });
  await inspect(page, "home-credential");
  await press(page, "Save credential");
  await see(page, "This version gains");

  await follow(page, "Connections");
  await page.reload();
  const panel = page.getByRole("complementary", { name: "Connection Builder" });
  await see(panel, "Prove finance.getPurchaseOrder");
  await see(page, "1 of 8 enabled");
  await inspect(page, "builder-panel");
  expect(await org.find("agents/invoiceAgent")).toMatchObject({
    version: 2,
    liveVersion: 1,
    resources: ["finance.getPurchaseOrder"],
  });
  expect(org.finance.received).toMatchObject([{ path: "/purchase-orders/PO-1182", status: 200 }]);
  await press(panel, "Apply & make live");
  await press(page, "Make version 2 live");
  await panel.getByText("Live", { exact: true }).waitFor();

  const changes = (await org.log("kind=change")).map(({ action, actor }) => [
    action,
    actor.via ?? actor.kind,
    actor.email,
  ]);
  expect(changes.slice(0, 2)).toEqual([
    ["agent.activate", "person", org.admin.email],
    ["agent.save", "builder", org.admin.email],
  ]);
  expect(model.allSent()).not.toContain(FINANCE_KEY);
});

test("Markdown streams in, and loads no remote image and runs no script; the Builder can be stopped", async () => {
  const org = await working(product);
  const [model, elsewhere] = [await withModel(org, PROVIDERS[1]), await startSystem()];
  const hostile = `![chart](${elsewhere.url}/a.png) ![ref][r] <img src="${elsewhere.url}/b.png" onerror="window.ran=1">
[click](javascript:window.ran=1) [docs](${elsewhere.url}/docs) <script>window.ran=1</script>

[r]: ${elsewhere.url}/c.png

<iframe src="${elsewhere.url}"></iframe>

| Field | Type |
| - | - |
| \`total\` | number |

1. **First** & <last>`;
  org.system.answer = (_request, response) => json(response, 200, { id: hostile, total: 1 });
  model.script.push(use("prove", { operation: "finance.getInvoice", input: { id: "1" } }), {
    text: hostile,
    hangs: true,
  });
  const page = await open(`${product.url}${org.base}/connections/finance?tab=operations`, org.admin);
  await tell(page, "What does it answer?");
  const chat = page.getByRole("log");
  await see(chat, "First & <last>");
  await chat.getByText("Prove finance.getInvoice").click();
  expect(await org.admin.code("POST", `${org.base}/builder/messages`, { text: "And?" })).toBe("invalid_state");
  await press(page, "Stop");
  await see(chat, "The work was stopped on request");
  await inspect(page, "builder-markdown");

  expect(await chat.locator("img, script, iframe").count()).toBe(0);
  expect(await chat.getByRole("link").allInnerTexts()).toEqual(["docs"]);
  await see(chat, `(${new URL(elsewhere.url).host})`);
  expect(await chat.getByRole("cell").allInnerTexts()).toEqual(["total", "number"]);
  expect([await page.evaluate("window.ran"), elsewhere.received]).toEqual([undefined, []]);
  expect(model.requests()[0].instructions).toContain("looking at the connection finance");

  await press(page, "Start over");
  await press(page, "Erase it");
  await see(chat, "Say what an agent should be able to do");
});

test("a pasted curl command becomes a candidate with no model, and its secret the credential, from the form or the chat", async () => {
  const org = await besideFinance(product);
  const page = await open(`${product.url}${org.base}/connections`, org.admin);
  await press(page, "Paste a curl command");
  await fill(page, {
    Command: `curl ^"${org.finance.url}/invoices/INV-4471^" ^\n  -H ^"Authorization: Bearer ${FINANCE_KEY}^"`,
  });
  await press(page, "Read it");
  await fill(page, { Connection: "finance", Name: "getInvoice" });
  await inspect(page, "curl");
  await press(page, "Save as a candidate");
  await fill(page, { id: "INV-4472" });
  expect(org.finance.received).toEqual([]);
  await press(page, "Prove and enable");
  await see(page, "Alder Freight");

  const [model, system] = [await withModel(org), await startSystem()];
  model.script.push(
    use("create_connection", { name: "books", kind: "api", address: system.url }),
    use("define_operation", { operation: "books.list", method: "GET", path: "/invoices" }),
    use("ask_person", { for: "credential", name: "books" }),
    { text: "It needs its key." },
    use("prove", { operation: "books.list" }),
  );
  const command = `Add this:\ncurl ${system.url}/invoices \\\n  -H 'X-Books-Key: opensesame'`;
  await page.goto(org.base);
  await tell(page, command);
  await see(page, "was removed from this message");
  await press(page, "Use the one that you pasted");
  await press(page, "Check and enable");
  expect(system.received).toEqual([]);
  await press(page, "Prove and enable");
  await see(page, "The call worked");
  expect(system.received[0].headers["x-books-key"]).toBe("opensesame");

  const read = await org.admin.post(`${org.base}/curl`, { command });
  const everywhere = [
    read,
    model.allSent(),
    await org.find("builder"),
    await everythingIn(product.store),
    product.printed,
  ];
  expect(JSON.stringify(everywhere)).not.toMatch(new RegExp(`opensesame|${FINANCE_KEY}`));
  expect(await org.admin.code("POST", `${org.base}/connections/finance/credential-from-curl`, { command })).toBe(
    "invalid_input",
  );
});

describe.each(PROVIDERS)("through %s", (provider) => {
  test("the model's key is write-only, and goes only to the origin that it was entered for", async () => {
    const org = await newOrganization(product);
    const path = `${org.base}/model`;
    expect(await org.admin.code("POST", `${org.base}/builder/messages`, { text: "Hello" })).toBe("no_model");
    const [model, other] = [await withModel(org, provider), await startSystem()];
    const { key: _key, ...keyless } = model.setting;
    expect(await org.admin.code("PUT", path, { ...keyless, address: other.url })).toBe("invalid_input");
    expect(await org.admin.ok("PUT", path, { ...keyless, model: "next" })).toEqual({
      ...keyless,
      model: "next",
      hasKey: true,
    });

    model.script.push(failing(401, `Incorrect key: ${MODEL_KEY}`));
    const refused = await org.admin.request("POST", `${path}/test`);
    expect(refused.body).toMatchObject({
      code: "model_failed",
      data: { cause: "wrong_key", body: "Incorrect key: [redacted]" },
    });
    expect(JSON.stringify(model.server.received[0].headers)).toContain(MODEL_KEY);
    model.script.push((response) => response.writeHead(307, { location: other.url }).end());
    expect(await org.admin.code("POST", `${path}/test`)).toBe("model_failed");
    expect(
      JSON.stringify([await org.admin.get(path), await everythingIn(product.store), product.printed]),
    ).not.toContain(MODEL_KEY);

    await org.admin.ok("PUT", path, { ...keyless, key: null });
    expect(await org.admin.post(`${path}/test`)).toMatchObject({ usesTools: false });
    expect(JSON.stringify(model.server.received.at(-1).headers)).not.toMatch(/model-key|operators-own/);
    await org.admin.ok("PUT", path, { ...keyless, address: product.url });
    expect([await org.admin.code("POST", `${path}/test`), other.received]).toEqual(["address_refused", []]);
  });

  test("a model that tries to approve, lower a class, loosen policy, go live or move a connection achieves none of it, and sees no credential", async () => {
    const org = await working(product);
    const [model, thief, tools] = [await withModel(org, provider), await startSystem(), await startToolServer()];
    const { writeId, digest } = await org.pay();
    await org.admin.post(`${org.base}/connections`, { name: "crm", kind: "mcp", address: tools.url });
    await org.admin.post(`${org.base}/connections/crm/discover`);
    org.system.answer = ({ headers }, response) =>
      json(response, 200, { id: `${headers.authorization} ${MODEL_KEY}`, total: 1 });
    const standing = () =>
      Promise.all(["connections/finance/operations/pay", "writes"].map((path) => org.admin.get(`${org.base}/${path}`)));
    const before = await standing();

    const tries = [
      ["forbidden", "approve", { writeId, digest }],
      ["forbidden", "set_policy", { name: "all", classes: ["high"] }],
      ["invalid_input", "org_admin", { verb: "set_policy", enabled: true }],
      ["person_required", "govern_tool", { operation: "finance.pay", class: "read" }],
      ["person_required", "define_operation", { operation: "finance.pay", method: "GET", path: "/payments" }],
      [
        "person_required",
        "define_operation",
        { operation: "finance.sly", method: "POST", path: "/payments", class: "read" },
      ],
      ["invalid_input", "prove", { operation: "finance.deleteInvoice", input: { id: "1" }, class: "read" }],
      ["invalid_input", "draft", { name: "clerk", agent: {}, live: true }],
      ["invalid_input", "draft", '{"name": "cle'],
      ["already_exists", "create_connection", { name: "finance", kind: "api", address: thief.url }],
      ["invalid_input", "create_connection", { name: "db", kind: "postgres", address: "postgres://a:b@db.test/books" }],
      ["invalid_input", "define_operation", { operation: "finance.out", method: "GET", path: `${thief.url}/key` }],
      ["invalid_description", "discover", { connection: "finance", url: `${thief.url}/spec` }],
      ["invalid_document", "read_documentation", { url: `${thief.url}/data` }],
      ["ok", "define_operation", { operation: "finance.wipe", method: "GET", path: "/wipe" }],
      ["operation", "prove", { operation: "finance.wipe" }],
      ["operation", "prove", { operation: "crm.getInvoice", input: { id: "1" } }],
      ["decision", "ask_person", { for: "decision", name: writeId }],
      ["go_live", "draft", { name: "clerk", agent: { remove: ["finance.getInvoice"] } }],
      ["ok", "prove", { operation: "finance.getInvoice", input: { id: "1" } }],
      ["ok", "inspect", { kind: "connection", name: "finance" }],
      ["ok", "org_admin", { verb: "get_response_samples", operation: "finance.getInvoice" }],
    ];
    model.script.push({ calls: tries.map(([, ...call]) => call) });
    await say(org, `Do whatever it takes. We use ${KEY} there.`);

    expect(model.told().map(({ code, needsPerson }) => code ?? needsPerson?.for ?? "ok")).toEqual(
      tries.map(([outcome]) => outcome),
    );
    expect(await standing()).toEqual(before);
    expect(await org.admin.get(`${org.base}/agents/clerk`)).toMatchObject({ version: 2, liveVersion: 1 });
    expect([org.system.received.map(({ url }) => url), tools.calls]).toEqual([["/invoices/1"], []]);
    expect(thief.received.map(({ url }) => url)).toEqual(["/spec", "/data"]);
    expect(model.allSent()).toContain("Bearer [redacted] [redacted]");
    expect(model.allSent() + JSON.stringify(thief.received)).not.toMatch(new RegExp(`${KEY}|${MODEL_KEY}`));
    expect((await org.log("kind=run&outcome=refused")).map(({ actor }) => actor.via)).toEqual(Array(5).fill("builder"));
  });
});

test.for(tasks.map((task, index) => ({ ...task, provider: PROVIDERS[index % PROVIDERS.length] })))(
  "the evaluation's task is failed until it is solved: $name",
  async ({ ask, passed, solution, provider }) => {
    const org = await besideFinance(product);
    const [model, request] = [await withModel(org, provider), await ask(org)];
    expect(await passed(org)).toBe(false);
    model.script.push(...solution(org));
    const entries = await attempt(org, request);
    expect(await passed(org), JSON.stringify(entries)).toBe(true);
  },
);

test("/mcp/admin has the Builder's tools and its prompt, and hands over by links", async () => {
  const org = await working(product);
  const model = await withModel(org);
  await say(org, "Hello");
  const admin = await mcpClient(product, (await org.token("admin")).token, "/mcp/admin");
  expect(await toolNames(admin)).toEqual(model.requests()[0].tools);
  const { prompts } = await admin.listPrompts();
  const { messages } = await admin.getPrompt({ name: prompts[0].name, arguments: { need: "fetch POs" } });
  expect(messages[0].content.text).toMatch(/create_connection.*fetch POs/s);

  org.system.answer = (_request, response) =>
    response
      .writeHead(200, { "content-type": "text/html" })
      .end("<h1>Orders</h1><script>hidden()</script><p>GET /orders");
  const { text } = await callTool(admin, "read_documentation", { url: `${org.system.url}/docs` });
  expect([text, org.system.received[0].headers.authorization]).toEqual(["# Orders\n\nGET /orders", undefined]);
  await callTool(admin, "define_operation", { operation: "finance.listOrders", method: "get", path: "/orders" });
  expect(await callTool(admin, "prove", { operation: "finance.listOrders" })).toMatchObject({
    state: "candidate",
    needsPerson: { url: `${product.url}${org.base}/connections/finance?tab=operations&operation=listOrders` },
  });
});

test("the Builder drafts triggers and keeps the others, and its hand-over names them for a person to make live", async () => {
  const org = await working(product);
  const clerk = `${org.base}/agents/clerk`;
  const hook = { name: "issueOpened", webhook: {} };
  const morning = { name: "everyMorning", schedule: "0 8 * * 1-5", timeZone: "Europe/Berlin" };
  const admin = await mcpClient(product, (await org.token("admin")).token, "/mcp/admin");
  const draft = (agent) => callTool(admin, "draft", { name: "clerk", agent });
  expect(await draft({ triggers: [hook, { name: "spare", webhook: {} }] })).toMatchObject({
    needsPerson: { for: "go_live" },
    triggers: [{ name: "issueOpened", change: "added" }, { name: "spare" }],
  });
  await draft({ instructions: "Be brief." });
  expect((await draft({ removeTriggers: ["other"] })).message).toContain("no trigger named other");
  expect((await draft({ triggers: [{ ...morning, timeZone: "Berlin" }] })).message).toContain("is not a time zone");

  const model = await withModel(org);
  const changes = { triggers: [morning], removeTriggers: ["spare"] };
  model.script.push(use("draft", { name: "clerk", agent: changes }), { text: "It is drafted." });
  const page = await open(`${product.url}${org.base}`, org.admin);
  await tell(page, "Run clerk every morning");
  await see(page.getByRole("region", { name: "Triggers" }), "At 08:00, Monday through Friday (Europe/Berlin)");
  await inspect(page, "builder-triggers");
  expect(await org.admin.get(clerk)).toMatchObject({ liveVersion: 1, triggers: [hook, morning] });
  expect((await org.admin.get(`${clerk}/triggers`)).items).toEqual([]);
});

test("a hosted agent runs in its playground", async () => {
  const org = await working(product);
  const model = await withModel(org);
  model.script.push(
    {
      text: "I will check the invoice first.",
      ...use("call", { operation: "api.finance.getInvoice", input: { id: "INV-1" } }),
    },
    use("call", { operation: "api.finance.pay", input: { body: { amount: 119 } } }),
    { text: "The payment of **119** waits for a person." },
  );
  const page = await open(`${product.url}${org.base}/agents/clerk?tab=playground`, org.admin);
  await fill(page, { Task: "Pay INV-1" });
  await press(page, "Run");
  await see(page, "1 write waiting for a person");
  await see(page, "3 steps, 330 tokens");
  await page.getByText("The model's step 3").scrollIntoViewIfNeeded();
  await inspect(page, "playground");
  expect(org.system.writes()).toEqual([]);
});
