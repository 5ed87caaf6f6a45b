// What time does to a write whose deadline has passed: a pending one expires, an approved one that no node is sending
// goes on, a sending one becomes unknown and is never sent again, and an ended one loses its stored response.

import type { Job } from "../platform/jobs/jobs.ts";
import { dueWrites, getWrite, type WriteHead } from "../writes/queries.ts";
import { endLeases, eraseResult, type Locked, moveWrite, SWEEP_JOB } from "../writes/states.ts";
import { dispatch, type Lines, leaveForSweep } from "./dispatch.ts";
import { type Gate, underLock } from "./gate.ts";
import { RECONCILE_JOB } from "./reconcile.ts";

/** Tells whether the write had run out of time. */
export async function lapseIfDue(locked: Locked, write: WriteHead): Promise<boolean> {
  if (write.deadline === null || write.deadline > Date.now()) return false;
  if (write.status === "pending") await moveWrite(locked, write, "expired");
  else if (write.status === "sending") {
    await moveWrite(locked, write, "unknown", {
      reason: "Countersign stopped while sending it, before an answer was recorded.",
    });
    await locked.jobs.book(locked.tx, RECONCILE_JOB, Date.now());
  }
  return true;
}

/** Gives the approved writes that are left to send. */
async function lapseDue(gate: Gate): Promise<WriteHead[]> {
  const due = await dueWrites(gate.store.db);
  for (const write of due) {
    if (write.status === "pending" || write.status === "sending") {
      await underLock(gate, write.orgId, async (locked) =>
        lapseIfDue(locked, await getWrite(locked.tx, write, write.id)),
      );
    } else if (write.status !== "approved") await eraseResult(gate.store.db, write);
  }
  return due.filter(({ status }) => status === "approved");
}

/** A sweep waits for no system, so a slow one delays only its own writes. */
export function sweepJob(gate: Gate): Job {
  const taken = new Set<string>();
  const lines: Lines = new Map();
  return {
    name: SWEEP_JOB,
    everyMinutes: 1,
    async run() {
      const left = (await lapseDue(gate)).filter(({ id }) => !taken.has(id));
      for (const { id } of left) taken.add(id);
      dispatch(gate, left, lines)
        .catch(leaveForSweep)
        .finally(() => {
          for (const { id } of left) taken.delete(id);
        });
    },
  };
}

/** For the embedded store, before it serves. The first sweep then sends what was approved. */
export async function recoverAfterStop(gate: Gate): Promise<void> {
  await endLeases(gate.store.db);
  await lapseDue(gate);
}
