import { z } from "zod";
import type { Session } from "./session/session.ts";

/** A domain is given as the type under it. */
export interface SqlType {
  /** As the catalog has it, such as int8. One that is not built in has its schema in front. */
  name: string;
  /** As people write it, such as bigint. */
  label: string;
  /** pg_type's typcategory. */
  category: string;
  choices?: string[] | undefined;
  item?: SqlType | undefined;
}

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

// A few types have elements but are not written as a list with commas, such as point, int2vector and box[].
const TYPES = `WITH RECURSIVE wanted (id) AS (
    SELECT unnest($1::oid[])
    UNION SELECT unnest(ARRAY[typbasetype, typelem]) FROM pg_type JOIN wanted ON oid = id)
  SELECT t.oid::int8 AS id, CASE nspname WHEN 'pg_catalog' THEN '' ELSE nspname || '.' END || typname AS name,
    format_type(t.oid, NULL) AS label, typcategory AS category, typbasetype::int8 AS base,
    CASE WHEN typoutput = 'array_out'::regproc AND typdelim = ',' THEN typelem::int8 ELSE 0 END AS item,
    (SELECT array_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid) AS choices
  FROM wanted JOIN pg_type t ON t.oid = id JOIN pg_namespace n ON n.oid = typnamespace`;

/** Looks the types up afresh, and leaves them in `session.types`. */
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

export const typeOf = ({ types }: Session, oid: number | undefined): SqlType => types.get(oid ?? 0) ?? UNKNOWN;

export const isJson = (type: SqlType | undefined): boolean => type?.name === "json" || type?.name === "jsonb";
