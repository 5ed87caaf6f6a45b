// Finds the objects that a parsed statement names, and what it does to them, from its text alone. The whole tree is
// walked, because a SELECT can contain a DELETE.
import { asArray, asObject, type JsonObject } from "../../../platform/json.ts";

export interface Name {
  schema: string | undefined;
  name: string;
}

/** A column, identified by its name or its position. */
type Column = string | number;

/** A change that a statement makes to a table, and the columns that it sets. */
export interface Change {
  privilege: "INSERT" | "UPDATE" | "DELETE" | "TRUNCATE";
  columns: Column[] | "all";
  /** The columns whose value is given as DEFAULT. */
  defaulted: Column[];
}

/** One mention of a table in a statement. */
export interface TableUse extends Name {
  aliases: string[];
  /** Empty for a table that is only read. */
  changes: Change[];
  locked: boolean;
}

/** The tables that are visible at one level of a nested query. */
export interface Scope {
  tables: TableUse[];
  /** Names defined by WITH, which hide tables of the same name. */
  shadowed: string[];
  outer?: Scope | undefined;
}

export interface Usage {
  tables: TableUse[];
  /** Column references, split at their dots. The last part may be `*`. */
  columns: { parts: string[]; scope: Scope }[];
  functions: (Name & { count: number })[];
  sequences: (Name & { privilege: "USAGE" | "UPDATE" })[];
  /** The schemas that appear in qualified type names. */
  schemas: string[];
  writes: boolean;
}

const QUERIES = /^(Select|Insert|Update|Delete|Merge)Stmt$/;
const HARMLESS = /^(Explain|VariableShow|Return)Stmt$/;

const at = (node: unknown, ...keys: string[]) => keys.reduce((parent, key) => asObject(parent)[key], node);
const asString = (value: unknown) => (typeof value === "string" ? value : undefined);
const nameParts = (list: unknown) => asArray(list).map((word) => asString(at(word, "String", "sval")) ?? "*");
const qualifiedName = (parts: string[]): Name => ({ schema: parts.at(-2), name: parts.at(-1) ?? "" });
const targetNames = (list: unknown) => asArray(list).map((target) => String(at(target, "ResTarget", "name")));

/** Splits text such as `billing."Next Id"`, or a search path, into unquoted identifiers. */
export const splitIdentifiers = (text: string): string[] =>
  [...text.matchAll(/"((?:[^"]|"")*)"|[^\s.,"]+/g)].map(
    ([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare.replace(/[A-Z]/g, (letter) => letter.toLowerCase()),
  );

const change = (privilege: Change["privilege"], columns: Change["columns"] = []): Change => ({
  privilege,
  columns,
  defaulted: [],
});

function insertion(targets: unknown, rows: unknown[][] | undefined): Change {
  const named = targetNames(targets);
  const columns = named.length > 0 ? named : rows?.[0]?.map((_value, index) => index);
  const defaulted = columns?.filter((_column, index) => rows?.some((row) => at(row[index], "SetToDefault"))) ?? [];
  return { privilege: "INSERT", columns: columns ?? "all", defaulted };
}

function tableChanges(kind: string, body: JsonObject): Change[] {
  if (kind === "DeleteStmt" || kind === "CMD_DELETE") return [change("DELETE")];
  if (kind === "UpdateStmt" || kind === "CMD_UPDATE") return [change("UPDATE", targetNames(body.targetList))];
  if (kind === "CMD_INSERT") return [insertion(body.targetList, [asArray(body.values)])];
  if (kind === "MergeStmt") {
    const clauses = asArray(body.mergeWhenClauses).map((clause) => asObject(at(clause, "MergeWhenClause")));
    return clauses.flatMap((clause) => tableChanges(String(clause.commandType), clause));
  }
  if (kind !== "InsertStmt") return [];
  const lists = asArray(at(body.selectStmt, "SelectStmt", "valuesLists"));
  const rows = lists.length > 0 ? lists.map((list) => asArray(at(list, "List", "items"))) : undefined;
  const updated = targetNames(at(body.onConflictClause, "targetList"));
  return [
    insertion(body.cols, body.selectStmt ? rows : [[]]),
    ...(updated.length > 0 ? [change("UPDATE", updated)] : []),
  ];
}

const isShadowed = (name: string, scope: Scope | undefined): boolean =>
  scope !== undefined && (scope.shadowed.includes(name) || isShadowed(name, scope.outer));

/** Collects the tables, columns, functions, sequences and schemas that a parse tree uses. */
export function collectUsage(tree: unknown): Usage {
  const usage: Usage = { tables: [], columns: [], functions: [], sequences: [], schemas: [], writes: false };

  function visitTable(range: unknown, scope: Scope, changes: Change[] = []) {
    const [schema, name] = [asString(at(range, "schemaname")), String(at(range, "relname"))];
    if (!schema && changes.length === 0 && isShadowed(name, scope)) return;
    const aliases = [asString(at(range, "alias", "aliasname")) ?? name, ...(changes.length > 0 ? ["excluded"] : [])];
    const use = { schema, name, aliases, changes, locked: false };
    scope.tables.push(use);
    usage.tables.push(use);
  }

  function visitQuery(kind: string, body: JsonObject, outer: Scope) {
    const { withClause, relation, selectStmt, lockingClause, larg, rarg, ...rest } = body;
    const around: Scope = { tables: [], shadowed: [], outer };
    const parts = asArray(at(withClause, "ctes")).map((part) => asObject(at(part, "CommonTableExpr")));
    if (at(withClause, "recursive")) around.shadowed.push(...parts.map(({ ctename }) => String(ctename)));
    for (const { ctename, ctequery } of parts) {
      walk(ctequery, around);
      around.shadowed.push(String(ctename));
    }
    walk([selectStmt, ...[larg, rarg].map((side) => side && { SelectStmt: side })], around);

    const scope: Scope = { tables: [], shadowed: [], outer: around };
    if (relation) visitTable(relation, scope, tableChanges(kind, body));
    walk(rest, scope);
    for (const clause of asArray(lockingClause)) {
      const named = asArray(at(clause, "LockingClause", "lockedRels")).map((range) => at(range, "RangeVar", "relname"));
      for (const use of scope.tables) use.locked ||= named.length === 0 || named.includes(use.aliases[0]);
    }
    usage.writes ||= Boolean(relation || lockingClause);
  }

  function visitCall({ funcname, args }: JsonObject) {
    const name = qualifiedName(nameParts(funcname));
    const [first] = asArray(args);
    usage.functions.push({ ...name, count: asArray(args).length });
    const sequence = asString(at(at(first, "TypeCast", "arg") ?? first, "A_Const", "sval", "sval"));
    if (sequence && /^(next|curr|set)val$/.test(name.name))
      usage.sequences.push({
        ...qualifiedName(splitIdentifiers(sequence)),
        privilege: name.name === "setval" ? "UPDATE" : "USAGE",
      });
  }

  function visitNode(key: string, body: JsonObject, scope: Scope) {
    const mention = (...parts: string[]) => usage.columns.push({ parts, scope });
    if (key === "RangeVar") visitTable(body, scope);
    else if (key === "ColumnRef") mention(...nameParts(body.fields));
    else if (key === "IndexElem" && body.name) mention(String(body.name));
    else if (key === "JoinExpr") for (const name of body.isNatural ? ["*"] : nameParts(body.usingClause)) mention(name);
    else if (key === "infer" && body.conname) mention("*");
    else if (key === "FuncCall" || key === "funccall") visitCall(body);
    else if (key === "typeName") usage.schemas.push(...nameParts(body.names).slice(-2, -1));
    else if (/^[A-Z]\w+Stmt$/.test(key) && !HARMLESS.test(key)) usage.writes = true;
  }

  function walk(node: unknown, scope: Scope) {
    if (typeof node !== "object" || node === null) return;
    for (const [key, child] of Object.entries(node)) {
      if (QUERIES.test(key)) visitQuery(key, asObject(child), scope);
      else if (key === "TruncateStmt") {
        usage.writes = true;
        for (const range of asArray(at(child, "relations")))
          visitTable(at(range, "RangeVar"), scope, [change("TRUNCATE")]);
      } else {
        visitNode(key, asObject(child), scope);
        walk(child, scope);
      }
    }
  }

  walk(tree, { tables: [], shadowed: [] });
  return usage;
}
