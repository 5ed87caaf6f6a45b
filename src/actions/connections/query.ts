import { z } from "zod";
import { type Connection, endpointOf, getConnection } from "../../catalog/connections.ts";
import { type Environment, environmentSchema } from "../../catalog/endpoints.ts";
import { checkAccount, isCheckDue } from "../../gate/account-check.ts";
import { checkInput } from "../../gate/input.ts";
import { logged, ownRead } from "../../gate/own-calls.ts";
import { accountIsConfirmed } from "../../gate/questions.ts";
import { asFailure, noteHealth } from "../../gate/reach.ts";
import { openTarget } from "../../gate/target.ts";
import { actorOf } from "../../identity/principal.ts";
import { connectors } from "../../kinds/registry.ts";
import { CountersignError } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import type { JsonObject } from "../../platform/json.ts";
import { callerKeyOf } from "../../writes/write.ts";
import { personOrgAction } from "../action.ts";
import type { OrgContext } from "../change.ts";
import { callInput, inConnection } from "../schemas.ts";

export const sqlSchema = text(100_000);

/** Has the connector read an admin's own fields. For some kinds that means asking the system, which is logged. */
export function authorOn(
  { gate, principal }: OrgContext,
  connection: Connection,
  name: string,
  fields: JsonObject,
  environment?: Environment,
) {
  const { author } = connectors[connection.kind];
  if (!author)
    throw new CountersignError(
      "invalid_input",
      `Operations of a ${connection.kind} connection come from Discover, and cannot be authored.`,
    );
  const [actor, place] = [actorOf(principal), { connection, endpoint: endpointOf(connection, environment) }];
  const work = async () =>
    author(name, fields, {
      target: await openTarget(gate, place, callerKeyOf(actor), { unsigned: true }),
      basePath: connection.discovery?.basePath ?? "",
    });
  if (connection.kind === "api") return work();
  return logged(gate, { actor, action: "author", place }, work).catch(async (error) => {
    await noteHealth(gate, place, asFailure(error));
    throw error;
  });
}

/** A Postgres connection that an Admin may query now. */
export async function getDatabase({ gate, org }: OrgContext, name: string, environment?: Environment) {
  const connection = await getConnection(gate.store.db, org.id, name);
  if (connection.kind !== "postgres")
    throw new CountersignError("invalid_input", `Only a Postgres connection takes SQL, and ${name} is not one.`);
  const due = isCheckDue(connection) && environment !== "test";
  if (due) await checkAccount(gate, connection).catch(asFailure);
  const checked = due ? await getConnection(gate.store.db, org.id, name) : connection;
  const refusal = accountIsConfirmed(checked, environment);
  if (refusal) throw refusal;
  return checked;
}

export async function readStatement(
  context: OrgContext,
  connection: Connection,
  sql: string,
  environment?: Environment,
) {
  const { definition, class: statementClass } = await authorOn(context, connection, "query", { sql }, environment);
  if (statementClass === "read" && definition) return definition;
  throw new CountersignError(
    "invalid_input",
    "This statement, or a function that it calls, may do more than read. Author it as an operation, whose calls wait for approval.",
  );
}

export const query = personOrgAction({
  method: "POST",
  path: "/connections/{connection}/query",
  summary: "Run one read-only SQL statement",
  ability: "configure",
})
  .input(inConnection.extend({ sql: sqlSchema, input: callInput, environment: environmentSchema.optional() }))
  .output(z.object({ status: z.literal("succeeded"), output: z.unknown() }))
  .handler(async ({ context, input: { connection: name, sql, input, environment } }) => {
    const connection = await getDatabase(context, name, environment);
    const place = { connection, endpoint: endpointOf(connection, environment) };
    const definition = await readStatement(context, connection, sql, environment);
    checkInput(definition.inputSchema, input);
    const connector = connectors[connection.kind];
    const request = connector.prepare(definition, input, place.endpoint);
    const call = { actor: actorOf(context.principal), action: "query", place, detail: { sql, environment } };
    return ownRead(context.gate, call, (target) => connector.send(request, target, "read"));
  });
