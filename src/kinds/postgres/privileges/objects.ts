// Looks up names in the system catalog, which every role may read, along with the role's privileges on each object.
import { z } from "zod";
import type { Session } from "../session/session.ts";
import type { Name } from "./usage.ts";

const strings = z.array(z.string());
const inSchema = z.object({ schema: z.string(), name: z.string(), quotedSchema: z.string(), usable: z.boolean() });
const IN_SCHEMA = `nspname AS schema, quote_ident(nspname) AS "quotedSchema", has_schema_privilege(n.oid, 'USAGE') AS usable`;

const relationRow = inSchema.extend({
  sql: z.string(),
  held: strings,
  columns: z.array(z.object({ name: z.string(), sql: z.string(), held: strings, fallback: z.string().nullable() })),
  view: z.string().nullable(),
  /** Whether a view reads its tables as the role that uses it, rather than as its owner. */
  invoker: z.boolean(),
  /** Triggers, checks and policies. `events` has one bit for each event that runs them, as in pg_trigger's tgtype. */
  attached: z.array(z.object({ kind: z.enum(["trigger", "check", "policy"]), events: z.number(), sql: z.string() })),
});
/** A table, view or sequence. `held` lists the role's privileges, and `fallback` is a column's default expression. */
export type Relation = z.infer<typeof relationRow>;

export const EVENTS = { INSERT: 4, DELETE: 8, UPDATE: 16, TRUNCATE: 32, SELECT: 256 };

const RELATIONS = `SELECT ${IN_SCHEMA}, relname AS name, format('%I.%I', nspname, relname) AS sql,
    ARRAY(SELECT p FROM unnest('{SELECT,INSERT,UPDATE,DELETE,TRUNCATE,USAGE}'::text[]) p WHERE CASE p
      WHEN 'USAGE' THEN CASE WHEN relkind = 'S' THEN has_sequence_privilege(c.oid, 'USAGE, UPDATE') END
      ELSE has_table_privilege(c.oid, p) END) AS held,
    ARRAY(SELECT json_build_object('name', attname, 'sql', quote_ident(attname), 'fallback', pg_get_expr(adbin, adrelid),
        'held', ARRAY(SELECT p FROM unnest('{SELECT,INSERT,UPDATE}'::text[]) p WHERE has_column_privilege(c.oid, attnum, p)))
      FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
      WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum) AS columns,
    CASE WHEN relkind = 'v' AND nspname !~ '^(pg_|information_schema$)' THEN pg_get_viewdef(c.oid) END AS view,
    EXISTS (SELECT FROM pg_options_to_table(reloptions)
      WHERE CASE option_name WHEN 'security_invoker' THEN option_value::bool END) AS invoker,
    ARRAY(SELECT to_json(attached) FROM (
      SELECT 'trigger' AS kind, tgtype::int AS events, format('SELECT %s()', tgfoid::regproc) AS sql
        FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal AND tgenabled IN ('O', 'A')
      UNION SELECT 'check', ${EVENTS.INSERT | EVENTS.UPDATE}, 'SELECT ' || pg_get_expr(conbin, conrelid)
        FROM pg_constraint WHERE conrelid = c.oid AND contype = 'c'
      UNION SELECT 'policy', CASE polcmd WHEN 'r' THEN ${EVENTS.SELECT} WHEN 'a' THEN ${EVENTS.INSERT}
          WHEN 'w' THEN ${EVENTS.UPDATE} WHEN 'd' THEN ${EVENTS.DELETE} ELSE -1 END,
          'SELECT ' || concat_ws(', ', pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid))
        FROM pg_policy WHERE polrelid = c.oid AND row_security_active(c.oid)
          AND EXISTS (SELECT FROM unnest(polroles) r WHERE CASE r WHEN 0 THEN true ELSE pg_has_role(r, 'USAGE') END)
    ) attached) AS attached
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE relname = ANY ($1) AND nspname = ANY ($2) AND relkind IN ('r', 'p', 'v', 'm', 'f', 'S')`;

const routineRow = inSchema.extend({
  sql: z.string(),
  kind: z.enum(["FUNCTION", "PROCEDURE"]),
  held: z.boolean(),
  fewest: z.number(),
  most: z.number().nullable(),
  volatile: z.boolean(),
  definer: z.boolean(),
  language: z.string(),
  definition: z.string().nullable(),
  searchPath: z.string().nullable(),
});
/** A function or procedure. `fewest` and `most` bound its number of arguments, and `held` means EXECUTE is granted. */
export type Routine = z.infer<typeof routineRow>;

// Argument types are schema-qualified, because whoever runs the GRANT may have a different search path.
const ROUTINES = `SELECT ${IN_SCHEMA}, proname AS name,
    format('%I.%I(%s)', nspname, proname, (
      SELECT string_agg(CASE WHEN typnamespace = 'pg_catalog'::regnamespace THEN format_type(t.oid, NULL)
        ELSE format('%s.%I', typnamespace::regnamespace, typname) END, ', ' ORDER BY place)
      FROM unnest(proargtypes::oid[]) WITH ORDINALITY a (id, place) JOIN pg_type t ON t.oid = id)) AS sql,
    CASE prokind WHEN 'p' THEN 'PROCEDURE' ELSE 'FUNCTION' END AS kind, has_function_privilege(p.oid, 'EXECUTE') AS held,
    pronargs - pronargdefaults AS fewest,
    CASE WHEN provariadic = 0 THEN greatest(pronargs, CASE prokind WHEN 'p' THEN cardinality(proallargtypes) END) END AS most,
    provolatile = 'v' AS volatile, prosecdef AS definer, lanname AS language,
    CASE WHEN lanname IN ('sql', 'plpgsql') AND nspname <> 'pg_catalog' THEN pg_get_functiondef(p.oid) END AS definition,
    (SELECT option_value FROM pg_options_to_table(proconfig) WHERE option_name = 'search_path') AS "searchPath"
  FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang
  WHERE proname = ANY ($1) AND nspname = ANY ($2)`;

/** A catalog object's schema and name. `usable` is true if the role has USAGE on the schema. */
export type InSchema = z.infer<typeof inSchema>;

/** Looks up all the names at once. Returns a function that gives one name's matches, in search path order. */
async function lookUpNames<Row extends InSchema>(
  session: Session,
  row: z.ZodType<Row>,
  sql: string,
  names: Name[],
  path: string[],
) {
  const schemas = new Set([...path, ...names.flatMap(({ schema }) => schema ?? [])]);
  const wanted = new Set(names.map(({ name }) => name));
  const rows = wanted.size > 0 ? await session.lookUp(row, sql, [...wanted], [...schemas]) : [];
  const byName = Map.groupBy(rows, ({ name }) => name);
  return ({ schema, name }: Name): Row[] => {
    const found = (schema ? [schema] : path).flatMap((on) => byName.get(name)?.filter((it) => it.schema === on) ?? []);
    return found.some(({ usable }) => usable) ? found.filter(({ usable }) => usable) : found;
  };
}

export const findRelations = (session: Session, names: Name[], path: string[]) =>
  lookUpNames(session, relationRow, RELATIONS, names, path);

export const findRoutines = (session: Session, names: Name[], path: string[]) =>
  lookUpNames(session, routineRow, ROUTINES, names, path);

export async function findSchemas(session: Session, names: string[]): Promise<InSchema[]> {
  const others = names.filter((name) => name !== "pg_catalog");
  const sql = `SELECT ${IN_SCHEMA}, nspname AS name FROM pg_namespace n WHERE nspname = ANY ($1)`;
  return others.length > 0 ? session.lookUp(inSchema, sql, others) : [];
}
