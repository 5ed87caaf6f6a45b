// What code can ask about its caller's organizations. These lists span them all; calls stay within the run's own.

import { z } from "zod";
import { holderOf } from "../access/caller.ts";
import { tokenEndedError } from "../access/offered.ts";
import type { Connection } from "../catalog/connections.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { connectionStatus } from "../catalog/status.ts";
import { hasActiveToken } from "../identity/actors.ts";
import { getStanding, listStandings, type Standing } from "../identity/organizations.ts";
import { pauseRefusal } from "../identity/pause.ts";
import { actorOf, type Principal } from "../identity/principal.ts";
import { may } from "../identity/roles.ts";
import { CountersignError } from "../platform/errors.ts";
import { id, parseInput } from "../platform/input.ts";
import type { JsonObject } from "../platform/json.ts";
import { ALL_NAMESPACES } from "../sandbox/protocol.ts";
import { confirmationOf, policyInForce } from "../writes/policy.ts";
import { everythingIn, heldByCaller, namespaceOf, spaceOf, waitsFor } from "./holdings.ts";
import type { RunServices } from "./services.ts";

export const DIRECTORY_NAMES = [
  "organizations.list",
  "organizations.listConnections",
  "mcp.listTools",
  ...ALL_NAMESPACES.flatMap((space) => [`${space}.listSources`, `${space}.listOperations`]),
];

interface Source {
  snapshot: Snapshot;
  connection: Connection;
}

export const mayCallIn = (principal: Principal, { role }: Standing): boolean =>
  principal.kind === "agent" || may(role, "call");

/** A member sees an organization's connections as a Writer or Admin, and an agent those on which it holds something. */
async function sourcesIn(services: RunServices, principal: Principal, standings: Standing[]): Promise<Source[]> {
  const snapshots = standings
    .filter((standing) => mayCallIn(principal, standing) && !pauseRefusal(principal, standing))
    .map(({ id }) => services.snapshots.current(id));
  return (await Promise.all(snapshots)).flatMap((snapshot) => {
    const held = new Set(heldByCaller(snapshot, { actor: actorOf(principal) }).map(({ connection }) => connection));
    return [...snapshot.connectionsById.values()]
      .filter((connection) => principal.kind !== "agent" || held.has(connection))
      .map((connection) => ({ snapshot, connection }));
  });
}

const sourceView = (publicUrl: string, holder: string, { snapshot, connection }: Source) => ({
  sourceId: connection.id,
  name: connection.name,
  kind: connection.kind,
  namespace: namespaceOf(connection),
  organizationId: snapshot.orgId,
  organization: snapshot.name,
  health: connection.live.login.health,
  ...connectionStatus(connection),
  account: connection.discovery?.account,
  disabled: connection.disabled,
  accessLevel: connection.accessLevel,
  confirmation: confirmationOf(policyInForce(snapshot), connection, holder),
  pageUrl: `${publicUrl}/orgs/${snapshot.name}/connections/${connection.name}`,
});

function operationsOf({ snapshot, connection }: Source, principal: Principal) {
  const held = heldByCaller(snapshot, { actor: actorOf(principal) });
  const offered = new Set(held.map(({ reference }) => reference));
  return (principal.kind === "agent" ? held : everythingIn(snapshot)).flatMap((each) => {
    const { operation, reference, name, summary } = each;
    if (operation?.connectionId !== connection.id) return [];
    const waits = waitsFor(snapshot, each, holderOf(actorOf(principal)));
    const { class: operationClass, money } = operation;
    return {
      name: operation.name,
      call: name,
      summary,
      class: operationClass,
      money,
      waits,
      offered: offered.has(reference),
    };
  });
}

const filterSchema = z.strictObject({ organizationId: id.optional(), sourceId: id.optional() });

export async function askDirectory(
  { services, principal }: { services: RunServices; principal: Principal | undefined },
  runOrgId: string | undefined,
  name: string,
  input: JsonObject,
): Promise<unknown[]> {
  if (!principal) return [];
  if (!(await hasActiveToken(services.store.db, actorOf(principal)))) throw tokenEndedError();
  const [space, verb] = name.split(".");
  const { organizationId, sourceId } = parseInput(filterSchema, input);
  const { db } = services.store;
  const standings = organizationId
    ? [await getStanding(db, principal, organizationId)]
    : await listStandings(db, principal);
  if (verb === "list") return standings.map((standing) => ({ ...standing, organizationId: standing.id }));

  const sources = (await sourcesIn(services, principal, standings)).filter(
    ({ connection }) => space === "organizations" || spaceOf(connection) === space,
  );
  if (verb === "listSources" || verb === "listConnections")
    return sources.map((source) => sourceView(services.publicUrl, holderOf(actorOf(principal)), source));
  const near = sources.filter(({ snapshot }) => organizationId || snapshot.orgId === (runOrgId ?? snapshot.orgId));
  const named = near.filter(({ connection }) => connection.name === (sourceId ?? connection.name));
  const source =
    sources.find(({ connection }) => connection.id === sourceId) ?? (named.length === 1 ? named[0] : undefined);
  if (!source)
    throw new CountersignError("not_found", `Give the sourceId of one connection. ${space}.listSources() lists them.`);
  return operationsOf(source, principal);
}
