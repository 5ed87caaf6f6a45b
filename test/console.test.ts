import { expect, test } from "vitest";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { PASSWORD } from "./support/client.ts";
import { connected, working } from "./support/organization.ts";
import { warmProduct } from "./support/product.ts";
import { DESCRIPTION, describing, json, startSystem } from "./support/system.ts";

const product = warmProduct("sqlite");
const open = sharedBrowser();
const visit = (org, path, person = org.admin) => open(product.url + org.base + path, person);

test("the approval page cannot be framed", async () => {
  const org = await working(product);
  const { approvalUrl } = await org.pay();
  org.system.answer = (_request, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end(`<iframe src="${approvalUrl}"></iframe>`);
  const framing = await open(org.system.url, org.admin);
  expect(framing.frames()[1].url()).toBe("chrome-error://chromewebdata/");
  await see(await open(approvalUrl, org.admin), "clerk wants to make a payment in finance");
});

test("an approver sees every value whole and as text, with hidden characters spelled out", async () => {
  const org = await working(product);
  const memo = `<img src=x onerror="document.title='ran'"> \u202Edesrever ${"long".repeat(300)} end`;
  const write = await org.pay(1, { body: { amount: 1, memo, "extra.key": [[], ""] } });
  const page = await open(write.approvalUrl, await org.member("approver"));
  await page.getByText("The exact request").click();
  const shown = await page.getByRole("main").innerText();
  expect(shown).toContain(memo.replace("\u202E", "U+202E"));
  expect(shown).toMatch(/\["extra\.key"\]\[0\]\s+\[\]\s+\S*\["extra\.key"\]\[1\]\s+empty text/);
  expect(shown).toContain(write.request.body.replace("\u202E", "U+202E"));
  expect(await page.getByRole("main").locator("img").count()).toBe(0);
  await inspect(page, "approval-crowded");
  const fetched = await page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name).join()");
  expect(fetched).toContain("/assets/index-");
  expect(fetched).not.toMatch(/lazy-pages|code-editor/);
});

test("markup in an operation's name, description, input and output shows as text", async () => {
  const org = await connected(product);
  const marked = (what) => `<s>${what}</s> **=SUM(A1)**`;
  const parameters = [{ name: "q", in: "query", description: marked("input"), schema: { type: "string" } }];
  const get = { operationId: "<s>find</s>", summary: marked("summary"), description: marked("about"), parameters };
  org.system.files["/openapi.json"] = describing({ "/find": { get }, "/payments": DESCRIPTION.paths["/payments"] });
  org.system.answer = (_request, response) => json(response, 200, { note: marked("output") });
  await org.admin.post(`${org.finance}/discover`);
  await org.admin.post(`${org.finance}/operations/sFindS/enable`, { input: {} });

  const page = await visit(org, "/connections/finance?tab=preview");
  await press(page, "Run");
  for (const what of ["input", "output"]) await see(page, marked(what));
  await follow(page, "Operations");
  await press(page, "sFindS");
  await page.getByText("Description", { exact: true }).click();
  for (const what of ["summary", "about"]) await see(page.getByRole("dialog"), marked(what));
  expect(await page.locator("s").count()).toBe(0);
});

test("an Admin makes an operation, and a class of a connection's writes, always wait", async () => {
  const org = await working(product);
  const page = await visit(org, "/connections/finance?tab=operations&operation=pay");
  await press(page, "Approval");
  await page.getByLabel("Always ask a person").check();
  await inspect(page, "operation-approval");
  await press(page, "Save");
  await expect.poll(() => org.admin.get(`${org.finance}/operations/pay`)).toMatchObject({ alwaysAsk: true });

  await page.goto(org.finance);
  await press(page, "Approval rules");
  await page.getByLabel("Medium consequence").check();
  await inspect(page, "approval-rules");
  await press(page, "Save");
  await expect.poll(() => org.admin.get(org.finance)).toMatchObject({ alwaysAsk: ["medium"] });
});

test("a request that changes while its page is open cannot be approved unread", async () => {
  const org = await working(product);
  const write = await org.pay();
  const page = await open(write.approvalUrl, org.admin);
  await see(page, "Approve and send");
  await org.admin.ok("PATCH", org.finance, { address: `${org.system.url}/v2` });
  await org.admin.post(`${org.base}/writes/${write.writeId}/requeue`);
  await see(page, "changed after you opened the page");
  expect(await page.getByRole("button", { name: "Approve and send" }).isDisabled()).toBe(true);
  await press(page, "I have read it again");
  await press(page, "Approve and send");
  await see(page, "Sent, and the system accepted it");
  expect(org.system.writes()).toMatchObject([{ url: "/v2/payments" }]);
});

test("the inbox flags duplicates and decides many at once, and an unknown write is settled, asked for again and refused", async () => {
  const org = await working(product);
  const writes = [await org.pay(1), await org.pay(1), await org.pay(2)];
  org.system.answer = ({ body }, response) => json(response, body.includes("2") ? 500 : 201, { error: "It broke" });
  const page = await visit(org, "/approvals");
  await page.getByLabel("Select all").click();
  await see(page, "3 selected");
  expect(await page.getByText("Identical to another").count()).toBe(2);
  await page.getByLabel(writes[1].writeId).click();
  await see(page, "2 selected");
  await inspect(page, "inbox-selected");
  await press(page, "Approve…");
  await see(page, "1 of these is identical to another write.");
  await inspect(page, "approve-many");
  await press(page, "Approve and send 2 writes");
  await see(page, "1 write sent.");
  expect(org.system.writes()).toHaveLength(2);

  await follow(page, /Outcome unknown/);
  await follow(page, /clerk asked to make a payment/);
  await see(page, "Countersign cannot tell whether this write took effect");
  await inspect(page, "approval-unknown");
  await press(page, "It had no effect");
  await press(page, "Settle as failed");
  await press(page, "Ask for approval again");
  await press(page, "Refuse");
  await fill(page, { Reason: "Paid by hand" });
  await press(page.getByRole("dialog"), "Refuse");
  await see(page, "Refused. It was not sent again.");
  expect(await org.write(writes[2])).toMatchObject({ status: "refused", decision: { reason: "Paid by hand" } });
});

test("Data preview makes a real call, Disable shows its badge and refuses it, and Enable and Revoke follow", async () => {
  const org = await working(product);
  const page = await visit(org, "/connections/finance?tab=preview");
  await fill(page, { id: "INV-77" });
  await press(page, "Run");
  await see(page, "The call worked.");
  expect(org.system.received).toMatchObject([{ url: "/invoices/INV-77" }]);
  await inspect(page, "data-preview");

  await follow(page, "Overview");
  await press(page, "Disable");
  await see(page.getByRole("heading", { level: 1 }), "Disabled");
  await inspect(page, "connection-disabled");
  expect((await org.read()).body.code).toBe("connection_disabled");
  await press(page, "Enable");
  await see(page, "Stop every call");

  await follow(page, "Operations");
  await press(page, "getInvoice");
  await press(page, "Revoke");
  const question = page.getByRole("dialog", { name: "Revoke getInvoice?" });
  await see(question, "This stops clerk from calling it.");
  await press(question, "Revoke");
  await see(page, "Enable it by one real call");
  expect((await org.read()).body.code).toBe("not_enabled");
});

test("an uploaded description fills the forms, and an authored operation can be proved and redefined", async () => {
  const org = await connected(product);
  const line = {
    type: "object",
    required: ["count"],
    properties: { count: { type: "integer" }, unit: { enum: ["kg", "m"] }, gift: { type: "boolean" } },
  };
  const schema = {
    type: "object",
    required: ["lines"],
    properties: { lines: { type: "array", items: { $ref: "#/components/schemas/Line" } } },
  };
  const order = {
    post: { operationId: "order", requestBody: { required: true, content: { "application/json": { schema } } } },
  };
  const buffer = Buffer.from(
    JSON.stringify(describing({ ...DESCRIPTION.paths, "/orders": order }, { components: { schemas: { Line: line } } })),
  );
  const page = await visit(org, "/connections/finance");
  await page.locator("input[type=file]").setInputFiles({ name: "api.json", mimeType: "application/json", buffer });
  await see(page, "1 added");

  await follow(page, "Operations");
  await press(page, "order");
  await press(page, "Add an item");
  await fill(page, { count: "9223372036854775001" });
  await page.getByLabel("unit").selectOption("m");
  await page.getByLabel("gift").selectOption("false");
  await page.getByLabel("Yes: it is money").check();
  await inspect(page, "proof-list");
  await press(page, "Ask for the proof");
  await see(page, "Nothing has been sent");
  const [proof] = (await org.admin.get(`${org.base}/writes`)).items;
  expect(proof).toMatchObject({
    money: true,
    request: { body: '{"lines":[{"count":9223372036854775001,"unit":"m","gift":false}]}' },
  });
  await press(page, "Close");

  await press(page, "Author an operation");
  await fill(page, { Name: "findSupplier", Path: "/suppliers/{country}" });
  await press(page, "Add an input");
  await fill(page, { "Input name": "q" });
  await inspect(page, "author");
  await press(page, "Save");
  await fill(page, { country: "de", q: "Müller & Co" });
  await press(page, "Prove and enable");
  await see(page, "The call worked, and the operation is enabled");
  expect(org.system.received).toMatchObject([{ url: "/suppliers/de?q=M%C3%BCller%20%26%20Co" }]);
  await press(page, "Redefine");
  await fill(page, { Path: "/vendors/{country}" });
  await press(page, "Save");
  await see(page, "GET /vendors/{country}");
  await page.getByRole("dialog").getByText("Untested", { exact: true }).waitFor();
  expect(await org.admin.get(`${org.finance}/operations/findSupplier`)).toMatchObject({
    route: "GET /vendors/{country}",
    call: { parameters: [{ name: "country" }, { name: "q" }] },
  });
});

test("redefining an operation keeps what its form does not show, and a search box follows the URL", async () => {
  const org = await connected(product);
  const $defs = { Line: { type: "object", properties: { part: { $ref: "#/$defs/Line" } } } };
  const schema = { type: "object", properties: { line: { $ref: "#/$defs/Line" } } };
  const requestBody = { content: { "application/json": { schema } } };
  const path = `${org.finance}/operations/order`;
  const before = await org.admin.ok("PUT", path, { method: "POST", path: "/orders", requestBody, $defs });
  const page = await visit(org, "/connections/finance?tab=operations&search=order&operation=order");
  await press(page, "Redefine");
  await fill(page, { Path: "/purchases" });
  await press(page, "Save");
  await see(page, "POST /purchases");
  expect((await org.admin.get(path)).definedSchema).toEqual(before.definedSchema);

  await page.getByRole("dialog", { name: "Redefine order" }).waitFor({ state: "detached" });
  await press(page, "Close");
  await follow(page, "Operations");
  await expect.poll(() => page.getByRole("searchbox").inputValue()).toBe("");
});

test("each role is shown its own places, and the remaining screens are sound", async () => {
  const org = await working(product);
  for (const [role, places] of Object.entries({
    auditor: ["Connections", "Integrations", "Agents", "Monitor", "Settings"],
    reader: ["Agents", "Settings"],
  })) {
    const page = await visit(org, "", await org.member(role));
    await page.getByRole("heading", { level: 1 }).waitFor();
    expect(await page.getByRole("navigation", { name: "Main" }).getByRole("link").allInnerTexts()).toEqual(places);
  }
  const page = await visit(org, "");
  const screens = {
    connections: "/connections",
    "agent-versions": "/agents/clerk?tab=versions",
    "agent-instructions": "/agents/clerk?tab=instructions",
    "log-entry": `/monitor?tab=log&entry=${(await org.log())[0].id}`,
    "agents-md": "/agents?tab=agents-md",
    organization: "/settings?tab=organization",
    "my-tokens": "/settings?tab=tokens",
    account: "/settings?tab=account",
    runs: "/monitor?tab=runs",
    "new-script": "/agents/scripts/new-script",
    "no-such-write": "/approvals/wr_none",
  };
  for (const [name, path] of Object.entries(screens)) {
    await page.goto(org.base + path);
    await page.getByRole("heading", { level: 1 }).waitFor();
    await inspect(page, name);
  }
  const source = ["export default async () => {", "  const one = 1;", "  return one;", "}"].join("\r\n");
  await org.admin.ok("PUT", `${org.base}/functions/fromWindows`, { source });
  await page.goto(`${org.base}/agents/functions/fromWindows`);
  await see(page.getByRole("textbox", { name: "Source" }), "return one;");
  await follow(page, "Integrations");
  await press(page.locator("section", { hasText: "Google Ads" }), "Connect");
  await page.getByLabel("Largest budget change in percent").waitFor();
  await inspect(page, "connect-oauth");
});

test("signing in leads on only to our own pages", async () => {
  const elsewhere = await startSystem();
  const page = await open(`${product.url}/sign-in?next=${encodeURIComponent(elsewhere.url.replace("http:", ""))}`);
  await fill(page, { Email: product.admin.email, Password: PASSWORD });
  await press(page, "Sign in");
  await page.waitForURL(`${product.url}/orgs/**`);
  expect(elsewhere.received).toEqual([]);
});
