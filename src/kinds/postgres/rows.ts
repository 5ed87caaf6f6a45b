import { CountersignError } from "../../platform/errors.ts";
import type { SqlRequest } from "../requests.ts";
import { type Answer, noAnswer, type Step } from "./session/exchange.ts";
import type { Session } from "./session/session.ts";
import { loadTypes, typeOf } from "./types.ts";
import { readerOf } from "./values.ts";

/** A repeated name becomes `id_2`, `id_3`, …, so that no column hides another. Serializers drop `__proto__`. */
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

/** Asks for one row more than the limit, which tells a full result from one that is too long. */
export const limited = ({ target }: Session, request: SqlRequest): Step => ({
  ...request,
  maxRows: target.limits.sqlRows + 1,
});

export async function outputOf(session: Session, { columns, rows }: Answer = noAnswer()): Promise<unknown> {
  const { limits } = session.target;
  if (rows.length > limits.sqlRows) {
    throw new CountersignError(
      "limit_exceeded",
      `The statement returns more than the limit of ${limits.sqlRows} rows. Narrow it with a filter or a limit.`,
    );
  }
  const oids = columns.map(({ dataTypeID }) => dataTypeID);
  await loadTypes(
    session,
    oids.filter((oid) => !session.types.has(oid)),
  );
  const fields = distinctNames(columns).map((name, index) => ({
    name,
    read: readerOf(typeOf(session, oids[index]), limits.jsonDepth),
  }));
  // Rows are not searched for the password. A database does not echo it, so a match would be data.
  return rows.map((row) =>
    Object.fromEntries(
      fields.map(({ name, read }, index) => {
        const text = row[index] ?? null;
        return [name, text === null ? null : read(text)];
      }),
    ),
  );
}
