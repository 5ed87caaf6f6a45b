// The SQL inside a function, where it can be read.
import { asArray, asObject, isObject, type JsonObject } from "../../../platform/json.ts";
import type { Routine } from "./objects.ts";

/** Marked volatile because their answers vary, and not because they change anything. */
const ONLY_VARIES =
  /^(random(_normal)?|clock_timestamp|timeofday|gen_random_(uuid|bytes)|uuidv[47]|uuid_generate_v[14](mc)?|array_(sample|shuffle)|current_query|pg_(sleep(_for|_until)?|\w+_size|is_in_recovery|blocking_pids|partition_tree|stat_get_\w+|(current|last)_wal_\w+))$/;

function* nodesIn(node: unknown): Generator<[string, JsonObject]> {
  if (typeof node !== "object" || node === null) return;
  for (const [key, child] of Object.entries(node)) {
    if (isObject(child)) yield [key, child];
    yield* nodesIn(child);
  }
}

/** By PostgreSQL's RawParseMode: 0 is a statement, 2 an expression, and those above are assignments. */
function asStatement({ query, parseMode = 0 }: JsonObject): string {
  if (parseMode === 0) return String(query);
  return `SELECT ${parseMode === 2 ? query : String(query).replace(/^[^=]*=/, "")}`;
}

/** `hidden` says that it may do more than its parts show. Each part is SQL text, or a tree that is already parsed. */
export async function bodyOf({ name, language, definition }: Routine): Promise<{ parts: unknown[]; hidden: boolean }> {
  if (!definition) return { parts: [], hidden: !ONLY_VARIES.test(name) };
  const { parse, parsePlPgSQL } = await import("libpg-query");
  const tree = await (language === "sql" ? parse : parsePlPgSQL)(definition).catch(() => undefined);
  const nodes = [...nodesIn(tree)];
  const all = (kind: string) => nodes.filter(([key]) => key === kind).map(([, node]) => node);
  if (language === "plpgsql") {
    const hidden = !tree || nodes.some(([key]) => key === "dynquery" || key.startsWith("PLpgSQL_stmt_dyn"));
    return { parts: all("PLpgSQL_expr").map(asStatement), hidden };
  }
  const quoted = all("DefElem")
    .filter(({ defname }) => defname === "as")
    .flatMap(({ arg }) => asArray(asObject(asObject(arg).List).items))
    .map((item) => asObject(asObject(item).String).sval);
  return { parts: [...quoted, ...all("sql_body")], hidden: !tree };
}
