// Authoring has the server describe a statement, and never runs it.
import { DatabaseError } from "pg";
import { z } from "zod";
import { parseInput, text } from "../../platform/input.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { Candidate, Definition, Target } from "../connector.ts";
import type { Parameter, SqlCall } from "./prepare.ts";
import { survey } from "./privileges/survey.ts";
import { inputOf, objectOf, outputFieldsOf } from "./schemas.ts";
import { noAnswer } from "./session/exchange.ts";
import { hasState } from "./session/failures.ts";
import { type Session, withSession } from "./session/session.ts";
import { readStatement, refusedByPostgres } from "./statement.ts";
import { isJson, loadTypes, type SqlType, typeOf } from "./types.ts";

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

function jsonOf(type: SqlType): Parameter["json"] {
  if (isJson(type)) return "value";
  return isJson(type.item) ? "items" : undefined;
}

async function described(session: Session, sql: string, names: string[]): Promise<Definition<SqlCall>> {
  const [{ parameterTypes, columns } = noAnswer()] = await session.rolledBack("read", [{ sql, describe: true }]);
  await loadTypes(session, [...parameterTypes, ...columns.map(({ dataTypeID }) => dataTypeID)]);
  const parameters = names.map((name, index) => ({ name, type: typeOf(session, parameterTypes[index]) }));
  return {
    inputSchema: objectOf(
      parameters.map(({ name, type }) => [name, inputOf(type)]),
      names,
    ),
    outputFields: outputFieldsOf(
      columns.map(({ name, dataTypeID }) => ({
        name: session.target.redact.text(name),
        type: typeOf(session, dataTypeID),
      })),
    ),
    call: { sql, parameters: parameters.map(({ name, type }) => ({ name, json: jsonOf(type) })) },
  };
}

const untyped = (sql: string, names: string[]): Definition<SqlCall> => ({
  inputSchema: objectOf(
    names.map((name) => [name, {}]),
    names,
  ),
  outputFields: [],
  call: { sql, parameters: names.map((name) => ({ name })) },
});

/** Nothing has run, so the server's words can only be about the statement's own text. */
function refusalOf({ code, message, hint }: DatabaseError, names: string[], { redact }: Target) {
  const named = message.replace(/\$(\d+)/g, (found, number) => `:${names[number - 1] ?? found}`);
  const advice = code === "42P18" || code === "42P08" ? "Give it a cast, as in :supplier::text" : hint;
  return refusedByPostgres(redact.text([named, advice].filter(Boolean).join(". ")));
}

export async function author(name: string, fields: JsonObject, target: Target): Promise<Candidate> {
  const { sql: written, summary, description } = parseInput(fieldsSchema, fields);
  const { sql, names } = await readStatement(written);
  return withSession(target, async (session) => {
    const { writes, lacks } = await survey(session, sql);
    const definition = await described(session, sql, names).catch((error) => {
      // A schema that the role may not use is refused if it is named, and passed over if it is on the search path.
      if (hasState(error, /^42(501|P01|883|704)/) && lacks.some(({ kind }) => kind === "SCHEMA")) return undefined;
      throw error instanceof DatabaseError && !hasState(error, /^(08|5)/) ? refusalOf(error, names, target) : error;
    });
    return {
      name,
      route: written,
      summary,
      description,
      class: writes ? "high" : "read",
      definition: definition ?? untyped(sql, names),
      unsupported: null,
      review: definition ? null : [UNTYPED],
    };
  });
}
