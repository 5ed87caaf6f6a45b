// Turns an admin's SQL into an operation. The server only describes the statement, and never runs it.
import { DatabaseError } from "pg";
import { z } from "zod";
import { parseInput, text } from "../../platform/input.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { Candidate, Definition } from "../definition.ts";
import type { Target } from "../target.ts";
import type { Parameter, SqlCall } from "./prepare.ts";
import { survey } from "./privileges/survey.ts";
import { columnFields, objectSchema, toInput } from "./schemas.ts";
import { emptyResult } from "./session/exchange.ts";
import { hasState } from "./session/failures.ts";
import { type Session, withSession } from "./session/session.ts";
import { isJson, type SqlType } from "./sql-type.ts";
import { readStatement, refusedByPostgres } from "./statement.ts";
import { cachedType, loadTypes } from "./types.ts";

const fieldsSchema = z.strictObject({
  sql: z.string().trim(),
  summary: text(200).default(""),
  description: text(2000).default(""),
});

const UNTYPED = {
  code: "untyped_inputs",
  message:
    "The role may not use one of its schemas yet, so its inputs have no types. Trying to enable it shows the GRANT statements for the database's owner to run. Save it again after that.",
};

function jsonMode(type: SqlType): Parameter["json"] {
  if (isJson(type)) return "value";
  return isJson(type.item) ? "items" : undefined;
}

async function typedDefinition(session: Session, sql: string, names: string[]): Promise<Definition<SqlCall>> {
  const [{ parameterTypes, columns } = emptyResult()] = await session.rolledBack("read", [{ sql, describe: true }]);
  await loadTypes(session, [...parameterTypes, ...columns.map(({ dataTypeID }) => dataTypeID)]);
  const parameters = names.map((name, index) => ({ name, type: cachedType(session, parameterTypes[index]) }));
  return {
    inputSchema: objectSchema(
      parameters.map(({ name, type }) => [name, toInput(type)]),
      names,
    ),
    outputFields: columnFields(
      columns.map(({ name, dataTypeID }) => ({
        name: session.target.redact.text(name),
        type: cachedType(session, dataTypeID),
      })),
    ),
    call: { sql, parameters: parameters.map(({ name, type }) => ({ name, json: jsonMode(type) })) },
  };
}

const untypedDefinition = (sql: string, names: string[]): Definition<SqlCall> => ({
  inputSchema: objectSchema(
    names.map((name) => [name, {}]),
    names,
  ),
  outputFields: [],
  call: { sql, parameters: names.map((name) => ({ name })) },
});

/** Reports why the server rejected a statement. Nothing has run, so the server's message cannot quote any data. */
function rejectionError({ code, message, hint }: DatabaseError, names: string[], { redact }: Target) {
  const named = message.replace(/\$(\d+)/g, (found, number) => `:${names[number - 1] ?? found}`);
  const advice = code === "42P18" || code === "42P08" ? "Give it a cast, as in :supplier::text" : hint;
  return refusedByPostgres(redact.text([named, advice].filter(Boolean).join(". ")));
}

/** Builds the candidate for an admin's statement, with input and output types taken from the server. */
export async function author(name: string, fields: JsonObject, target: Target): Promise<Candidate> {
  const { sql: source, summary, description } = parseInput(fieldsSchema, fields);
  const { sql, names } = await readStatement(source);
  return withSession(target, async (session) => {
    const { writes, lacks } = await survey(session, sql);
    const definition = await typedDefinition(session, sql, names).catch((error) => {
      // If the role may not use a schema, naming the schema is an error, and the search path silently skips it.
      if (hasState(error, /^42(501|P01|883|704)/) && lacks.some(({ kind }) => kind === "SCHEMA")) return undefined;
      throw error instanceof DatabaseError && !hasState(error, /^(08|5)/)
        ? rejectionError(error, names, target)
        : error;
    });
    return {
      name,
      route: source,
      summary,
      description,
      class: writes ? "high" : "read",
      definition: definition ?? untypedDefinition(sql, names),
      unsupported: null,
      review: definition ? null : [UNTYPED],
    };
  });
}
