// For the statements that every call makes, building the SQL costs more than running it, so it is built once for each store.
import type { Compilable, CompiledQuery } from "kysely";
import type { Db } from "./store.ts";

/** `build` must give the same SQL for every value, with exactly `parametersOf(value)` as its parameters. */
export function compiledOnce<Value, Row>(
  build: (db: Db, value: Value) => Compilable<Row>,
  parametersOf: (value: Value) => unknown[] = (value) => [value],
) {
  const compiled = new WeakMap<object, CompiledQuery<Row>>();
  return async (db: Db, value: Value): Promise<Row | undefined> => {
    // A store's transactions share its adapter.
    const { adapter } = db.getExecutor();
    const query = compiled.get(adapter) ?? build(db, value).compile();
    compiled.set(adapter, query);
    return (await db.executeQuery<Row>({ ...query, parameters: parametersOf(value) })).rows[0];
  };
}
