// Lists the operations and functions that a holder can call, with the names that they have in the sandbox.

import { type Caller, holdingsOf, snapshotFor } from "../access/index.ts";
import type { Connection } from "../catalog/connections.ts";
import { byKey, type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import type { Operation } from "../catalog/operations.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import type { Version } from "../catalog/versions.ts";
import { connectorOf } from "../kinds/registry.ts";
import type { JsonObject } from "../platform/json.ts";
import { callerSchemaOf, schemaUnderTerms } from "../validation/index.ts";
import { policyInForce, whoWouldApprove } from "../writes/index.ts";

/** A grant together with the enabled operation or live function that it names. */
export type Held = {
  grant: Grant;
  /** The name that the gate uses, such as `finance.getInvoice`. */
  reference: string;
  /** The name in code, such as `api.finance.getInvoice`. */
  name: string;
  summary: string;
  description: string;
} & (
  | { operation: Operation; connection: Connection; function?: undefined }
  | { operation?: undefined; connection?: undefined; function: Version<"function"> }
);

/** The first part of a connection's namespace, such as `api`, `db` or `sevdesk`. */
export const rootNamespaceOf = (connection: Connection): string => connectorOf(connection).namespace.name;

/** The object in code that has a connection's operations, such as `api.finance` or `sevdesk`. */
export const namespaceOf = (connection: Connection): string =>
  rootNamespaceOf(connection) + (connectorOf(connection).integration ? "" : `.${connection.name}`);

/**
 * Looks up each grant's operation or function, and skips grants whose target is not enabled or live. A disabled
 * connection's operations are included, so that a call to one is told why it is refused.
 */
export function resolveGrants(snapshot: Snapshot, grants: Iterable<Grant>): Held[] {
  return [...grants].flatMap((grant): Held[] => {
    const reference = referenceOf(snapshot, grant);
    const live = isFunction(grant) && snapshot.functions.get(grant.operation);
    if (live) {
      const [summary = "", ...more] = live.body.description.split("\n\n");
      return [{ grant, reference, name: reference, summary, description: more.join("\n\n"), function: live }];
    }
    const [operation, connection] = [
      snapshot.enabled.get(grantKey(grant)),
      snapshot.connectionsById.get(grant.connectionId),
    ];
    if (!operation || !connection) return [];
    const { summary, route, description } = operation;
    const name = `${namespaceOf(connection)}.${operation.name}`;
    return [{ grant, reference, name, summary: summary || route, description, operation, connection }];
  });
}

const heldCache = new WeakMap<Snapshot, Map<string, Held[]>>();

/** Lists what the caller holds. The list is cached by snapshot and holders, so do not modify it. */
export function heldByCaller(current: Snapshot, caller: Pick<Caller, "actor" | "stage" | "tried">): Held[] {
  const snapshot = snapshotFor(current, caller);
  const holdings = holdingsOf(snapshot, caller);
  const byHolders = heldCache.get(snapshot) ?? new Map<string, Held[]>();
  const key = holdings.map(({ holder }) => holder).join();
  const held = byHolders.get(key) ?? resolveGrants(snapshot, byKey(holdings.flatMap(({ grants }) => grants)).values());
  heldCache.set(snapshot, byHolders.set(key, held));
  return held;
}

/** Lists every enabled operation and live function in the organization, whoever holds it. */
export const listAllCallable = (snapshot: Snapshot): Held[] =>
  resolveGrants(snapshot, [
    ...[...snapshot.enabled.values()].map(({ connectionId, name }) => ({ connectionId, operation: name })),
    ...[...snapshot.functions.keys()].map((name) => ({ connectionId: "functions", operation: name })),
  ]);

/** The input schema as the holder sees it, with the grant's terms applied. */
export const heldInputSchema = (held: Held): JsonObject =>
  held.function
    ? schemaUnderTerms(held.grant, held.function.body.inputSchema)
    : callerSchemaOf(held.connection, held.operation, held.grant);

/** Whether this holder's call would wait for a person. For a general request: whether all its writes would. */
export const waitsForPerson = (snapshot: Snapshot, { connection, operation }: Held, holder: string): boolean =>
  operation !== undefined &&
  whoWouldApprove(policyInForce(snapshot), connection, operation, [holder]).approval === "person";
