// A cached copy of an organization's configuration. Revocation is immediate on every node, because each call reads the
// organization's revision, and a snapshot of an older revision is never used.

import { isDeepStrictEqual } from "node:util";
import { type AccessEnds, readAccessEnds } from "../identity/access-ends.ts";
import { listMembers } from "../identity/members.ts";
import { getOrganization, readRevision } from "../identity/organizations.ts";
import type { Role } from "../identity/roles.ts";
import type { Db } from "../platform/store/store.ts";
import { archivedConnections, type Connection, listConnections } from "./connections.ts";
import { type Grant, grantKey } from "./grants.ts";
import { type Operation, operationsChangedSince, operationsInUse } from "./operations.ts";
import { currentPolicy, type Policy } from "./policy.ts";
import { findTiedProvider, withProviderMarks } from "./providers.ts";
import { liveVersions } from "./resources.ts";
import { isOfKind, type ResourceKind, type Version } from "./versions.ts";

/** An organization's configuration at one revision: everything that the gate needs to authorize a call. */
export interface Snapshot {
  orgId: string;
  name: string;
  agentsMd: string;
  revision: number;
  policy: Policy | null;
  secondPerson: boolean;
  freshSignIn: boolean;
  /** True after a restore. While it is set, tokens are refused and the policy approves nothing. */
  paused: boolean;
  roles: Map<string, Role>;
  accessEnds: AccessEnds;
  connectionsByName: Map<string, Connection>;
  connectionsById: Map<string, Connection>;
  /** The enabled operations, by grant key. */
  enabled: Map<string, Operation>;
  withdrawn: Map<string, Operation["state"]>;
  /** The names that archived connections had, by id. */
  archived: Map<string, string>;
  /** Live versions, by name. */
  agents: Map<string, Version<"agent">>;
  functions: Map<string, Version<"function">>;
  scripts: Map<string, Version<"script">>;
}

export interface Snapshots {
  /** Returns the current snapshot. `revision`, if given, must have been read after the whole request had arrived. */
  current(orgId: string, revision?: number): Promise<Snapshot>;
  /**
   * Returns the snapshot inside a transaction that holds the organization's lock. The transaction may roll back, so the
   * result is not cached.
   */
  within(tx: Db, orgId: string, revision: number): Promise<Snapshot>;
}

export const allLive = ({ agents, functions, scripts }: Snapshot): Version[] => [
  ...agents.values(),
  ...functions.values(),
  ...scripts.values(),
];

async function loadOperations(db: Db, orgId: string, connections: Map<string, Connection>, previous?: Snapshot) {
  // Archiving and Discover delete operations, and a tie to a provider changes their class and money mark. None of these
  // marks an operation as changed, so after any of them all the operations of that connection are read again.
  const staleIds = [...(previous?.connectionsById.values() ?? [])].flatMap((before) => {
    const now = connections.get(before.id);
    const isSame =
      now && now.discovery?.at === before.discovery?.at && findTiedProvider(now) === findTiedProvider(before);
    return isSame ? [] : before.id;
  });
  const [enabled, withdrawn] = [new Map(previous?.enabled), new Map(previous?.withdrawn)];
  for (const known of staleIds.length > 0 ? [enabled, withdrawn] : [])
    for (const key of known.keys()) if (staleIds.some((id) => key.startsWith(`${id}.`))) known.delete(key);
  const changed = await operationsChangedSince(db, orgId, previous?.revision);
  for (const operation of changed.concat(await operationsInUse(db, staleIds))) {
    const { id, connectionId, name, state, version } = operation;
    const key = grantKey({ connectionId, operation: name });
    const earlier = previous?.enabled.get(key);
    // Validators are cached by definition object, so reusing an unchanged definition avoids compiling it again.
    // Within one version, Discover can change only the response headers.
    // Discover can add to a definition without raising its version.
    if (
      earlier?.id === id &&
      earlier.version === version &&
      isDeepStrictEqual(earlier.definition, operation.definition)
    )
      operation.definition = earlier.definition;
    if (state === "enabled") enabled.set(key, withProviderMarks(connections.get(connectionId), operation));
    else enabled.delete(key);
    if (state === "enabled" || state === "candidate") withdrawn.delete(key);
    else withdrawn.set(key, state);
  }
  return { enabled, withdrawn };
}

async function load(db: Db, orgId: string, last: Snapshot | undefined): Promise<Snapshot> {
  const { name, agentsMd, revision, paused, secondPerson, freshSignIn } = await getOrganization(db, orgId);
  // If the store's revision went backwards, as after a failover, the lost changes cannot be listed, so nothing is
  // reused.
  const previous = last && last.revision <= revision ? last : undefined;
  const connections = await listConnections(db, orgId);
  const connectionsById = new Map(connections.map((connection) => [connection.id, connection]));
  const operations = await loadOperations(db, orgId, connectionsById, previous);
  const known = previous ? allLive(previous) : [];
  const live = await liveVersions(db, orgId, new Map(known.map((version) => [version.resourceId, version])));
  const ofKind = <Kind extends ResourceKind>(kind: Kind) =>
    new Map(live.filter((version) => isOfKind(version, kind)).map((version) => [version.name, version]));
  const functions = ofKind("function");
  const hasSameFunctions =
    previous?.functions.size === functions.size &&
    functions.values().every((each) => previous.functions.get(each.name) === each);
  const snapshot = {
    orgId,
    name,
    agentsMd,
    revision,
    paused,
    roles: new Map((await listMembers(db, orgId)).map(({ userId, role }) => [userId, role])),
    accessEnds: await readAccessEnds(db, orgId),
    connectionsByName: new Map(connections.map((connection) => [connection.name, connection])),
    connectionsById,
    policy: await currentPolicy(db, orgId),
    secondPerson,
    freshSignIn,
    ...operations,
    archived: await archivedConnections(db, orgId),
    agents: ofKind("agent"),
    // The traces of fields are cached by this map, so keeping it saves tracing every function again.
    functions: hasSameFunctions ? previous.functions : functions,
    scripts: ofKind("script"),
  };
  // A change committed between the reads above could leave a mix of two revisions, so load again in that case.
  return (await readRevision(db, orgId)) === revision ? snapshot : load(db, orgId, previous);
}

export function createSnapshots(db: Db): Snapshots {
  const cache = new Map<string, Snapshot>();
  const loading = new Map<string, Promise<Snapshot>>();

  async function rebuild(orgId: string): Promise<Snapshot> {
    try {
      const snapshot = await load(db, orgId, cache.get(orgId));
      cache.set(orgId, snapshot);
      return snapshot;
    } finally {
      loading.delete(orgId);
    }
  }

  async function current(orgId: string, justRead?: number): Promise<Snapshot> {
    const revision = justRead ?? (await readRevision(db, orgId));
    const snapshot = cache.get(orgId);
    if (snapshot?.revision === revision) return snapshot;
    const shared = loading.get(orgId) ?? rebuild(orgId);
    loading.set(orgId, shared);
    const rebuilt = await shared;
    // A rebuild that another call started may have read the store before this call's revision was committed.
    return rebuilt.revision >= revision ? rebuilt : current(orgId);
  }

  return {
    current,
    async within(tx, orgId, revision) {
      const snapshot = cache.get(orgId);
      return snapshot?.revision === revision ? snapshot : load(tx, orgId, snapshot);
    },
  };
}

/** Returns a grant's name as people write it: `finance.getInvoice` or `functions.compareInvoice`. */
export const referenceOf = (snapshot: Snapshot, { connectionId, operation }: Grant): string =>
  `${snapshot.connectionsById.get(connectionId)?.name ?? snapshot.archived.get(connectionId) ?? connectionId}.${operation}`;

/** Returns the live versions of one kind of resource, by name. */
export const liveByName = (snapshot: Snapshot, kind: ResourceKind): ReadonlyMap<string, Version> =>
  snapshot[`${kind}s`];

/** Returns the snapshot as it would be if this version were live. */
export const withLive = (snapshot: Snapshot, version: Version): Snapshot => ({
  ...snapshot,
  ...(isOfKind(version, "agent") && { agents: new Map(snapshot.agents).set(version.name, version) }),
  ...(isOfKind(version, "function") && { functions: new Map(snapshot.functions).set(version.name, version) }),
  ...(isOfKind(version, "script") && { scripts: new Map(snapshot.scripts).set(version.name, version) }),
});
