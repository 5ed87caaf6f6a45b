// What a holder can call, by the names that it has in the sandbox.

import type { Caller } from "../access/caller.ts";
import { holdingsOf } from "../access/offered.ts";
import type { Connection } from "../catalog/connections.ts";
import { byKey, type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import type { Operation } from "../catalog/operations.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import type { Version } from "../catalog/versions.ts";
import type { JsonObject } from "../platform/json.ts";
import { isBuiltIn, NAMESPACES } from "../sandbox/protocol.ts";
import { callerSchemaOf, schemaUnderTerms } from "../validation/caller-schema.ts";
import { approvalAhead, policyInForce } from "../writes/policy.ts";

export type Held = {
  grant: Grant;
  /** `finance.getInvoice` */
  reference: string;
  /** `api.finance.getInvoice` */
  name: string;
  summary: string;
  description: string;
} & (
  | { operation: Operation; connection: Connection; function?: undefined }
  | { operation?: undefined; connection?: undefined; function: Version<"function"> }
);

export const spaceOf = ({ kind }: Connection): string => (isBuiltIn(kind) ? kind : NAMESPACES[kind]);

export const namespaceOf = (connection: Connection): string =>
  isBuiltIn(connection.kind) ? connection.kind : `${spaceOf(connection)}.${connection.name}`;

/** Those that are enabled or live. A disabled connection's stay, so that a call learns why it is refused. */
export function heldOf(snapshot: Snapshot, grants: Iterable<Grant>): Held[] {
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
    return [
      {
        grant,
        reference,
        name: `${namespaceOf(connection)}.${operation.name}`,
        summary: summary || route,
        description,
        operation,
        connection,
      },
    ];
  });
}

const heldIn = new WeakMap<Snapshot, Map<string, Held[]>>();

/** The list is shared by all calls of the same holders in one snapshot. */
export function heldByCaller(snapshot: Snapshot, caller: Pick<Caller, "actor" | "stage">): Held[] {
  const holdings = holdingsOf(snapshot, caller);
  const [known, key] = [heldIn.get(snapshot) ?? new Map<string, Held[]>(), holdings.map(({ holder }) => holder).join()];
  const held = known.get(key) ?? heldOf(snapshot, byKey(holdings.flatMap(({ grants }) => grants)).values());
  heldIn.set(snapshot, known.set(key, held));
  return held;
}

/** All that could be held. */
export const everythingIn = (snapshot: Snapshot): Held[] =>
  heldOf(snapshot, [
    ...[...snapshot.enabled.values()].map(({ connectionId, name }) => ({ connectionId, operation: name })),
    ...[...snapshot.functions.keys()].map((name) => ({ connectionId: "functions", operation: name })),
  ]);

export const inputSchemaOfHeld = (held: Held): JsonObject =>
  schemaUnderTerms(
    held.grant,
    held.function ? held.function.body.inputSchema : callerSchemaOf(held.connection, held.operation),
  );

/** For a general request: whether all its writes do. */
export const waitsFor = (snapshot: Snapshot, { connection, operation }: Held, holder: string): boolean =>
  operation !== undefined &&
  approvalAhead(policyInForce(snapshot), connection, operation, [holder]).approval === "person";
