// For the statements that every call makes, building the SQL costs more than running it, so it is built once for each store.

import type { Compilable, CompiledQuery } from "kysely";
import { EmbeddedAdapter } from "./sqlite.ts";
import type { Db } from "./store.ts";

/** `build` must give the same SQL for every value, with exactly `parametersOf(value)` as its parameters. */
export function compiledRows<Value, Row>(
  build: (db: Db, value: Value) => Compilable<Row>,
  parametersOf: (value: Value) => unknown[] = (value) => [value],
) {
  const compiled = new WeakMap<object, CompiledQuery<Row>>();
  return async (db: Db, value: Value): Promise<Row[]> => {
    // A store's transactions share its adapter.
    const { adapter } = db.getExecutor();
    const query = compiled.get(adapter) ?? build(db, value).compile();
    compiled.set(adapter, query);
    return (await db.executeQuery<Row>({ ...query, parameters: parametersOf(value) })).rows;
  };
}

/** As `compiledRows`, for a statement that gives at most one row. */
export function compiledOnce<Value, Row>(...statement: Parameters<typeof compiledRows<Value, Row>>) {
  const rowsOf = compiledRows(...statement);
  return async (db: Db, value: Value): Promise<Row | undefined> => (await rowsOf(db, value))[0];
}

/** Anyone can ask for a token that does not exist. */
const ROWS_KEPT = 1000;

/**
 * For a query that every call repeats, of tables other than the log and the runs. On the embedded store its row is given
 * again until anything is changed, so a revocation is still seen by the very next call. A shared store is always asked.
 */
export function whileUnchanged<Value, Row>(
  query: (db: Db, value: Value) => Promise<Row>,
  keyOf: (value: Value) => string,
) {
  const kept = new WeakMap<EmbeddedAdapter, { generation: number; rows: Map<string, Row> }>();
  return async (db: Db, value: Value): Promise<Row> => {
    const { adapter } = db.getExecutor();
    if (!(adapter instanceof EmbeddedAdapter)) return query(db, value);
    const [key, generation] = [keyOf(value), adapter.generation()];
    let known = kept.get(adapter);
    if (known?.generation !== generation || known.rows.size >= ROWS_KEPT) {
      known = { generation, rows: new Map() };
      kept.set(adapter, known);
    }
    const row = known.rows.get(key) ?? (await query(db, value));
    known.rows.set(key, row);
    return row;
  };
}
