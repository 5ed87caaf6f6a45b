// Queues approved writes for sending. A write follows the earlier writes of its run, and those of its batch on the same
// connection. All others go in parallel. The order is enforced when a write is claimed (../order.ts), so it holds between nodes.

import { logger } from "../../platform/logger.ts";
import { approvedBehind } from "../order.ts";
import { isDelayed } from "../policy.ts";
import type { WriteServices } from "../services.ts";
import type { WriteHead } from "../store/queries.ts";
import { sendIfNext } from "./send.ts";

/** The last queued send, for each connection and each run. */
export type SendQueues = Map<string, Promise<unknown>>;

export const logDispatchError = (err: unknown) =>
  logger.error({ err }, "Approved writes could not be sent, and are left for the next sweep");

function enqueue(queues: SendQueues, { connectionId, runId }: WriteHead, send: () => Promise<boolean>) {
  const keys = runId ? [connectionId, runId] : [connectionId];
  const sent = Promise.allSettled(keys.map((key) => queues.get(key))).then(send);
  const leave = () => {
    for (const key of keys) if (queues.get(key) === sent) queues.delete(key);
  };
  for (const key of keys) queues.set(key, sent);
  sent.then(leave, leave);
  return sent;
}

/** Resolves when each write has been sent or stopped, or must wait for an earlier write that someone else is sending. */
export async function dispatch(
  services: WriteServices,
  approved: WriteHead[],
  queues: SendQueues = new Map(),
): Promise<void> {
  const inOrder = approved.toSorted((a, b) => a.seq - b.seq);
  // A write that a stopping node leaves `approved` is sent by another node's sweep, or after the next start.
  const send = async (write: WriteHead) => !services.stopping.signal.aborted && sendIfNext(services, write);
  const sends = inOrder.map((write) => enqueue(queues, write, () => send(write)));

  async function sendWritesBehind() {
    const results = await Promise.allSettled(sends);
    if (!results.some((result) => result.status === "fulfilled" && result.value)) return;
    const behind = (await approvedBehind(services.store.db, inOrder)).filter((write) => !isDelayed(write));
    if (behind.length > 0) await dispatch(services, behind, queues);
  }
  const ended: Promise<unknown> = sendWritesBehind()
    .catch(logDispatchError)
    .then(() => services.sending.delete(ended));
  services.sending.add(ended);
  await Promise.all(sends);
}

/** Resolves when this node has no send in progress. */
export async function sendsEnded({ sending }: Pick<WriteServices, "sending">): Promise<void> {
  while (sending.size > 0) await Promise.all(sending);
}
