import { z } from "zod";
import { whyAccountIsUnconfirmed } from "../../access/enabled.ts";
import { type Connection, getConnection } from "../../catalog/connections.ts";
import { type Environment, environmentSchema } from "../../catalog/endpoints.ts";
import { resolveConnection } from "../../catalog/resolve.ts";
import { actorOf } from "../../identity/principal.ts";
import { connectors } from "../../kinds/registry.ts";
import { CountersignError } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import type { JsonObject } from "../../platform/json.ts";
import { checkAccount, isAccountCheckDue } from "../../upstream/account-check.ts";
import { recordHealth } from "../../upstream/health.ts";
import { ownCall, ownRead } from "../../upstream/own-calls.ts";
import { asFailure } from "../../upstream/reach.ts";
import { openTarget } from "../../upstream/target.ts";
import { checkInput } from "../../validation/input.ts";
import { personOrgAction } from "../action.ts";
import type { OrgContext } from "../change.ts";
import { callInput, inConnection } from "../schemas.ts";

export const sqlSchema = text(100_000);

/** Has the connector read an admin's own fields. For some kinds that means asking the system, which is logged. */
export function authorOn(
  { services, principal }: OrgContext,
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
  const actor = actorOf(principal);
  const resolved = resolveConnection(connection, { actor, environment });
  const work = async () =>
    author(name, fields, {
      target: await openTarget(services, resolved, { signInOptional: true }),
      basePath: connection.discovery?.basePath ?? "",
    });
  if (connection.kind === "api") return work();
  return ownCall(services, { actor, action: "author", resolved }, work).catch(async (error) => {
    await recordHealth(services.store, resolved, asFailure(error));
    throw error;
  });
}

/** A Postgres connection that an Admin may query now. */
export async function getDatabase({ services, org }: OrgContext, name: string, environment?: Environment) {
  const connection = await getConnection(services.store.db, org.id, name);
  if (connection.kind !== "postgres")
    throw new CountersignError("invalid_input", `Only a Postgres connection takes SQL, and ${name} is not one.`);
  const due = isAccountCheckDue(connection) && environment !== "test";
  if (due) await checkAccount(services, connection).catch(asFailure);
  const checked = due ? await getConnection(services.store.db, org.id, name) : connection;
  const refusal = whyAccountIsUnconfirmed(checked, environment);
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
    const actor = actorOf(context.principal);
    const resolved = resolveConnection(connection, { actor, environment });
    const definition = await readStatement(context, connection, sql, environment);
    checkInput(definition.inputSchema, input);
    const connector = connectors[connection.kind];
    const request = connector.prepare(definition, input, resolved.endpoint);
    const call = { actor, action: "query", resolved, detail: { sql, environment } };
    return ownRead(context.services, call, (target) => connector.send(request, target, "read"));
  });
