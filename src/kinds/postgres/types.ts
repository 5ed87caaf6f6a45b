import { z } from "zod";
import type { Session } from "./session/session.ts";
import type { SqlType } from "./sql-type.ts";

const UNKNOWN: SqlType = { name: "unknown", label: "unknown", category: "X" };

const typeRow = z.object({
  id: z.number(),
  name: z.string(),
  label: z.string(),
  category: z.string(),
  base: z.number(),
  item: z.number(),
  choices: z.array(z.string()).nullable(),
});

// Some types have elements but are not written as a comma-separated list, such as point, int2vector and box[].
const TYPES = `WITH RECURSIVE wanted (id) AS (
    SELECT unnest($1::oid[])
    UNION SELECT unnest(ARRAY[typbasetype, typelem]) FROM pg_type JOIN wanted ON oid = id)
  SELECT t.oid::int8 AS id, CASE nspname WHEN 'pg_catalog' THEN '' ELSE nspname || '.' END || typname AS name,
    format_type(t.oid, NULL) AS label, typcategory AS category, typbasetype::int8 AS base,
    CASE WHEN typoutput = 'array_out'::regproc AND typdelim = ',' THEN typelem::int8 ELSE 0 END AS item,
    (SELECT array_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid) AS choices
  FROM wanted JOIN pg_type t ON t.oid = id JOIN pg_namespace n ON n.oid = typnamespace`;

/** Looks up the types in the catalog, even those already cached, and stores them in `session.types`. */
export async function loadTypes(session: Session, oids: number[]): Promise<void> {
  if (oids.length === 0) return;
  const { text } = session.target.redact;
  const rows = new Map((await session.lookUp(typeRow, TYPES, [...new Set(oids)])).map((row) => [row.id, row]));
  function resolve(oid: number): SqlType {
    const row = rows.get(oid);
    if (!row) return UNKNOWN;
    if (row.base) return resolve(row.base);
    const { name, label, category, choices, item } = row;
    return { name, label: text(label), category, choices: choices?.map(text), item: item ? resolve(item) : undefined };
  }
  for (const oid of oids) session.types.set(oid, resolve(oid));
}

/** Returns a type that `loadTypes` has cached, or the type `unknown`. */
export const cachedType = ({ types }: Session, oid: number | undefined): SqlType => types.get(oid ?? 0) ?? UNKNOWN;
