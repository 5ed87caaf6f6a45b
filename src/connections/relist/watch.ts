// Keeps a stream open to one server, and lists the server again whenever it announces a change.

import { setTimeout as sleep } from "node:timers/promises";
import { resolveConnection } from "../../catalog/resolve.ts";
import { SYSTEM } from "../../identity/principal.ts";
import { connectorOf } from "../../kinds/registry.ts";
import { CountersignError } from "../../platform/errors.ts";
import { logger } from "../../platform/logger.ts";
import { openTarget } from "../../upstream/index.ts";
import type { WriteServices } from "../../writes/index.ts";
import { type ConnectionKey, findCallable, listAgain } from "./list-again.ts";

/** However many notices arrive, a node lists a server at most this often. */
const MIN_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 60_000;
/** A stream that lasted this long counts as working, so the backoff is reset. */
const STABLE_MS = 20_000;

/** Logs a bug. A failure of the server itself is not logged, because the connection's health shows it. */
export function logUnexpected(error: unknown): void {
  if (!(error instanceof CountersignError)) logger.error({ err: error }, "Listing an MCP server again failed");
}

/** Listens for change notices, and reconnects with backoff. Resolves soon after the signal aborts. */
export async function watch(services: WriteServices, key: ConnectionKey, signal: AbortSignal): Promise<void> {
  const pause = (ms: number) => sleep(ms, null, { signal }).catch(() => {});
  let stale = false;
  let listing: Promise<void> | undefined;

  async function listWhileStale() {
    while (stale && !signal.aborted) {
      stale = false;
      await listAgain(services, key).catch(logUnexpected);
      await pause(MIN_PAUSE_MS);
    }
    listing = undefined;
  }
  function onChange() {
    stale = true;
    if (!signal.aborted) listing ??= listWhileStale();
  }
  async function listen() {
    const connection = await findCallable(services.store.db, key);
    if (!connection) return;
    const target = await openTarget(services, resolveConnection(connection, { actor: SYSTEM }));
    await connectorOf(connection).changeNotices?.listen(target, signal, onChange);
  }

  for (let wait = MIN_PAUSE_MS; !signal.aborted; wait = Math.min(wait * 2, MAX_PAUSE_MS)) {
    const began = Date.now();
    await listen().catch(logUnexpected);
    if (Date.now() - began > STABLE_MS) wait = MIN_PAUSE_MS;
    await pause(wait);
  }
  await listing;
}
