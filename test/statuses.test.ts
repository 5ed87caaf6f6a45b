// An operation's status, and who approves its writes, are what the gate does, wherever they are shown.
import { expect, test } from "vitest";
import { inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { newDatabase } from "./support/database.ts";
import { newOrganization, working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { startToolServer } from "./support/tool-server.ts";

const product = sharedProduct("sqlite");
const open = sharedBrowser();

test("a policy for one agent is shown for that agent alone", async () => {
  const org = await working(product);
  const pay = `${org.finance}/operations/pay`;
  await org.admin.ok("PATCH", pay, { class: "low" });
  await org.goLive("intern", ["finance.pay"]);
  await org.goLive("idle", []);
  const setPolicy = (holders) =>
    org.admin.ok("PUT", `${org.base}/policy`, { name: "Routine", classes: ["low"], holders });
  await setPolicy(["clerk"]);
  const sent = [await org.pay(1), await org.pay(2, {}, await org.agentToken("intern"))];
  expect(sent.map(({ status }) => status)).toEqual(["sent", "pending"]);

  const mixed = { approval: "mixed", policyFor: ["clerk"] };
  expect(await org.admin.get(pay)).toMatchObject(mixed);
  expect(await org.admin.get(org.finance)).toMatchObject({ confirmation: { low: "mixed" }, policyFor: ["clerk"] });
  const [row] = (await org.admin.get(`${org.base}/access-report?search=finance.pay`)).items;
  expect(row).toMatchObject(mixed);
  expect(Object.fromEntries(row.grants.map(({ holder, approval }) => [holder, approval]))).toEqual({
    clerk: "policy",
    intern: "person",
  });
  const csv = await fetch(`${product.url}/api/v1${org.base}/access-report/export?format=csv&search=finance.pay`, {
    headers: { cookie: org.admin.cookie },
  }).then((response) => response.text());
  expect(csv).toContain('"policy","clerk"');
  expect(csv).toContain('"person","intern"');

  const page = await open(`${product.url}${org.base}/monitor?tab=access`, org.admin);
  await see(page.getByRole("listitem").filter({ hasText: "intern" }), "Waits for a person");
  await inspect(page, "access-mixed");
  await page.goto(`${org.base}/settings?tab=approvals`);
  await see(page, "held by clerk. It still waits for a person when called by intern.");
  await page.goto(org.finance);
  await see(page, "Waits for a person, except that the policy approves it for clerk");

  await setPolicy(["idle"]);
  expect(await org.admin.get(pay)).toMatchObject({ approval: "person", policyFor: null });
  const preview = await org.admin.post(`${org.base}/policy/preview`, { classes: ["low"], holders: ["idle"] });
  expect(preview).toEqual({ runs: [], stillWaiting: 1 });
});

test("an operation that its connection stops is not shown as enabled", async () => {
  const org = await working(product);
  async function statuses() {
    const { items } = await org.admin.get(`${org.finance}/operations?state=enabled`);
    const report = await org.admin.get(`${org.base}/access-report?only=active`);
    expect(report.items.map(({ state }) => state)).toEqual(items.map(({ status }) => status));
    const { operations } = await org.admin.get(`${org.base}/agents/clerk`);
    expect(operations.map(({ status }) => status)).toEqual(items.map(({ status }) => status));
    return items.map(({ status }) => status);
  }
  await org.admin.ok("PATCH", org.finance, { accessLevel: "read" });
  expect(await statuses()).toEqual(["enabled", "reads_only"]);
  expect((await org.admin.get(`${org.base}/agents/clerk`)).verdict.warnings).toEqual([
    expect.stringContaining("only reads"),
  ]);
  const page = await open(`${product.url}${org.finance}?tab=operations`, org.admin);
  await see(page.getByRole("row", { name: /^pay/ }), "Reads only");
  await page.goto(`${org.base}/agents/clerk?tab=resources`);
  await see(page.getByRole("row", { name: /finance.pay/ }), "Reads only");
  await inspect(page, "agent-reads-only");

  const check = { operation: "getInvoice", input: { id: "INV-1" }, path: "total", value: 119 };
  await org.admin.ok("PUT", `${org.finance}/account-check`, check);
  org.system.answer = (_request, response) => response.writeHead(404).end();
  await org.admin.ok("PATCH", org.finance, { credential: { type: "bearer", token: "another-key-77aa" } });
  expect(await statuses()).toEqual(["account_check_failed", "reads_only"]);
  await page.goto(org.finance);
  await see(page, /the pinned read failed .* The system answered 404/);
  await inspect(page, "account-check-failed");
  org.system.answerAsUsual();
  await press(page, "Try again");
  await see(page.getByRole("definition"), /^OK$/);

  await org.admin.post(`${org.finance}/disable`);
  expect(await statuses()).toEqual(["connection_disabled", "connection_disabled"]);
});

test("Discover names a suspended tool even if an earlier listing was the first to see its change", async () => {
  const [org, server] = [await newOrganization(product), await startToolServer()];
  const crm = `${org.base}/connections/crm`;
  await org.admin.post(`${org.base}/connections`, { name: "crm", kind: "mcp", address: server.url });
  await org.admin.post(`${crm}/discover`);
  await org.admin.post(`${crm}/operations/getInvoice/enable`, { input: { id: "INV-1" }, class: "read" });
  server.tools[0].inputSchema.properties.note = { type: "string" };
  await org.admin.post(`${crm}/discover`);
  expect(await org.admin.post(`${crm}/discover`)).toMatchObject({ changed: ["getInvoice"], suspended: ["getInvoice"] });
});

test("a table that the role may not read is marked until it is proved", async () => {
  const org = await newOrganization(product);
  const db = await newDatabase(
    "create table bills (id int); create table terms (id int); grant select on terms to :role",
  );
  const books = `${org.base}/connections/books`;
  await org.admin.post(`${org.base}/connections`, { name: "books", ...db.connection });
  await org.admin.post(`${books}/discover`);
  const marked = async () =>
    (await org.admin.get(`${books}/operations`)).items.flatMap(({ name, review }) => review.map(() => name));
  expect(await marked()).toEqual(["listBills"]);
  await db.sql("grant select on bills to :role");
  await org.admin.post(`${books}/operations/listBills/enable`, { input: {} });
  expect(await marked()).toEqual([]);
});
