import { z } from "zod";
import { invalidInput } from "../../platform/errors.ts";
import { digestOf, type JsonObject } from "../../platform/json.ts";
import { operationName } from "../api/description/names.ts";
import type { Candidate, Definition, DescriptionSource, Listing, Target } from "../connector.ts";
import { RESERVED_NAMES, type SqlCall } from "./prepare.ts";
import { distinctNames } from "./rows.ts";
import { inputOf, objectOf, outputFieldsOf } from "./schemas.ts";
import { type Session, withSession } from "./session/session.ts";
import { listTables, type Table } from "./tables.ts";
import { loadTypes, type SqlType, typeOf } from "./types.ts";

const TAKEN = new Set(["limit", "offset", ...RESERVED_NAMES]);

/** Booleans, dates, enums, addresses, numbers, strings and intervals. PostgreSQL has no = for a domain over an enum. */
const isComparable = ({ name, category }: SqlType, domain: boolean) =>
  name === "uuid" || (domain ? "BDINST" : "BDEINST").includes(category);

function nameOf({ schema, name }: Table): string {
  const spelled = /[a-z0-9]/i.test(name.normalize("NFKD")) ? name : `table ${digestOf(name).slice(0, 6)}`;
  return operationName(`list ${schema === "public" ? "" : schema} ${spelled}`, "", "");
}

function definitionOf(session: Session, table: Table): Definition<SqlCall> {
  // Where the owner has granted only some columns, those are what the role is meant to see.
  const granted = table.columns.filter((column) => column.granted);
  const columns = (granted.length > 0 ? granted : table.columns).map((column) => ({
    ...column,
    type: typeOf(session, column.oid),
  }));
  const comparable = columns.filter(({ type, domain }) => isComparable(type, domain));
  const names = distinctNames(comparable.map(({ name }) => ({ name: TAKEN.has(name) ? `column_${name}` : name })));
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
    inputSchema: objectOf(
      [...filters.map(({ name, type, comment }): [string, JsonObject] => [name, inputOf(type, comment)]), ...paging],
      [],
    ),
    outputFields: outputFieldsOf(columns),
    call: {
      select: `SELECT ${columns.map(({ sql }) => sql).join(", ")} FROM ${table.sql}`,
      filters: filters.map(({ name, sql }) => ({ name, column: sql })),
      key: keyed ? key.map(({ sql }) => sql) : [],
    },
  };
}

const isClosed = ({ columns }: Table) => !columns.some(({ readable }) => readable);

const NEEDS_GRANT = {
  code: "missing_privilege",
  message: "At the last Discover, the role could not read this table. Try to enable it to get the GRANT statements.",
};

const candidateOf = (session: Session, table: Table): Candidate => ({
  name: nameOf(table),
  route: `SELECT FROM ${table.sql}`,
  summary: `List rows of the ${table.kind} ${table.schema === "public" ? "" : `${table.schema}.`}${table.name}`,
  description: [table.comment, "Each filter that is given must equal its column; null finds rows where it is empty."]
    .filter(Boolean)
    .join("\n\n"),
  class: "read",
  definition: definitionOf(session, table),
  unsupported: null,
  review: isClosed(table) ? [NEEDS_GRANT] : null,
});

export async function discover(target: Target, { url, document }: DescriptionSource): Promise<Listing> {
  if (url !== undefined || document !== undefined)
    throw invalidInput([{ path: "", message: "A database describes itself. Leave out the url and the document" }]);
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
    const closed = tables.filter(isClosed).length;
    const title = target.redact.text(database);
    return {
      title,
      url: null,
      basePath: "",
      served: true,
      complete: true,
      candidates: tables.map((table) => candidateOf(session, table)),
      warnings: closed
        ? [
            `The role may not read ${closed} of them yet. Trying to enable one shows the GRANT statements for the database's owner to run.`,
          ]
        : [],
      account: `Role ${target.redact.text(role)} in database ${title}`,
    };
  });
}
