// Answers the listing calls that code can make, such as `organizations.list()` and `api.listSources()`. The lists cover
// all of the caller's organizations, although a run can call operations only in its own.

import { z } from "zod";
import { holderOf, tokenEndedError } from "../access/index.ts";
import type { Connection } from "../catalog/connections.ts";
import type { Snapshot, Snapshots } from "../catalog/snapshot.ts";
import { connectionStatus } from "../catalog/status.ts";
import { hasActiveToken } from "../identity/actors.ts";
import { getStanding, listStandings, type Standing } from "../identity/organizations.ts";
import { pauseRefusal } from "../identity/pause.ts";
import { actorOf, type Principal } from "../identity/principal.ts";
import { may } from "../identity/roles.ts";
import { NAMESPACES } from "../kinds/registry.ts";
import { CountersignError } from "../platform/errors.ts";
import { id, parseInput } from "../platform/input.ts";
import type { JsonObject } from "../platform/json.ts";
import { approverByClass, policyInForce } from "../writes/index.ts";
import { heldByCaller, listAllCallable, namespaceOf, rootNamespaceOf, waitsForPerson } from "./holdings.ts";
import type { RunServices } from "./services.ts";

/** The names in code of all the listing calls. */
export const DIRECTORY_NAMES = [
  "organizations.list",
  "organizations.listConnections",
  ...NAMESPACES.flatMap(({ name, listVerb = [] }) =>
    ["listSources", "listOperations", listVerb].flat().map((verb) => `${name}.${verb}`),
  ),
];

type DirectoryServices = Pick<RunServices, "store" | "snapshots" | "publicUrl">;

interface Source {
  snapshot: Snapshot;
  connection: Connection;
}

/** Whether the principal may call operations in an organization where it has this standing. */
export const mayCallIn = (principal: Principal, { role }: Standing): boolean =>
  principal.kind === "agent" || may(role, "call");

/**
 * Lists the connections that the principal may see. A Writer or Admin sees all of an organization's connections, and an
 * agent sees those on which it holds an operation.
 */
async function listSources(snapshots: Snapshots, principal: Principal, standings: Standing[]): Promise<Source[]> {
  const visible = standings
    .filter((standing) => mayCallIn(principal, standing) && !pauseRefusal(principal, standing))
    .map(({ id }) => snapshots.current(id));
  return (await Promise.all(visible)).flatMap((snapshot) => {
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
  confirmation: approverByClass(policyInForce(snapshot), connection, holder),
  pageUrl: `${publicUrl}/orgs/${snapshot.name}/connections/${connection.name}`,
});

function listOperations({ snapshot, connection }: Source, principal: Principal) {
  const held = heldByCaller(snapshot, { actor: actorOf(principal) });
  const offered = new Set(held.map(({ reference }) => reference));
  return (principal.kind === "agent" ? held : listAllCallable(snapshot)).flatMap((each) => {
    const { operation, reference, name, summary } = each;
    if (operation?.connectionId !== connection.id) return [];
    const waits = waitsForPerson(snapshot, each, holderOf(actorOf(principal)));
    const details = { summary, class: operation.class, money: operation.money, waits };
    return { name: operation.name, call: name, ...details, offered: offered.has(reference) };
  });
}

const filterSchema = z.strictObject({ organizationId: id.optional(), sourceId: id.optional() });

/**
 * Answers one of `DIRECTORY_NAMES`. A connection given by name is looked up in the run's organization, unless the input
 * names another.
 */
export async function answerDirectoryCall(
  { services, principal }: { services: DirectoryServices; principal: Principal | undefined },
  runOrgId: string | undefined,
  name: string,
  input: JsonObject,
): Promise<unknown[]> {
  if (!principal) return [];
  if (!(await hasActiveToken(services.store.db, actorOf(principal)))) throw tokenEndedError();
  const [namespace, verb] = name.split(".");
  const { organizationId, sourceId } = parseInput(filterSchema, input);
  const { db } = services.store;
  const standings = organizationId
    ? [await getStanding(db, principal, organizationId)]
    : await listStandings(db, principal);
  if (verb === "list") return standings.map((standing) => ({ ...standing, organizationId: standing.id }));

  const sources = (await listSources(services.snapshots, principal, standings)).filter(
    ({ connection }) => namespace === "organizations" || rootNamespaceOf(connection) === namespace,
  );
  if (verb === "listSources" || verb === "listConnections")
    return sources.map((source) => sourceView(services.publicUrl, holderOf(actorOf(principal)), source));
  const inOrg = sources.filter(({ snapshot }) => organizationId || snapshot.orgId === (runOrgId ?? snapshot.orgId));
  const named = inOrg.filter(({ connection }) => connection.name === (sourceId ?? connection.name));
  const source =
    sources.find(({ connection }) => connection.id === sourceId) ?? (named.length === 1 ? named[0] : undefined);
  if (!source)
    throw new CountersignError("not_found", `Give one connection's sourceId. ${namespace}.listSources() lists them.`);
  return listOperations(source, principal);
}
