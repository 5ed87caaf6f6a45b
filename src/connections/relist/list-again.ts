// Lists a connection's pinned operations again, in the background. Several nodes may do so at once. If nothing has
// changed, nothing is logged and the organization's revision stays the same.

import { whyAccountIsUnconfirmed } from "../../access/index.ts";
import { type Connection, listConnections, updateConnection } from "../../catalog/connections.ts";
import { grantKey } from "../../catalog/grants.ts";
import { countChanges, mergeListing } from "../../catalog/listing.ts";
import { resolveConnection } from "../../catalog/resolve.ts";
import { whyDisabled } from "../../catalog/status.ts";
import { lockOrganization } from "../../identity/organizations.ts";
import { SYSTEM } from "../../identity/principal.ts";
import { changeLogger } from "../../log/changes.ts";
import type { Db } from "../../platform/store/store.ts";
import { fetchListingUnlogged } from "../../upstream/index.ts";
import { recheckWaitingWrites, underLock, type WriteServices } from "../../writes/index.ts";

export type ConnectionKey = Pick<Connection, "id" | "orgId">;

/** Loads the connection, unless it is archived, disabled or stopped by its account check. */
export async function findCallable(db: Db, { id, orgId }: ConnectionKey): Promise<Connection | undefined> {
  const connection = (await listConnections(db, orgId)).find((found) => found.id === id);
  return connection && !whyDisabled(connection) && !whyAccountIsUnconfirmed(connection) ? connection : undefined;
}

export async function listAgain(services: WriteServices, key: ConnectionKey): Promise<void> {
  const { orgId } = key;
  const before = await findCallable(services.store.db, key);
  if (!before) return;
  const at = Date.now();
  const listing = await fetchListingUnlogged(services, resolveConnection(before, { actor: SYSTEM }), {});

  const overtaken = await underLock(services, orgId, async (locked) => {
    const { tx } = locked;
    const now = await findCallable(tx, key);
    if (!now || now.live.login.version !== before.live.login.version) return false;
    if (now.discovery?.at !== before.discovery?.at) return true;

    const changes = await mergeListing(now, listing, { step: (work) => work(tx) });
    const { title, url, basePath } = listing;
    await updateConnection(tx, now.id, { discovery: { title, url, basePath, at } });
    if (Object.values(changes).flat().length === 0) return false;

    const revision = await lockOrganization(tx, orgId, { raiseRevision: true });
    const snapshot = await services.snapshots.within(tx, orgId, revision);
    const reworded = changes.changed.filter((operation) =>
      snapshot.enabled.has(grantKey({ connectionId: now.id, operation })),
    ).length;
    await changeLogger(tx, orgId, SYSTEM)("connection.discover", now.name, { ...countChanges(changes), reworded });
    await recheckWaitingWrites({ ...locked, snapshot });
    return false;
  });
  // Another listing was stored meanwhile, and there is no telling which of the two is newer. A third settles it.
  if (overtaken) await listAgain(services, key);
}
