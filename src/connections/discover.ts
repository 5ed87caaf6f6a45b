import { setTimeout } from "node:timers/promises";
import { type Connection, getConnection, updateConnection } from "../catalog/connections.ts";
import { changedSinceSeen } from "../catalog/fingerprint.ts";
import { countChanges, type ListingChanges, MERGED_AT_ONCE, mergeListing } from "../catalog/listing.ts";
import { lapseTests, markAllTested } from "../catalog/operations.ts";
import { whileLocked } from "../identity/organizations.ts";
import { actorOf, type Principal } from "../identity/principal.ts";
import type { DescriptionSource } from "../kinds/definition.ts";
import { connectorOf, connectors } from "../kinds/registry.ts";
import type { Db } from "../platform/store/store.ts";
import { asFailure, fetchListing } from "../upstream/index.ts";
import { changeConfig, type WriteServices } from "../writes/index.ts";
import { checkAccountIfDue } from "./account.ts";
import { viewConnection } from "./view.ts";

/**
 * Adds every pinned operation that differs from what was proved. A background listing may have stored the change a
 * moment earlier, and Discover must still report it.
 */
async function withUnreviewed(db: Db, connectionId: string, changes: ListingChanges): Promise<ListingChanges> {
  const tools = await db
    .selectFrom("operations")
    .select(["name", "state", "listed", "revised"])
    .where("connectionId", "=", connectionId)
    .where("state", "in", ["enabled", "suspended"])
    .execute();
  const including = (found: string[], test: (tool: (typeof tools)[number]) => boolean) => [
    ...new Set([...found, ...tools.filter(test).map(({ name }) => name)]),
  ];
  return {
    added: changes.added,
    changed: including(changes.changed, ({ listed, revised }) => listed && revised !== null),
    removed: including(changes.removed, ({ listed }) => !listed),
    suspended: including(changes.suspended, ({ state }) => state === "suspended"),
  };
}

/** Asks the system what it offers, stores the candidates, and reports what was added, changed and removed. */
export async function runDiscover(
  services: WriteServices,
  principal: Principal,
  orgId: string,
  name: string,
  source: DescriptionSource = {},
  { proves = true } = {},
) {
  const actor = actorOf(principal);
  const connection = await getConnection(services.store.db, orgId, name);
  const listing = await fetchListing(services, actor, connection, source);
  const { title, url, basePath, account, candidates, warnings } = listing;
  const { labelsAreHints: pinned, provesByAccount } = connectorOf(connection);

  async function requireSameLogin(tx: Db) {
    const { live } = await getConnection(tx, orgId, name);
    if (live.id !== connection.live.id || live.login.version !== connection.live.login.version)
      throw changedSinceSeen(name);
  }

  // A long listing is saved in several transactions, so that other calls are answered in between. That is safe unless
  // operations are pinned: no callable operation changes, and the next Discover finishes an interrupted merge.
  const saved =
    !pinned &&
    candidates.length > MERGED_AT_ONCE &&
    (await mergeListing(connection, listing, {
      onProgress: source.onProgress,
      async step(work) {
        await setTimeout();
        return whileLocked(services.store, orgId, { raiseRevision: false }, async (tx) => {
          await requireSameLogin(tx);
          return work(tx);
        });
      },
    }));

  return changeConfig(services, actor, orgId, async (tx, log) => {
    await requireSameLogin(tx);
    const changes = saved || (await mergeListing(connection, listing, { step: (work) => work(tx) }));
    await updateConnection(tx, connection.id, { discovery: { title, url, basePath, account, at: Date.now() } });
    if (proves && provesByAccount) await markAllTested(tx, connection.id);
    await log("connection.discover", name, { url, ...countChanges(changes) });
    const unsupported = candidates.filter((candidate) => candidate.unsupported).length;
    const reported = pinned ? await withUnreviewed(tx, connection.id, changes) : changes;
    return { title, url, account, found: candidates.length, unsupported, ...reported, warnings };
  });
}

/** Drops what was learned through the previous Live login: tested status, the account, and a description's old URL. */
export async function forgetOldLogin(tx: Db, { id, discovery }: Connection, { isSameAddress = true } = {}) {
  await lapseTests(tx, id);
  const url = (isSameAddress && discovery?.url) || null;
  await updateConnection(tx, id, { discovery: discovery && { ...discovery, url, account: undefined } });
}

/**
 * Finds out which account a new login reaches, and returns the connection's view. A failure is not thrown. An account
 * check that cannot run stays due, and runs before the next call. A built-in whose account call fails shows no account.
 */
export async function checkNewLogin(services: WriteServices, principal: Principal, orgId: string, name: string) {
  await checkAccountIfDue(services, orgId, name);
  const { kind, discovery, disabled, live } = await getConnection(services.store.db, orgId, name);
  const isCallable = !disabled && live.credential && live.login.health !== "needs_sign_in";
  // Only a connection's first account call counts as a proof.
  if (connectors[kind].provesByAccount && !discovery?.account && isCallable)
    await runDiscover(services, principal, orgId, name, {}, { proves: !discovery }).catch(asFailure);
  return viewConnection(services.store.db, orgId, name);
}
