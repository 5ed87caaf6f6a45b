// How a database's tables and columns are named, ordered and marked.
import { describe, expect, test } from "vitest";
import { connectBooks } from "./support/books.ts";
import { fill, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { newDatabase } from "./support/database.ts";
import { newOrganization } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";

const product = sharedProduct("sqlite");
const open = sharedBrowser();
const books = async (setUp) => connectBooks(product, await newDatabase(setUp));
const operationsOf = async ({ admin, url }) => (await admin.get(`${url}/operations`)).items;

describe("names", () => {
  test("tables in any language get readable names that differ", async () => {
    const tables = ["Straße 1", "Große", "Größe", "Łódź", "Счета 2026", "Заказы 2026"];
    const org = await books(`${tables.map((name) => `create table "${name}" (id int);`).join("")}
      create schema 東; create schema 西; create table 東.bills (id int); create table 西.bills (id int)`);
    const { added } = await org.discover();
    expect(added.map((name) => name.replace(/_[\da-f]{6}$/, "_code")).sort()).toEqual([
      ...["list2026_code", "list2026_code", "listBills_code", "listBills_code"],
      ...["listGrosse", "listGrosse2", "listLodz", "listStrasse1"],
    ]);
    expect(await org.discover()).toMatchObject({ added: [], changed: [], removed: [] });
  });

  test("a table that was enabled under the first release's name keeps it, and goes on working", async () => {
    const org = await books(`create table "Straße 1" as select 7 as nr; grant select on "Straße 1" to :role`);
    await org.discover();
    await org.enable("listStrasse1");
    await product.store.sql("update operations set name = 'listStraE1' where name = 'listStrasse1'");
    expect(await org.discover()).toMatchObject({ added: [], changed: [], removed: [] });
    expect((await org.preview("listStraE1")).output).toEqual([{ nr: 7 }]);
  });

  test("API operations that share a route are still recognized under the first release's names", async () => {
    const { admin, base } = await newOrganization(product);
    await admin.post(`${base}/connections`, { name: "map", kind: "api", address: "http://127.0.0.1" });
    const item = ["Straße lesen", "Größe lesen"].map((name) => ({ name, request: { method: "GET", url: "/find" } }));
    const schema = "https://schema.getpostman.com/json/collection/v2.1.0/collection.json";
    const document = JSON.stringify({ info: { name: "Map", schema }, item });
    const discover = () => admin.post(`${base}/connections/map/discover`, { document });
    expect((await discover()).added).toEqual(["strasseLesen", "grosseLesen"]);
    await product.store.sql(
      "update operations set name = 'straELesen', route = 'GET /find (straELesen)' where name = 'strasseLesen'",
    );
    expect(await discover()).toMatchObject({ added: [], changed: [], removed: [] });
  });
});

test("columns named by numbers keep their order in the Query console, a proof and a preview", async () => {
  const org = await books(`create table sales as select 'North' as region, 6 as "2026", 1 as "Nr.", 5 as "2025";
    grant select on sales to :role`);
  const sql = 'select *, 4 as "2025" from sales';
  const columns = ["region", "2026", "Nr.", "2025"];
  expect((await org.query(sql)).columns).toEqual([...columns, "2025_2"]);
  await org.discover();

  const page = await open(`${product.url}${org.url}?tab=query`, org.admin);
  const texts = (role) => page.getByRole("figure", { name: "Rows" }).getByRole(role).allInnerTexts();
  await fill(page, { Statement: sql });
  await press(page, "Run");
  await expect.poll(() => texts("columnheader")).toEqual([...columns, "2025_2"]);
  expect(await texts("cell")).toEqual(["North", "6", "1", "5", "4"]);
  for (const [tab, button] of [
    ["operations", "Prove and enable"],
    ["preview", "Run"],
  ]) {
    await page.goto(`${org.url}?tab=${tab}&operation=listSales`);
    await press(page, button);
    await expect.poll(() => texts("columnheader")).toEqual(columns);
  }
});

test("whatever the role cannot read is marked, until it is granted and again once that is revoked", async () => {
  const org =
    await books(`create table open (id int); create table closed (id int); create table staff (id int, pay int);
    create schema hidden; create table hidden.terms (id int);
    create view by_owner as table closed; create view by_caller with (security_invoker) as table closed;
    create view on_top as table by_caller;
    grant select on open, hidden.terms, by_owner, by_caller, on_top to :role; grant select (id) on staff to :role`);
  const marked = async () =>
    (await operationsOf(org)).filter(({ review }) => review.length > 0).map(({ name }) => name);
  expect((await org.discover()).warnings.join()).toContain(
    "hidden.terms, public.by_caller, public.closed, public.on_top",
  );
  expect(await marked()).toEqual(["listByCaller", "listClosed", "listHiddenTerms", "listOnTop"]);
  for (const { name, review } of await operationsOf(org))
    expect((await org.enable(name)).code, name).toBe(review.length > 0 ? "missing_privilege" : undefined);

  const page = await open(`${product.url}${org.url}?tab=query`, org.admin);
  await see(page, "some columns not granted");
  expect(await page.locator("summary", { hasText: "Needs a GRANT" }).locator("code").allInnerTexts()).toEqual([
    ...["terms", "by_caller", "closed", "on_top"],
  ]);
  await inspect(page, "tables-without-grants");

  await org.db.sql(
    "grant select on closed to :role; grant usage on schema hidden to :role; revoke all on open from :role",
  );
  await org.discover();
  expect(await marked()).toEqual(["listOpen"]);
  expect((await org.preview("listOpen")).code).toBe("missing_privilege");
  await page.goto(`${org.url}?tab=operations`);
  await page.getByRole("row", { name: /listOpen.*Needs a GRANT/ }).waitFor();
  await org.db.sql("grant select on open to :role");
  await org.discover();
  expect(await marked()).toEqual([]);
});
