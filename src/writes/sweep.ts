// Acts on writes whose deadline has passed. A pending write expires. An approved write that no node is sending is sent.
// A write that is still `sending` becomes unknown, and is never sent again. An ended write loses its stored response.

import type { Job } from "../platform/jobs/jobs.ts";
import { dispatch, logDispatchError, type SendQueues } from "./send/dispatch.ts";
import { RECONCILE_JOB } from "./send/reconcile.ts";
import { type Locked, underLock, type WriteServices } from "./services.ts";
import { endLeases, eraseResult, moveWrite, SWEEP_JOB } from "./states.ts";
import { dueWrites, getWrite, type WriteHead } from "./store/queries.ts";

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

/** Deals with every due write except the approved ones, which it returns for sending. */
async function sweepDueWrites(services: WriteServices): Promise<WriteHead[]> {
  const due = await dueWrites(services.store.db);
  for (const write of due) {
    const expire = async (locked: Locked) => expireIfDue(locked, await getWrite(locked.tx, write, write.id));
    if (write.status === "pending" || write.status === "sending") await underLock(services, write.orgId, expire);
    else if (write.status !== "approved") await eraseResult(services.store.db, write);
  }
  return due.filter(({ status }) => status === "approved");
}

/** The sweep does not wait for its sends, so a slow system delays only its own writes. */
export function sweepJob(services: WriteServices): Job {
  const dispatched = new Set<string>();
  const queues: SendQueues = new Map();
  return {
    name: SWEEP_JOB,
    everyMinutes: 1,
    async run() {
      const approved = (await sweepDueWrites(services)).filter(({ id }) => !dispatched.has(id));
      for (const { id } of approved) dispatched.add(id);
      dispatch(services, approved, queues)
        .catch(logDispatchError)
        .finally(() => {
          for (const { id } of approved) dispatched.delete(id);
        });
    },
  };
}

/** Runs at start on the embedded store, where no other process can be sending. The first sweep then sends what was approved. */
export async function recoverAfterStop(services: WriteServices): Promise<void> {
  await endLeases(services.store.db);
  await sweepDueWrites(services);
}
