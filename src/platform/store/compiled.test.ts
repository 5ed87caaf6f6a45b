import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { insertOrganization } from "../../identity/organizations.ts";
import { cacheUntilChanged } from "./compiled.ts";
import { openStore } from "./open.ts";

async function withCachedName() {
  const data = mkdtempSync(join(tmpdir(), "countersign-cache-"));
  const [store, other] = [await openStore({ data }), await openStore({ data })];
  onTestFinished(() => Promise.all([store.close(), other.close()]).then(() => rmSync(data, { recursive: true })));
  await insertOrganization(store.db, "acme");
  const query = { runs: 0 };
  async function readName(db) {
    query.runs++;
    return (await db.selectFrom("organizations").select("name").executeTakeFirst())?.name;
  }
  const cached = cacheUntilChanged(readName, () => "");
  expect(await cached(store.db)).toBe("acme");
  return { store, other, query, cached };
}

test.each([
  ["update organizations set name = 'other'", "other"],
  ["with chosen as (select 'other' as name) UPDATE organizations set name = (select name from chosen)", "other"],
  ["delete from organizations", undefined],
])("a cached row is dropped at once by: %s", async (statement, name) => {
  const { store, cached } = await withCachedName();
  await sql.raw(statement).execute(store.db);
  expect(await cached(store.db)).toBe(name);
});

test("a cached row is still dropped once temporary tables are kept in memory", async () => {
  const { store, cached } = await withCachedName();
  store.db.getExecutor().adapter.keepTemporaryTablesInMemory();
  await store.db.updateTable("organizations").set({ name: "other" }).execute();
  expect(await cached(store.db)).toBe("other");
});

test("a cached row outlasts a change of another table", async () => {
  const { store, query, cached } = await withCachedName();
  await store.db.insertInto("settings").values({ name: "any", value: "" }).execute();
  expect([await cached(store.db), query.runs]).toEqual(["acme", 1]);
});

test("a row that was read in a transaction is dropped when that rolls back", async () => {
  const { store, cached } = await withCachedName();
  const rolledBack = store.transaction(async (tx) => {
    await tx.updateTable("organizations").set({ name: "other" }).execute();
    throw new Error(await cached(tx));
  });
  await expect(rolledBack).rejects.toThrow("other");
  expect(await cached(store.db)).toBe("acme");
});

test("a change through another connection to the file is noticed", async () => {
  const { store, other, cached } = await withCachedName();
  await other.db.updateTable("organizations").set({ name: "other" }).execute();
  await expect.poll(() => cached(store.db)).toBe("other");
});
