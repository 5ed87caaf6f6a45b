// A node changes a hosted or resumed run only while it holds it. A cancellation, or another node's claim, ends that hold.
import { secondsFromNow } from "../platform/limits.ts";
import type { Db } from "../platform/store/store.ts";
import type { RecordServices, RunContents, RunRef, StatusChange } from "./record.ts";

/** Updates the run only if this node still holds it, and returns whether it does. */
export async function updateIfHeld(db: Db, { id, resumes }: RunRef, changes: Partial<StatusChange>): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable("runs")
    .set(changes)
    .where((row) => row.and({ id, resumes, status: "running" }))
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/** Extends a hosted or resumed run's deadline. Returns false once the run has been cancelled or has timed out. */
export const renewLease = (services: RecordServices, run: RunRef) =>
  updateIfHeld(services.store.db, run, { deadline: secondsFromNow(services.limits.leaseGraceSeconds) });

/** Stores a hosted run's current stage and contents, unless the run has ended. */
export const saveProgress = (services: RecordServices, run: RunRef, stage: string | null, contents: RunContents) =>
  updateIfHeld(services.store.db, run, {
    stage,
    sealed: services.secrets.seal(contents, run.id),
    updatedAt: Date.now(),
  });

/** Stores what a run had done when it was cancelled under this node. Returns false if it was not. */
export async function saveCancelled(services: RecordServices, { id, resumes }: RunRef, contents: RunContents) {
  const { numUpdatedRows } = await services.store.db
    .updateTable("runs")
    .set({ sealed: services.secrets.seal(contents, id) })
    .where((row) => row.and({ id, resumes, status: "cancelled" }))
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}
