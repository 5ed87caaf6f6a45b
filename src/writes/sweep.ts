// Acts on writes whose deadline has passed. A pending write expires. An approved write that no node is sending is sent.
// A write that is still `sending` becomes unknown, and is never sent again. An ended write loses its stored response.

import type { Job } from "../platform/jobs/jobs.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { createPause } from "../platform/pause.ts";
import { createKeyedSemaphore } from "../platform/semaphore.ts";
import { firstInLine, hasLineMovedSince } from "./order.ts";
import { bookSweep, SWEEP_JOB } from "./records.ts";
import { dispatch, logDispatchError } from "./send/dispatch.ts";
import { RECONCILE_JOB } from "./send/reconcile.ts";
import { sendIfNext } from "./send/send.ts";
import type { Locked, WriteServices } from "./services.ts";
import { inSharedCommit } from "./shared-commit.ts";
import { endLeases, eraseResult, HANDOVER_SECONDS, moveWrite } from "./states.ts";
import { dueWrites, findHead, getWrite, type WriteHead } from "./store/queries.ts";

/** Expires a pending write, or marks a sending one unknown, if its deadline has passed. Returns whether it had. */
export async function expireIfDue(locked: Locked, write: WriteHead): Promise<boolean> {
  if (write.deadline === null || write.deadline > Date.now()) return false;
  if (write.status === "pending") await moveWrite(locked, write, "expired");
  else if (write.status === "sending") {
    const reason = "Countersign stopped while sending it, before an answer was recorded.";
    await moveWrite(locked, write, "unknown", { reason });
    await locked.jobs.book(locked.tx, RECONCILE_JOB, Date.now());
  }
  return true;
}

/** Deals with every due write except the approved ones, which it returns in the order of their calls. */
async function sweepDueWrites(services: WriteServices) {
  const due = await dueWrites(services.store.db);
  const pause = createPause();
  for (const write of due.filter(({ status }) => status !== "approved")) {
    const expire = async (locked: Locked) => expireIfDue(locked, await getWrite(locked.tx, write, write.id));
    if (write.status === "pending" || write.status === "sending") await inSharedCommit(services, write, expire);
    else await eraseResult(services.store.db, write).then(pause);
  }
  return due.filter(({ status }) => status === "approved").sort((a, b) => a.seq - b.seq);
}

/**
 * The sweep tries only the first write of a line that has stood still, since the rest follow by themselves. It does not wait
 * for its sends, so a slow system delays only its own writes.
 */
export function sweepJob(services: WriteServices): Job {
  const dispatched = new Set<string>();
  const acquireConnection = createKeyedSemaphore(1);

  /** Many writes can fall due at once, as after a policy's delay, so each connection gets them one at a time. */
  const sendInTurn: typeof sendIfNext = async (_services, write) => {
    const release = await acquireConnection(write.connectionId);
    return sendIfNext(services, write).finally(release);
  };

  return {
    name: SWEEP_JOB,
    everyMinutes: 1,
    async run() {
      const { db } = services.store;
      const approved = await sweepDueWrites(services);
      // While writes are queued, the node that is sending them may stop or die.
      if (approved.length > 0) await bookSweep(db, services.jobs, secondsFromNow(HANDOVER_SECONDS));
      for (const first of firstInLine(approved)) {
        const write = !dispatched.has(first.id) && (await findHead(db, first));
        if (!write || (await hasLineMovedSince(db, write, secondsFromNow(-HANDOVER_SECONDS)))) continue;
        dispatched.add(write.id);
        dispatch(services, [write], sendInTurn)
          .catch(logDispatchError)
          .finally(() => dispatched.delete(write.id));
      }
    },
  };
}

/** Runs at start on the embedded store, where no other process can be sending. The first sweep then sends what was approved. */
export async function recoverAfterStop(services: WriteServices): Promise<void> {
  await endLeases(services.store.db);
  await sweepDueWrites(services);
}
