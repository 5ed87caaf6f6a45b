// Turns the fields or the statement that an Admin wrote into a definition, without saving it.

import type { ResolvedCaller } from "../catalog/resolve.ts";
import { connectors } from "../kinds/registry.ts";
import { CountersignError } from "../platform/errors.ts";
import { text } from "../platform/input.ts";
import type { JsonObject } from "../platform/json.ts";
import { asFailure, openTarget, ownCall, recordHealth, type UpstreamServices } from "../upstream/index.ts";

export const sqlSchema = text(100_000);

/** Has the connector parse the fields that an Admin wrote. If that involves asking the system, the call is logged. */
export function authorCandidate(services: UpstreamServices, caller: ResolvedCaller, name: string, fields: JsonObject) {
  const { kind, discovery } = caller.resolved.connection;
  const { author, authorAsksSystem } = connectors[kind];
  const refusal = `Operations of a ${kind} connection come from Discover, and cannot be authored.`;
  if (!author) throw new CountersignError("invalid_input", refusal);
  const work = async () => {
    const target = await openTarget(services, caller.resolved, { signInOptional: true });
    return author(name, fields, { target, basePath: discovery?.basePath ?? "" });
  };
  if (!authorAsksSystem) return work();
  return ownCall(services, { ...caller, action: "author" }, work).catch(async (error) => {
    await recordHealth(services.store, caller.resolved, asFailure(error));
    throw error;
  });
}

/** Returns the definition of a statement, and throws unless the statement only reads. */
export async function defineQuery(services: UpstreamServices, caller: ResolvedCaller, sql: string) {
  const { definition, class: statementClass } = await authorCandidate(services, caller, "query", { sql });
  if (statementClass === "read" && definition) return definition;
  const message =
    "This statement, or a function that it calls, may do more than read. Author it as an operation, whose calls wait for approval.";
  throw new CountersignError("invalid_input", message);
}
