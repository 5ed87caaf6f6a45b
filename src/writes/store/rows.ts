// The statements that every write goes through. Building their SQL costs more than running it, so it is built once for each
// set of columns.
import type { Insertable, Updateable } from "kysely";
import { compileRowQuery, compileRowsQuery } from "../../platform/store/compiled.ts";
import type { Db, Tables } from "../../platform/store/store.ts";
import type { Write } from "../write.ts";

type Row = Tables["writes"];

/** Returns the query for these columns, or for a list of this length, which `compile` makes the first time. */
function byColumns<Query>(compile: () => Query): (columns: object) => Query {
  const queries = new Map<string, Query>();
  return (columns) => {
    const key = Object.keys(columns).join();
    const query = queries.get(key) ?? compile();
    queries.set(key, query);
    return query;
  };
}

const insertFor = byColumns(() =>
  compileRowQuery((db, row: Insertable<Row>) => db.insertInto("writes").values(row).returning("seq"), Object.values),
);

const updateFor = byColumns(() =>
  compileRowQuery(
    (db, { id, status, changes }: Pick<Write, "id" | "status"> & { changes: Updateable<Row> }) =>
      db.updateTable("writes").set(changes).where("id", "=", id).where("status", "=", status).returning("seq"),
    ({ id, status, changes }) => [...Object.values(changes), id, status],
  ),
);

const selectRow = compileRowQuery((db, id: string) => db.selectFrom("writes").selectAll().where("id", "=", id));

const selectRowsFor = byColumns(() =>
  compileRowsQuery((db, ids: string[]) => db.selectFrom("writes").selectAll().where("id", "in", ids), Object.values),
);

/** By transaction: the rows that were loaded ahead, and have not been changed since. */
const loadedAhead = new WeakMap<Db, Map<string, Write>>();

/** Loads rows in one statement, for `readRow` to find. The transaction must hold their organization's lock. */
export async function loadRowsAhead(tx: Db, ids: string[]): Promise<void> {
  const rows = ids.length > 1 ? await selectRowsFor(ids)(tx, ids) : [];
  loadedAhead.set(tx, new Map(rows.map((row) => [row.id, row])));
}

export const readRow = async (db: Db, id: string): Promise<Write | undefined> =>
  loadedAhead.get(db)?.get(id) ?? selectRow(db, id);

const withoutUndefined = (changes: Updateable<Row>): Updateable<Row> =>
  Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));

/** Returns the new write's position in the order of calls. No value of `row` may be undefined. */
export async function insertRow(tx: Db, row: Insertable<Row>): Promise<number> {
  const inserted = await insertFor(row)(tx, row);
  if (!inserted) throw new Error("The store did not insert the write.");
  return inserted.seq;
}

/** Changes the write if it still has this status, and returns whether it had. */
export async function updateRow(tx: Db, { id, status }: Pick<Write, "id" | "status">, given: Updateable<Row>) {
  loadedAhead.get(tx)?.delete(id);
  const changes = withoutUndefined(given);
  return (await updateFor(changes)(tx, { id, status, changes })) !== undefined;
}
