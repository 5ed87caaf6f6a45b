// Sends approved writes. A write follows the earlier writes of its run, and those of its batch on the same connection. All
// others go in parallel. The queue is the store itself: whoever ends a write goes on to those directly behind it. The order
// is enforced when a write is claimed (../order.ts), so it does no harm if two nodes try the same write.

import { logger } from "../../platform/logger.ts";
import { directlyBehind, firstInLine } from "../order.ts";
import type { WriteServices } from "../services.ts";
import type { WriteHead } from "../store/queries.ts";
import { sendIfNext } from "./send.ts";

export const logDispatchError = (err: unknown): void =>
  logger.error({ err }, "Approved writes could not be sent, and are left for the next sweep");

/**
 * Resolves when each write has been sent or stopped, or must wait for an earlier write that someone else is sending.
 * `approved` is in the order of the calls. A write that a stopping node leaves `approved` is sent by another node's sweep,
 * or after the next start.
 */
export async function dispatch(services: WriteServices, approved: WriteHead[], send = sendIfNext): Promise<void> {
  const awaited = new Set(approved.map(({ id }) => id));

  async function sendAndGoOn(write: WriteHead): Promise<void> {
    const attempt = await send(services, write);
    if (attempt === "not_next") return;
    const behind = await directlyBehind(services.store.db, write, attempt === "sent").catch(logDispatchError);
    await Promise.all((behind ?? []).map(start));
  }

  function start(write: WriteHead): Promise<void> | undefined {
    const sending = sendAndGoOn(write);
    const isAwaited = awaited.has(write.id);
    void services.sending.track(sending.catch((error) => isAwaited || logDispatchError(error)));
    return isAwaited ? sending : undefined;
  }

  await Promise.all(firstInLine(approved).map(start));
}
