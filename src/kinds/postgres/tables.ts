import { z } from "zod";
import type { Outcome, Target } from "../target.ts";
import { failedOutcome } from "./session/failures.ts";
import { type Session, withSession } from "./session/session.ts";

// A view reads its tables with its owner's privileges, or with the caller's if it is a security_invoker. It cannot be
// read if those fall short, and nor can a view on top of it.
const BLOCKED_VIEWS = `WITH RECURSIVE reads AS (
    SELECT v.oid AS view, refobjid AS source, refobjsubid::int2 AS attnum,
      CASE WHEN (SELECT option_value::bool FROM pg_options_to_table(v.reloptions) WHERE option_name = 'security_invoker')
        THEN current_user ELSE pg_get_userbyid(v.relowner) END AS reader
    FROM pg_class v JOIN pg_rewrite r ON ev_class = v.oid AND ev_type = '1'
      JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid AND refclassid = 'pg_class'::regclass
    WHERE v.relkind = 'v' AND refobjsubid > 0),
  blocked (view) AS (
    SELECT view FROM reads WHERE NOT has_column_privilege(reader, source, attnum, 'SELECT')
    UNION SELECT reads.view FROM reads JOIN blocked ON source = blocked.view)
  SELECT view FROM blocked`;

const TABLES = `SELECT nspname AS schema, relname AS name, format('%I.%I', nspname, relname) AS sql,
    CASE WHEN relkind IN ('v', 'm') THEN 'view' ELSE 'table' END AS kind, obj_description(c.oid, 'pg_class') AS comment,
    has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
      AND c.oid NOT IN (${BLOCKED_VIEWS}) AS readable,
    ARRAY(SELECT json_build_object(
        'name', attname, 'sql', quote_ident(attname), 'type', format_type(atttypid, atttypmod), 'oid', atttypid::int8,
        'domain', typtype = 'd', 'notNull', attnotnull, 'comment', col_description(c.oid, attnum),
        'keyPosition', (SELECT array_position(conkey, attnum) FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p'),
        'granted', has_column_privilege(c.oid, attnum, 'SELECT'))
      FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
      WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum) AS columns
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND nspname !~ '^(pg_|information_schema$)'
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
  ORDER BY nspname, relname`;

/** Lists every table and view, even if the role may not read it. Leaves out partitions and the tables of extensions. */
export function listTables({ target, lookUp }: Session) {
  const text = z.string().transform((value) => target.redact.text(value));
  const named = { name: text, sql: text, comment: text.nullable() };
  const column = z.object({
    ...named,
    type: text,
    oid: z.number(),
    domain: z.boolean(),
    notNull: z.boolean(),
    keyPosition: z.number().nullable(),
    granted: z.boolean(),
  });
  const table = z.object({
    ...named,
    schema: text,
    kind: z.enum(["table", "view"]),
    readable: z.boolean(),
    columns: z.array(column),
  });
  const marked = table.transform((found) => ({
    ...found,
    columns: found.columns.map((each) => ({ ...each, readable: found.readable && each.granted })),
  }));
  return lookUp(marked, TABLES);
}

export type Table = Awaited<ReturnType<typeof listTables>>[number];

/** Returns the tables and views as an outcome, for the schema browser. */
export const browse = (target: Target): Promise<Outcome> =>
  withSession(target, listTables).then(
    (output) => ({ status: "succeeded", output }),
    (error) => failedOutcome(error, target),
  );
