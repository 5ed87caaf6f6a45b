// Works out which privileges a statement lacks on a table, and whether to ask for the whole table or for columns.
import type { Relation } from "./objects.ts";
import type { Change, Scope, TableUse, Usage } from "./usage.ts";

type Column = Relation["columns"][number];

/** A privilege that a statement needs on a table. */
export interface Need {
  privilege: "SELECT" | Change["privilege"];
  /** If the list is empty, the privilege on any one column is enough. */
  columns: Column[];
}

/** Returns the columns that the statement reads from each table. A name belongs to the innermost query that has it. */
export function columnsRead({ columns }: Usage, relations: Map<TableUse, Relation>): Map<TableUse, Set<Column>> {
  const read = new Map([...relations.keys()].map((use) => [use, new Set<Column>()]));
  for (const { parts, scope: innermost } of columns) {
    const [name, qualifier] = parts.toReversed();
    const isWhole = (use: TableUse) => name === "*" || (!qualifier && use.aliases[0] === name);
    let found = false;
    for (let scope: Scope | undefined = innermost; scope && !found; scope = scope.outer) {
      for (const use of scope.tables.filter(({ aliases }) => !qualifier || aliases.includes(qualifier))) {
        const all = relations.get(use)?.columns ?? [];
        const named = all.filter((column) => column.name === name);
        for (const column of named.length === 0 && isWhole(use) ? all : named) read.get(use)?.add(column);
        found ||= named.length > 0 || isWhole(use);
      }
      found ||= name === "*" && !qualifier;
    }
  }
  return read;
}

const pick = ({ columns }: Relation, listed: Change["columns"]) =>
  columns.filter(({ name }, index) => listed === "all" || listed.includes(name) || listed.includes(index));

export function listNeeds({ changes, locked }: TableUse, relation: Relation, read = new Set<Column>()): Need[] {
  const needs: Need[] = changes.map(({ privilege, columns }) => ({ privilege, columns: pick(relation, columns) }));
  if (read.size > 0 || changes.length === 0)
    needs.unshift({ privilege: "SELECT", columns: relation.columns.filter((column) => read.has(column)) });
  return locked ? [...needs, { privilege: "UPDATE", columns: [] }] : needs;
}

/**
 * Returns the quoted columns on which the role lacks the privilege. Returns `[undefined]`, meaning the whole table,
 * unless the owner has already granted the privilege on single columns.
 */
export function missingColumns({ privilege, columns }: Need, relation: Relation): (string | undefined)[] {
  if (relation.held.includes(privilege)) return [];
  if (!relation.columns.some(({ held }) => held.includes(privilege))) return [undefined];
  return columns.filter(({ held }) => !held.includes(privilege)).map(({ sql }) => sql);
}

/** Returns the default expressions of the columns for which an INSERT gives no value. */
export const defaultsUsed = ({ changes }: TableUse, relation: Relation): string[] =>
  changes
    .filter(({ privilege }) => privilege === "INSERT")
    .flatMap(({ columns, defaulted }) => {
      const given = new Set(pick(relation, columns)).difference(new Set(pick(relation, defaulted)));
      return relation.columns.flatMap((column) => (given.has(column) ? [] : (column.fallback ?? [])));
    });
