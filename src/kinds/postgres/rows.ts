import { CountersignError } from "../../platform/errors.ts";
import type { SqlRequest } from "../requests.ts";
import type { Success } from "../target.ts";
import { emptyResult, type Step, type StepResult } from "./session/exchange.ts";
import type { Session } from "./session/session.ts";
import { cachedType, loadTypes } from "./types.ts";
import { valueParser } from "./values.ts";

/**
 * Makes column names unique: a repeated `id` becomes `id_2`, `id_3`, … `__proto__` is renamed too, as serializers drop
 * it.
 */
export function distinctNames(columns: { name: string }[]): string[] {
  const wanted = new Set(columns.map(({ name }) => name));
  const lastSuffix = new Map([["__proto__", 1]]);
  return columns.map(({ name }) => {
    let suffix = (lastSuffix.get(name) ?? 0) + 1;
    while (suffix > 1 && wanted.has(`${name}_${suffix}`)) suffix += 1;
    lastSuffix.set(name, suffix);
    return suffix === 1 ? name : `${name}_${suffix}`;
  });
}

/** Asks for one row more than the limit, to tell a result that just fits from one that is too long. */
export const withRowLimit = ({ target }: Session, request: SqlRequest): Step => ({
  ...request,
  maxRows: target.limits.sqlRows + 1,
});

export type Rows = Pick<Success, "output" | "columns">;

/** Converts a statement's rows to JSON objects. Throws `limit_exceeded` if there are too many. */
export async function rowsToJson(session: Session, { columns, rows }: StepResult = emptyResult()): Promise<Rows> {
  const { limits } = session.target;
  if (rows.length > limits.sqlRows) {
    const message = `The statement returns more than the limit of ${limits.sqlRows} rows. Narrow it with a filter or a limit.`;
    throw new CountersignError("limit_exceeded", message);
  }
  const oids = columns.map(({ dataTypeID }) => dataTypeID);
  await loadTypes(
    session,
    oids.filter((oid) => !session.types.has(oid)),
  );
  const fields = distinctNames(columns).map((name, index) => ({
    name,
    read: valueParser(cachedType(session, oids[index]), limits.jsonDepth),
  }));
  // Rows are not searched for the password. A database does not echo it, so any match would be real data.
  const output = rows.map((row) =>
    Object.fromEntries(
      fields.map(({ name, read }, index) => {
        const text = row[index] ?? null;
        return [name, text === null ? null : read(text)];
      }),
    ),
  );
  const keepsOrder = Object.keys(output[0] ?? {}).every((name, index) => name === fields[index]?.name);
  return keepsOrder ? { output } : { output, columns: fields.map(({ name }) => name) };
}
