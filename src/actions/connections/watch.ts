// Holds a stream open to one MCP server, and lists it again when it says that its tools have changed.

import { setTimeout as sleep } from "node:timers/promises";
import { resolveConnection } from "../../catalog/resolve.ts";
import { SYSTEM } from "../../identity/principal.ts";
import { listenForChanges } from "../../kinds/mcp/notices.ts";
import { CountersignError } from "../../platform/errors.ts";
import { logger } from "../../platform/logger.ts";
import { openTarget } from "../../upstream/target.ts";
import type { Services } from "../services.ts";
import { callable, listAgain, type Pinned } from "./list-again.ts";

/** However many notices come, a node lists a server at most this often. */
const LEAST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
/** A stream that lasted this long was no failure, so the next is opened soon. */
const SOUND_MS = 20_000;

/** A server's own faults show in the connection's health. */
export function reportUnforeseen(error: unknown): void {
  if (!(error instanceof CountersignError)) logger.error({ err: error }, "Listing an MCP server again failed");
}

/** Ends soon after the signal. */
export async function watch(services: Services, pinned: Pinned, signal: AbortSignal): Promise<void> {
  const pause = (ms: number) => sleep(ms, null, { signal }).catch(() => {});
  let stale = false;
  let listing: Promise<void> | undefined;

  async function listWhileStale() {
    while (stale && !signal.aborted) {
      stale = false;
      await listAgain(services, pinned).catch(reportUnforeseen);
      await pause(LEAST_PAUSE_MS);
    }
    listing = undefined;
  }
  function onChange() {
    stale = true;
    if (!signal.aborted) listing ??= listWhileStale();
  }
  async function listen() {
    const connection = await callable(services.store.db, pinned);
    if (!connection) return;
    const target = await openTarget(services, resolveConnection(connection, { actor: SYSTEM }));
    await listenForChanges(target, signal, onChange);
  }

  for (let wait = LEAST_PAUSE_MS; !signal.aborted; wait = Math.min(wait * 2, LONGEST_PAUSE_MS)) {
    const began = Date.now();
    await listen().catch(reportUnforeseen);
    if (Date.now() - began > SOUND_MS) wait = LEAST_PAUSE_MS;
    await pause(wait);
  }
  await listing;
}
