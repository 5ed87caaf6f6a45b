import { z } from "zod";
import { invalidField } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import { hasLatinLetter, operationName, shortCode } from "../api/description/names.ts";
import type { Candidate, Definition, DescriptionSource, Listing } from "../definition.ts";
import type { Target } from "../target.ts";
import { RESERVED_NAMES, type SqlCall } from "./prepare.ts";
import { distinctNames } from "./rows.ts";
import { columnFields, objectSchema, toInput } from "./schemas.ts";
import { type Session, withSession } from "./session/session.ts";
import type { SqlType } from "./sql-type.ts";
import { listTables, type Table } from "./tables.ts";
import { cachedType, loadTypes } from "./types.ts";

const RESERVED = new Set(["limit", "offset", ...RESERVED_NAMES]);

/**
 * Whether a column can be filtered with =. The categories are booleans, dates, enums, network addresses, numbers,
 * strings and intervals. PostgreSQL has no = for a domain over an enum.
 */
const isComparable = ({ name, category }: SqlType, domain: boolean) =>
  name === "uuid" || (domain ? "BDINST" : "BDEINST").includes(category);

function listOperationName({ schema, name }: Table): string {
  const spelled = hasLatinLetter(name) || /\d/.test(name) ? name : `table ${shortCode(name)}`;
  return operationName(`list ${schema === "public" ? "" : schema} ${spelled}`, "", "");
}

function tableDefinition(session: Session, table: Table): Definition<SqlCall> {
  // If the owner has granted only some columns, the role is meant to see only those columns.
  const granted = table.columns.filter((column) => column.granted);
  const columns = (granted.length > 0 ? granted : table.columns).map((column) => ({
    ...column,
    type: cachedType(session, column.oid),
  }));
  const comparable = columns.filter(({ type, domain }) => isComparable(type, domain));
  const names = distinctNames(comparable.map(({ name }) => ({ name: RESERVED.has(name) ? `column_${name}` : name })));
  const filters = comparable.map((column, index) => ({ ...column, name: names[index] ?? "" }));
  const inKey = ({ keyPosition }: { keyPosition: number | null }) => keyPosition !== null;
  const key = columns.filter(inKey).sort((a, b) => Number(a.keyPosition) - Number(b.keyPosition));
  const keyed = key.length > 0 && key.length === table.columns.filter(inKey).length;

  const offset = `Rows to skip${keyed ? "" : ". Give it from the first page on, as 0, to have the rows in a fixed order"}`;
  const paging: [string, JsonObject][] = [
    ["limit", { type: "integer", minimum: 1, description: "At most this many rows. Without it, all that match" }],
    ["offset", { type: "integer", minimum: 0, description: offset }],
  ];
  return {
    inputSchema: objectSchema(
      [...filters.map(({ name, type, comment }): [string, JsonObject] => [name, toInput(type, comment)]), ...paging],
      [],
    ),
    outputFields: columnFields(columns),
    call: {
      select: `SELECT ${columns.map(({ sql }) => sql).join(", ")} FROM ${table.sql}`,
      filters: filters.map(({ name, sql }) => ({ name, column: sql })),
      key: keyed ? key.map(({ sql }) => sql) : [],
    },
  };
}

const NEEDS_GRANT = {
  code: "missing_privilege",
  message: "At the last Discover, the role could not read this table. Try to enable it to get the GRANT statements.",
};

const tableCandidate = (session: Session, table: Table): Candidate => ({
  name: listOperationName(table),
  route: `SELECT FROM ${table.sql}`,
  summary: `List rows of the ${table.kind} ${table.schema === "public" ? "" : `${table.schema}.`}${table.name}`,
  description: [table.comment, "Each filter that is given must equal its column; null finds rows where it is empty."]
    .filter(Boolean)
    .join("\n\n"),
  class: "read",
  definition: tableDefinition(session, table),
  unsupported: null,
  review: table.readable ? null : [NEEDS_GRANT],
});

const TABLES_NAMED = 10;

function grantWarning(tables: string[]): string {
  const more = tables.length > TABLES_NAMED ? ` and ${tables.length - TABLES_NAMED} more` : "";
  return `The role may not read ${tables.length} of them yet: ${tables.slice(0, TABLES_NAMED).join(", ")}${more}. Trying to enable one shows the GRANT statements for the database's owner to run.`;
}

/** Lists one read operation for each table and view in the database. */
export async function discover(target: Target, { url, document }: DescriptionSource): Promise<Listing> {
  if (url !== undefined || document !== undefined)
    throw invalidField("", "A database describes itself. Leave out the url and the document");
  return withSession(target, async (session) => {
    const [{ role, database } = { role: "", database: "" }] = await session.lookUp(
      z.object({ role: z.string(), database: z.string() }),
      "SELECT current_user AS role, current_database() AS database",
    );
    const tables = await listTables(session);
    await loadTypes(
      session,
      tables.flatMap(({ columns }) => columns.map(({ oid }) => oid)),
    );
    const unreadable = tables.filter(({ readable }) => !readable).map(({ sql }) => sql);
    const title = target.redact.text(database);
    return {
      title,
      url: null,
      basePath: "",
      served: true,
      complete: true,
      candidates: tables.map((table) => tableCandidate(session, table)),
      warnings: unreadable.length > 0 ? [grantWarning(unreadable)] : [],
      account: `Role ${target.redact.text(role)} in database ${title}`,
    };
  });
}
