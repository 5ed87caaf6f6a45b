import { DummyDriver, Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from "kysely";
import { expect, test } from "vitest";
import { createRowWatch } from "./row-watch.ts";
import type { Tables } from "./store.ts";

const db = new Kysely<Tables>({
  dialect: {
    createAdapter: () => new SqliteAdapter(),
    createDriver: () => new DummyDriver(),
    createIntrospector: (inner) => new SqliteIntrospector(inner),
    createQueryCompiler: () => new SqliteQueryCompiler(),
  },
});
const never = () => false;

function watching(statusOf: (id: string) => string) {
  const queries: string[][] = [];
  const untilChanged = createRowWatch(
    async (_db, ids) => {
      queries.push(ids);
      return ids.map((id) => ({ id, status: statusOf(id) }));
    },
    ({ status }) => status,
  );
  return { queries, wait: (id: string, isOver = never) => untilChanged(db, { id, status: "pending" }, isOver) };
}

test("many waiters share few queries, and a change is noticed wherever its waiter stands in the queue", async () => {
  const { queries, wait } = watching((id) => (id === "last" ? "sent" : "pending"));
  let haveLeft = false;
  const others = Array.from({ length: 1200 }, (_, index) => wait(String(index), () => haveLeft));
  await wait("last");
  expect(queries.map(({ length }) => length)).toEqual([500, 500, 500]);
  haveLeft = true;
  await Promise.all(others);
  expect(queries).toHaveLength(4);
});

test("a store that fails wakes its waiters, and the next waiter is served", async () => {
  const { queries, wait } = watching(() => {
    throw new Error("The store is away.");
  });
  await Promise.all([wait("a"), wait("a"), wait("b")]);
  await wait("c");
  expect(queries).toEqual([["a", "b"], ["c"]]);
});
