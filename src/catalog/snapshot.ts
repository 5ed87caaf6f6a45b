// Revocation is immediate on every node: each call reads its organization's revision, and a snapshot of any other
// revision is never used.
import { listMembers } from "../identity/members.ts";
import { getOrganization, revisionOf } from "../identity/organizations.ts";
import type { Role } from "../identity/roles.ts";
import type { Db } from "../platform/store/store.ts";
import { type Grant, grantKey, liveVersions } from "./agents.ts";
import { type Connection, listConnections } from "./connections.ts";
import { enabledOperations, type Operation } from "./operations.ts";

/** An agent's live version. */
export interface Holder {
  version: number;
  instructions: string;
  grants: Map<string, Grant>;
}

/** All that the gate's questions are asked of. */
export interface Snapshot {
  orgId: string;
  name: string;
  agentsMd: string;
  revision: number;
  roles: Map<string, Role>;
  connectionsByName: Map<string, Connection>;
  connectionsById: Map<string, Connection>;
  /** By grant key. */
  enabled: Map<string, Operation>;
  holders: Map<string, Holder>;
}

export interface Snapshots {
  /** `revision`, if given, must have been read after the request had wholly arrived. */
  current(orgId: string, revision?: number): Promise<Snapshot>;
  /** For a transaction that holds the organization's lock. What it reads may yet be rolled back, so it is not kept. */
  within(tx: Db, orgId: string, revision: number): Promise<Snapshot>;
}

async function load(db: Db, orgId: string, previous: Snapshot | undefined): Promise<Snapshot> {
  const { name, agentsMd, revision } = await getOrganization(db, orgId);
  const connections = await listConnections(db, orgId);
  const enabled = new Map<string, Operation>();
  for (const operation of await enabledOperations(db, orgId)) {
    const key = grantKey({ connectionId: operation.connectionId, operation: operation.name });
    const earlier = previous?.enabled.get(key);
    // Validators are cached by definition, so keeping an unchanged one saves compiling it again.
    if (earlier?.id === operation.id && earlier.version === operation.version)
      operation.definition = earlier.definition;
    enabled.set(key, operation);
  }
  const holders = (await liveVersions(db, orgId)).map(({ name: holder, grants, ...live }): [string, Holder] => [
    holder,
    { ...live, grants: new Map(grants.map((grant) => [grantKey(grant), grant])) },
  ]);
  const snapshot = {
    orgId,
    name,
    agentsMd,
    revision,
    roles: new Map((await listMembers(db, orgId)).map(({ userId, role }) => [userId, role])),
    connectionsByName: new Map(connections.map((connection) => [connection.name, connection])),
    connectionsById: new Map(connections.map((connection) => [connection.id, connection])),
    enabled,
    holders: new Map(holders),
  };
  // A change that landed between the reads above could leave a mixture that never was the configuration.
  return (await revisionOf(db, orgId)) === revision ? snapshot : load(db, orgId, previous);
}

export function createSnapshots(db: Db): Snapshots {
  const kept = new Map<string, Snapshot>();
  const loading = new Map<string, Promise<Snapshot>>();

  async function rebuild(orgId: string): Promise<Snapshot> {
    try {
      const snapshot = await load(db, orgId, kept.get(orgId));
      kept.set(orgId, snapshot);
      return snapshot;
    } finally {
      loading.delete(orgId);
    }
  }

  async function current(orgId: string, justRead?: number): Promise<Snapshot> {
    const revision = justRead ?? (await revisionOf(db, orgId));
    const snapshot = kept.get(orgId);
    if (snapshot?.revision === revision) return snapshot;
    const shared = loading.get(orgId) ?? rebuild(orgId);
    loading.set(orgId, shared);
    const rebuilt = await shared;
    // A rebuild that another call began may have read before our revision was committed.
    return rebuilt.revision >= revision ? rebuilt : current(orgId);
  }

  return {
    current,
    async within(tx, orgId, revision) {
      const snapshot = kept.get(orgId);
      return snapshot?.revision === revision ? snapshot : load(tx, orgId, snapshot);
    },
  };
}

/** A grant as people write it: `finance.getInvoice`. */
export const referenceOf = (snapshot: Snapshot, { connectionId, operation }: Grant): string =>
  `${snapshot.connectionsById.get(connectionId)?.name}.${operation}`;

export const holdersOf = (snapshot: Snapshot, grant: Grant): string[] =>
  [...snapshot.holders].filter(([, { grants }]) => grants.has(grantKey(grant))).map(([name]) => name);
