// Puts approved writes in line for sending. A write follows the earlier writes of its connection and of its run, and
// all others go side by side. The order itself is enforced when a write is claimed, so it also holds between nodes.
import { logger } from "../platform/logger.ts";
import { approvedBehind } from "../writes/order.ts";
import { isDelayed } from "../writes/policy.ts";
import type { WriteHead } from "../writes/queries.ts";
import { deliver } from "./deliver.ts";
import type { Gate } from "./gate.ts";

/** The last write in line, for each connection and each run. */
export type Lines = Map<string, Promise<unknown>>;

export const leaveForSweep = (err: unknown) =>
  logger.error({ err }, "Approved writes could not be sent, and are left for the next sweep");

function joinLines(lines: Lines, { connectionId, runId }: WriteHead, send: () => Promise<boolean>): Promise<boolean> {
  const keys = runId ? [connectionId, runId] : [connectionId];
  const sent = Promise.allSettled(keys.map((key) => lines.get(key))).then(send);
  const leave = () => {
    for (const key of keys) if (lines.get(key) === sent) lines.delete(key);
  };
  for (const key of keys) lines.set(key, sent);
  sent.then(leave, leave);
  return sent;
}

/** Resolves when each write has been sent or stopped, or has to wait for one that someone else is sending. */
export async function dispatch(gate: Gate, approved: WriteHead[], lines: Lines = new Map()): Promise<void> {
  const inOrder = approved.toSorted((a, b) => a.seq - b.seq);
  const sending = inOrder.map((write) => joinLines(lines, write, () => deliver(gate, write)));

  async function sendThoseBehind() {
    const results = await Promise.allSettled(sending);
    const hasMoved = results.some((result) => result.status === "fulfilled" && result.value);
    const behind = hasMoved ? (await approvedBehind(gate.store.db, inOrder)).filter((write) => !isDelayed(write)) : [];
    if (behind.length > 0) await dispatch(gate, behind, lines);
  }
  const ended: Promise<unknown> = sendThoseBehind()
    .catch(leaveForSweep)
    .then(() => gate.deliveries.delete(ended));
  gate.deliveries.add(ended);
  await Promise.all(sending);
}

export async function deliveriesEnded({ deliveries }: Gate): Promise<void> {
  while (deliveries.size > 0) await Promise.all(deliveries);
}
