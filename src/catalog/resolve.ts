import { callerKeyOf } from "../identity/actors.ts";
import { type Actor, actorOf, type Principal } from "../identity/principal.ts";
import { type Connection, endpointOf } from "./connections.ts";
import type { Endpoint, Environment } from "./endpoints.ts";
import type { Login } from "./logins.ts";

/** A connection, with the endpoint and the login that one caller uses on it. */
export interface ResolvedConnection {
  connection: Connection;
  endpoint: Endpoint;
  login: Login;
  callerKey: string;
}

/**
 * Chooses the endpoint and login for a caller, which no other code does. Throws if the connection lacks the
 * environment.
 */
export function resolveConnection(
  connection: Connection,
  { actor, environment }: { actor: Actor; environment?: Environment | undefined },
): ResolvedConnection {
  const endpoint = endpointOf(connection, environment);
  return { connection, endpoint, login: endpoint.login, callerKey: callerKeyOf(actor) };
}

/** Resolves a connection for a call that a person or token makes outside the gate, such as authoring or signing in. */
export function resolveFor(principal: Principal, connection: Connection, environment?: Environment) {
  const actor = actorOf(principal);
  return { actor, resolved: resolveConnection(connection, { actor, environment }) };
}
export type ResolvedCaller = ReturnType<typeof resolveFor>;
