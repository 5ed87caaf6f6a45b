// Extracts the SQL inside a database function, where its language allows that.
import { asArray, asObject, isObject, type JsonObject } from "../../../platform/json.ts";
import type { Routine } from "./objects.ts";

/** Functions that are marked volatile because their results vary, although they change nothing. */
const HARMLESS_VOLATILE =
  /^(random(_normal)?|clock_timestamp|timeofday|gen_random_(uuid|bytes)|uuidv[47]|uuid_generate_v[14](mc)?|array_(sample|shuffle)|current_query|pg_(sleep(_for|_until)?|\w+_size|is_in_recovery|blocking_pids|partition_tree|stat_get_\w+|(current|last)_wal_\w+))$/;

function* walkNodes(node: unknown): Generator<[string, JsonObject]> {
  if (typeof node !== "object" || node === null) return;
  for (const [key, child] of Object.entries(node)) {
    if (isObject(child)) yield [key, child];
    yield* walkNodes(child);
  }
}

/**
 * Turns a PL/pgSQL fragment into a statement. In RawParseMode, 0 is a statement, 2 an expression, and above 2 an
 * assignment.
 */
function asStatement({ query, parseMode = 0 }: JsonObject): string {
  if (parseMode === 0) return String(query);
  return `SELECT ${parseMode === 2 ? query : String(query).replace(/^[^=]*=/, "")}`;
}

/**
 * Returns the SQL in a function's body. Each part is SQL text or a parsed tree. `hidden` is true if the function may do
 * more than the parts show.
 */
export async function readBody(routine: Routine): Promise<{ parts: unknown[]; hidden: boolean }> {
  const { name, language, definition } = routine;
  if (!definition) return { parts: [], hidden: !HARMLESS_VOLATILE.test(name) };
  const { parse, parsePlPgSQL } = await import("libpg-query");
  const tree = await (language === "sql" ? parse : parsePlPgSQL)(definition).catch(() => undefined);
  const nodes = [...walkNodes(tree)];
  const nodesOfKind = (kind: string) => nodes.filter(([key]) => key === kind).map(([, node]) => node);
  if (language === "plpgsql") {
    const hidden = !tree || nodes.some(([key]) => key === "dynquery" || key.startsWith("PLpgSQL_stmt_dyn"));
    return { parts: nodesOfKind("PLpgSQL_expr").map(asStatement), hidden };
  }
  const quoted = nodesOfKind("DefElem")
    .filter(({ defname }) => defname === "as")
    .flatMap(({ arg }) => asArray(asObject(asObject(arg).List).items))
    .map((item) => asObject(asObject(item).String).sval);
  return { parts: [...quoted, ...nodesOfKind("sql_body")], hidden: !tree };
}
