// A key with a dot, such as OData's `@odata.context`, can be named wherever a field can.
import { expect, test } from "vitest";
import { inspect, press, sharedBrowser } from "./support/browser.ts";
import { KEY, working } from "./support/organization.ts";
import { warmProduct } from "./support/product.ts";
import { describing, json } from "./support/system.ts";

const product = warmProduct("sqlite");
const open = sharedBrowser();

const CONTEXT = "https://graph.test/tenants('acme')/$metadata#invoices";
const INVOICE = {
  "@odata.context": CONTEXT,
  id: "1",
  total: 119,
  fields: { "System.Title": "Nails", "{x}": 1, "": 2 },
};

async function answering(body = INVOICE) {
  const org = await working(product);
  const answers = (next) => {
    org.system.answer = (_request, response) => json(response, 200, next);
  };
  answers(body);
  return { ...org, answers };
}

test.each(['["@odata.context"]', "['@odata.context']", "@odata.context"])(
  "%s is pinned, and another account stops the connection",
  async (path) => {
    const org = await answering();
    const pin = { operation: "getInvoice", input: { id: "1" }, path, value: CONTEXT };
    await org.admin.ok("PUT", `${org.finance}/account-check`, pin);
    org.answers({ ...INVOICE, "@odata.context": "another tenant" });
    await org.admin.ok("PATCH", org.finance, { credential: { type: "bearer", token: "another-key-77c1" } });
    expect((await org.read()).body.code).toBe("account_changed");
  },
);

test.each(['["odata.error"]', "odata.error"])(
  "the success condition %s finds an error under HTTP 200",
  async (path) => {
    const org = await answering();
    await org.admin.ok("PATCH", org.finance, { successCondition: { path, equals: null } });
    expect((await org.read()).body.status).toBe("succeeded");
    org.answers({ "odata.error": { code: "Locked" } });
    expect((await org.approve(await org.pay())).body.status).toBe("failed");
  },
);

test("a script binds such keys, and is stopped only by the loss of one that it reads", async () => {
  const org = await answering();
  const fields = { type: "object", properties: { "System.Title": { type: "string" } } };
  const content = { "application/json": { schema: { type: "object", properties: { fields } } } };
  org.system.files["/openapi.json"] = describing({
    "/item": { get: { operationId: "getItem", responses: { 200: { content } } } },
  });
  await org.admin.post(`${org.finance}/discover`);
  await org.admin.post(`${org.finance}/operations/getItem/enable`, { input: {} });
  const outputs = {
    quoted: '{{item["@odata.context"]}}',
    unquoted: "{{item.@odata.context}}",
    title: `{{item.fields['System.Title']}}: {{item.fields["{x}"]}}{{item.fields[""]}}{{item.@odata.nextLink?}}`,
  };
  const expected = { quoted: CONTEXT, unquoted: CONTEXT, title: "Nails: 12" };
  for (const [name, output] of Object.entries(outputs)) {
    const tests = [{ expected: expected[name] }];
    await org.publish(`scripts/${name}`, { stages: [{ name: "item", call: "finance.getItem" }], output, tests });
  }
  const source = 'export default async function () { return (await api.finance.getItem({}))["@odata.context"]; }';
  await org.publish("functions/context", { source, tests: [{ expected: CONTEXT }] });
  await org.goLive("clerk", ["finance.getItem"]);
  await org.run("for (let i = 0; i < 21; i++) await api.finance.getItem({})");

  async function unusableAfter(body) {
    org.answers(body);
    await org.call("getItem", {});
    const { items } = await org.admin.get(`${org.base}/monitor/resources`);
    return items
      .filter(({ status }) => status !== "usable")
      .map(({ name }) => name)
      .sort();
  }
  expect(await unusableAfter({ ...INVOICE, "@odata.context": undefined })).toEqual(["context", "quoted", "unquoted"]);
  expect((await org.admin.get(`${org.finance}/operations/getItem`)).breaks).toMatchObject([
    { path: '["@odata.context"]' },
  ]);
  expect(await unusableAfter({ ...INVOICE, fields: { "{x}": 1 } })).toEqual(["title"]);
  expect(await unusableAfter(INVOICE)).toEqual([]);
  const { signature } = await org.admin.get(`${org.base}/signatures/finance.getItem`);
  expect(signature).toContain('"@odata.context": string');
  expect(signature).toContain('fields: { "System.Title": string');
});

test("the last page of a long OData list is no break, and keys that are addresses stay out of the shape", async () => {
  const page = { value: [{ "@odata.etag": "1" }], byUser: { "anna@acme.test": 1, "anna.berg": 2 } };
  const org = await answering({ ...page, "@odata.nextLink": "https://graph.test/next" });
  const operation = `${org.finance}/operations/listInvoices`;
  await org.admin.post(`${operation}/enable`, { input: {} });
  await org.goLive("clerk", ["finance.listInvoices"]);
  await org.run("for (let i = 0; i < 21; i++) await api.finance.listInvoices({})");
  org.answers(page);
  await org.call("listInvoices", {});
  const { shape, breaks } = await org.admin.get(`${operation}/responses`);
  expect(breaks).toEqual([]);
  expect(shape.map(({ path }) => path)).toEqual([
    "",
    "value",
    "value[]",
    'value[]["@odata.etag"]',
    "byUser",
    "byUser.*",
    '["@odata.nextLink"]',
  ]);
});

test("a redaction, an approver's sentence and a grant's refusal name such a key", async () => {
  const org = await answering({ ...INVOICE, "@odata.id": `https://graph.test/?key=${KEY}` });
  expect((await org.read()).body.redacted).toEqual(['["@odata.id"]']);

  await org.admin.ok("PATCH", `${org.finance}/operations/pay`, {
    sentence: 'Pay {{body["Payee Name.first"]}}',
    bodyCheck: "relaxed",
  });
  await org.goLive("clerk", [{ name: "finance.pay", fixed: { body: { "@odata.type": "#Payment" } } }]);
  const pay = (more) => org.pay(1, { body: { amount: 1, ...more } });
  expect((await pay({ "@odata.type": "#Refund" })).message).toContain('body["@odata.type"] is fixed');
  expect((await org.write(await pay({ "Payee Name.first": "Acme" }))).sentence).toBe("Pay Acme");
});

test("the console offers such a key to pin and to bind, and shows it in the shape", async () => {
  const org = await answering();
  const page = await open(`${product.url}${org.finance}?tab=preview&operation=getInvoice`, org.admin);
  await page.getByLabel(/^id/).fill("1");
  await press(page, "Run");
  await press(page, "Pin as the account check");
  await page.getByRole("dialog").getByLabel("Value").selectOption('fields["System.Title"]');
  await inspect(page, "pin-dotted-key");
  await press(page, "Pin");
  await expect.poll(async () => (await org.admin.get(org.finance)).accountCheck?.value).toBe("Nails");

  await page.goto(`${org.finance}?tab=operations&operation=getInvoice`);
  await press(page, "Show recent responses");
  await page.getByRole("listitem").getByText("@odata.context", { exact: true }).waitFor();

  const stage = (name) => ({ name, call: "finance.getInvoice", input: { id: "1" } });
  await org.admin.ok("PUT", `${org.base}/scripts/both`, { stages: [stage("first"), stage("second")], tests: [{}] });
  await page.goto(`${org.base}/agents/scripts/both`);
  await page.getByLabel("Bind id").last().selectOption('first["@odata.context"]');
  expect(await page.getByLabel("id", { exact: true }).last().inputValue()).toContain('{{first["@odata.context"]}}');
});
