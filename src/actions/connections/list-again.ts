// Lists an MCP server that nobody asked about. It is safe on several nodes at once, and when nothing has changed it
// neither writes to the log nor raises the revision.

import { whyAccountIsUnconfirmed } from "../../access/enabled.ts";
import { type Connection, listConnections, updateConnection } from "../../catalog/connections.ts";
import { grantKey } from "../../catalog/grants.ts";
import { mergeListing } from "../../catalog/listing.ts";
import { resolveConnection } from "../../catalog/resolve.ts";
import { whyDisabled } from "../../catalog/status.ts";
import { lockOrganization } from "../../identity/organizations.ts";
import { SYSTEM } from "../../identity/principal.ts";
import { changeLogger } from "../../log/changes.ts";
import type { Db } from "../../platform/store/store.ts";
import { fetchListingUnlogged } from "../../upstream/discover.ts";
import { recheckWaitingWrites } from "../../writes/recheck.ts";
import { underLock } from "../../writes/services.ts";
import type { Services } from "../services.ts";

export type Pinned = Pick<Connection, "id" | "orgId">;

/** The connection as it is now, unless it may not be called. */
export async function callable(db: Db, { id, orgId }: Pinned): Promise<Connection | undefined> {
  const connection = (await listConnections(db, orgId)).find((found) => found.id === id);
  return connection && !whyDisabled(connection) && !whyAccountIsUnconfirmed(connection) ? connection : undefined;
}

export async function listAgain(services: Services, pinned: Pinned): Promise<void> {
  const { orgId } = pinned;
  const before = await callable(services.store.db, pinned);
  if (!before) return;
  const at = Date.now();
  const listing = await fetchListingUnlogged(services, resolveConnection(before, { actor: SYSTEM }), {});

  const overtaken = await underLock(services, orgId, async (locked) => {
    const { tx } = locked;
    const now = await callable(tx, pinned);
    if (!now || now.live.login.version !== before.live.login.version) return false;
    if (now.discovery?.at !== before.discovery?.at) return true;

    const { added, changed, removed, suspended } = await mergeListing(now.id, listing, {
      pinned: true,
      step: (work) => work(tx),
    });
    const { title, url, basePath } = listing;
    await updateConnection(tx, now.id, { discovery: { title, url, basePath, at } });
    if (added.length + changed.length + removed.length + suspended.length === 0) return false;

    const revision = await lockOrganization(tx, orgId, { raiseRevision: true });
    const snapshot = await services.snapshots.within(tx, orgId, revision);
    const reworded = changed.filter((operation) =>
      snapshot.enabled.has(grantKey({ connectionId: now.id, operation })),
    ).length;
    const detail = { added: added.length, changed: changed.length, removed: removed.length, suspended, reworded };
    await changeLogger(tx, orgId, SYSTEM)("connection.discover", now.name, detail);
    await recheckWaitingWrites({ ...locked, snapshot });
    return false;
  });
  // Another listing was stored meanwhile, and nothing tells which of the two the server gave last.
  if (overtaken) await listAgain(services, pinned);
}
