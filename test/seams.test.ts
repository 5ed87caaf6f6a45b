// Promises that rest on several parts at once: guards, the route rule, policy, the access report and a restore.
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { tieOf } from "../src/catalog/providers.ts";
import { newOrganization, working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { startSevdesk } from "./support/sevdesk-server.ts";

const product = sharedProduct("sqlite");
const PRESET = { name: "Routine writes", classes: ["low", "medium"] };

/** Set up only with the routes and fields that outside clients rely on. */
async function withBooks() {
  const [org, system] = [await newOrganization(product), await startSevdesk()];
  const books = `${org.base}/connections/books`;
  await org.admin.post(`${org.base}/connections`, { name: "books", ...system.connection });
  for (const method of ["bookVoucher", "request"]) await org.admin.post(`${books}/operations/${method}/enable`, {});
  await org.goLive("clerk", ["books.bookVoucher", "books.request"]);
  const agent = await org.agentToken("clerk");
  const payment = { voucherId: 10, amount: "-119.00", date: "2026-12-01", checkAccountId: 7 };
  async function book(changes = {}) {
    const code = `return sevdesk.bookVoucher(${JSON.stringify({ operationId: randomUUID(), ...payment, ...changes })})`;
    return (await agent.post(`${org.base}/runs`, { code })).output;
  }
  return { ...org, system, books, book };
}

test("a payment goes back to wait when one of the same voucher became unknown after it was approved", async () => {
  const org = await withBooks();
  org.system.meddle = ({ method }, act) => (method === "GET" ? act() : undefined);
  const writes = [await org.book(), await org.book({ date: "2026-12-02" })].map(({ writeId, digest }) => ({
    writeId,
    digest,
  }));
  const { results } = await org.admin.post(`${org.base}/writes/decide`, { verdict: "approved", writes });
  expect(results.map(({ write }) => write)).toMatchObject([
    { status: "unknown" },
    { status: "pending", reason: expect.stringContaining(writes[0].writeId) },
  ]);
  expect(org.system.writes()).toHaveLength(1);
});

test("disabling stops a write whose guard is still looking, and putting it back then calls nothing", async () => {
  const org = await withBooks();
  const write = await org.book();
  const { answer } = org.system;
  org.system.answer = async (request, response) => {
    org.system.answer = answer;
    await org.admin.post(`${org.books}/disable`);
    answer(request, response);
  };
  expect((await org.approve(write)).body).toMatchObject({ status: "failed", error: { code: "connection_disabled" } });
  expect(org.system.writes()).toEqual([]);

  org.system.received.length = 0;
  const requeue = `${org.base}/writes/${write.writeId}/requeue`;
  expect([await org.admin.code("POST", requeue), org.system.received]).toEqual(["connection_disabled", []]);
  await org.admin.post(`${org.books}/enable`);
  expect((await org.approve(await org.admin.post(requeue))).body.status).toBe("sent");
});

test("after a restore one payment is not taken for two writes, and a token reads no metrics", async () => {
  const org = await withBooks();
  const [write, token] = [await org.book(), await org.token("admin")];
  const ids = `'${write.writeId}', '${(await org.book()).writeId}'`;
  const headers = { authorization: `Bearer ${token.token}` };
  const metrics = async () => (await fetch(`${product.url}/metrics`, { headers })).status;
  expect(await metrics()).toBe(200);

  await product.store.sql(`update writes set status = 'unknown', updated_at = 1, deadline = null where id in (${ids})`);
  await product.store.sql(`update organizations set paused = true, revision = revision + 1 where name = '${org.name}'`);
  Object.assign(org.system.find("Voucher", 10), { status: "1000", paidAmount: 119 });
  expect((await org.admin.post(`${org.base}/writes/${write.writeId}/check`)).status).toBe("unknown");
  expect(await metrics()).toBe(403);
});

test("neither Discover nor the reading of documentation fetches an address that writes", async () => {
  const org = await withBooks();
  const [token, raw] = [await org.token("admin"), `${org.base}/connections/raw`];
  await token.post(`${org.base}/connections`, {
    name: "raw",
    ...org.system.connection,
    kind: "api",
    provider: "sevdesk",
  });
  org.system.received.length = 0;
  for (const [path, code] of [
    ["/Voucher/10/bookAmount?amount=-119", "guard_refused"],
    ["/Voucher/Factory/saveVoucher?voucher[id]=13", "guard_refused"],
    ["/Invoice/20/getPdf", "left_to_person"],
  ]) {
    const url = org.system.connection.address + path;
    expect(await token.code("POST", `${raw}/discover`, { url })).toBe(code);
    expect(await token.code("POST", `${org.base}/documentation`, { url })).toBe(code);
  }
  expect(org.system.received).toEqual([]);

  const save = `${raw}/operations/save`;
  expect((await token.ok("PUT", save, { method: "GET", path: "/Voucher/Factory/saveVoucher" })).class).toBe("high");
  expect(await token.code("PATCH", save, { class: "low" })).toBe("person_required");
});

test("documentation is not read from an address that writes, when its origin serves several providers", async () => {
  const [org, system] = [await newOrganization(product), await startSevdesk()];
  for (const [name, provider] of [
    ["ads", "googleads"],
    ["books", "sevdesk"],
    ["mail", "gmail"],
  ])
    await org.admin.post(`${org.base}/connections`, { name, ...system.connection, kind: "api", provider });
  const url = `${system.connection.address}/Voucher/10/bookAmount?amount=-119`;
  expect([await org.admin.code("POST", `${org.base}/documentation`, { url }), system.received]).toEqual([
    "guard_refused",
    [],
  ]);
});

test("a Test address at another provider does not take Live's route rule away", () => {
  const [live, other] = [{ address: "https://gmail.googleapis.com" }, { address: "https://my.sevdesk.de/api/v1" }];
  expect(tieOf({ kind: "api", provider: null, live, test: other })).toBe("gmail");
});

test("the access report says when the policy lets a general request's writes run", async () => {
  const org = await withBooks();
  const report = async () => (await org.admin.get(`${org.base}/access-report?only=active`)).items;
  expect(await report()).toMatchObject([{ approval: "person" }, { approval: "person" }]);
  await org.admin.ok("PUT", `${org.base}/policy`, PRESET);
  expect(await report()).toMatchObject([{ approval: "person" }, { operation: "books.request", approval: "policy" }]);
  await org.admin.ok("PATCH", org.books, { accessLevel: "read" });
  expect(await report()).toMatchObject([{ state: "reads_only" }, { state: "enabled" }]);
});

test("no policy sends a refused request whose keys come in another order", async () => {
  const org = await working(product);
  await org.admin.ok("PATCH", `${org.finance}/operations/pay`, { class: "medium" });
  const { body: refused } = await org.call("pay", { body: { amount: 1, memo: "Rent" } });
  await org.admin.post(`${org.base}/writes/${refused.writeId}/refuse`);
  await org.admin.ok("PUT", `${org.base}/policy`, PRESET);
  expect((await org.call("pay", { body: { memo: "Rent", amount: 1 } })).body.status).toBe("pending");
  expect((await org.pay(2)).status).toBe("sent");
});

test("a node forgets an enabled operation that its store has lost by going back in time", async () => {
  const org = await working(product);
  expect((await org.read()).body.status).toBe("succeeded");
  const orgId = `(select id from organizations where name = '${org.name}')`;
  await product.store.sql(`update operations set state = 'candidate', changed_in = 1
    where connection_id in (select id from connections where org_id = ${orgId})`);
  await product.store.sql(`update organizations set revision = 2 where id = ${orgId}`);
  expect((await org.read()).body.code).toBe("not_enabled");
});
