// Speeds up the queries that every call makes. Building their SQL costs more than running it, so it is built once for
// each store.

import type { Compilable, CompiledQuery } from "kysely";
import { EmbeddedAdapter } from "./sqlite.ts";
import type { Db } from "./store.ts";

/**
 * Returns a function that runs a query whose SQL is built only once. `build` must produce the same SQL for every value,
 * with exactly `toParameters(value)` as its parameters.
 */
export function compileRowsQuery<Value, Row>(
  build: (db: Db, value: Value) => Compilable<Row>,
  toParameters: (value: Value) => unknown[] = (value) => [value],
) {
  const compiled = new WeakMap<object, CompiledQuery<Row>>();
  return async (db: Db, value: Value): Promise<Row[]> => {
    // A store's transactions share its adapter.
    const { adapter } = db.getExecutor();
    const query = compiled.get(adapter) ?? build(db, value).compile();
    compiled.set(adapter, query);
    return (await db.executeQuery<Row>({ ...query, parameters: toParameters(value) })).rows;
  };
}

/** Like `compileRowsQuery`, for a query that returns at most one row. */
export function compileRowQuery<Value, Row>(...statement: Parameters<typeof compileRowsQuery<Value, Row>>) {
  const run = compileRowsQuery(...statement);
  return async (db: Db, value: Value): Promise<Row | undefined> => (await run(db, value))[0];
}

/** The most rows for which `compileInsert` keeps a statement. */
export const ROWS_PER_CACHED_INSERT = 32;

/** This runs for every call, and `flatMap` takes several times as long. */
function valuesOf(rows: object[]): unknown[] {
  const values: unknown[] = [];
  for (const row of rows) values.push(...Object.values(row));
  return values;
}

/**
 * Returns a function that inserts rows, with one cached statement for each number of rows. Larger batches are compiled each
 * time. All rows must have the same keys in the same order, and their values must be the statement's only parameters.
 */
export function compileInsert<Row extends object>(build: (db: Db, rows: Row[]) => Compilable) {
  const cached = Array.from({ length: ROWS_PER_CACHED_INSERT }, () => compileRowsQuery(build, valuesOf));
  return (db: Db, rows: Row[]): Promise<unknown> =>
    cached[rows.length - 1]?.(db, rows) ?? db.executeQuery(build(db, rows));
}

/** The cache is bounded, because anyone can cause a lookup of a token that does not exist. */
const MAX_CACHED_ROWS = 1000;

/**
 * Caches a query's results until one of the `CACHED_TABLES` in sqlite.ts changes, so the very next call still sees a
 * revocation. The query must read no other table. Only the embedded store is cached: PostgreSQL is always queried.
 */
export function cacheUntilChanged<Value, Row>(
  query: (db: Db, value: Value) => Promise<Row>,
  toKey: (value: Value) => string,
) {
  const caches = new WeakMap<EmbeddedAdapter, { generation: number; rows: Map<string, Row> }>();
  return async (db: Db, value: Value): Promise<Row> => {
    const { adapter } = db.getExecutor();
    if (!(adapter instanceof EmbeddedAdapter)) return query(db, value);
    const [key, generation] = [toKey(value), adapter.generation()];
    let cache = caches.get(adapter);
    if (cache?.generation !== generation || cache.rows.size >= MAX_CACHED_ROWS) {
      cache = { generation, rows: new Map() };
      caches.set(adapter, cache);
    }
    const row = cache.rows.get(key) ?? (await query(db, value));
    cache.rows.set(key, row);
    return row;
  };
}
