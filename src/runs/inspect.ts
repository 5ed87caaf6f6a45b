// Looking up and cancelling a run on behalf of a caller. `scope` limits both to the runs that the caller may see.

import type { Actor } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Db } from "../platform/store/store.ts";
import { listWaitedWrites, type WriteScope } from "../writes/index.ts";
import { endIdleRun, failOverdueRun } from "./ending.ts";
import { cancelledError } from "./models/supervise.ts";
import { findRun, isOverdue, type Run, statusChange, updateIfHeld } from "./record.ts";
import { runLogEntry } from "./run-log.ts";
import type { RunServices } from "./services.ts";
import { deleteJournals, hasJournal } from "./waiting/journal.ts";

export const noSuchRun = (id: string) =>
  new CountersignError("not_found", `There is no run ${id} that you may see. Check the id.`);

/** Loads a run. An overdue run is ended first, so that whoever is watching it need not wait for the background job. */
export async function getVisibleRun(services: RunServices, scope: WriteScope, runId: string): Promise<Run> {
  const run = await findRun(services.store.db, scope, runId);
  if (!run) throw noSuchRun(runId);
  if (!isOverdue(run) || (await hasJournal(services.store.db, runId))) return run;
  await failOverdueRun(services, run);
  return getVisibleRun(services, scope, runId);
}

export type RunWithWaits = Run & { waitingFor?: { writes: string[] } };

/** Adds the writes that the run waits for. If its waits are gone, it has moved on since its row was read. */
export async function withWaits(db: Db, run: Run): Promise<RunWithWaits> {
  if (run.status !== "waiting" || run.stage !== null) return run;
  const writes = await listWaitedWrites(db, run.id);
  if (writes.length > 0) return { ...run, waitingFor: { writes } };
  const current = await findRun(db, run, run.id);
  return current && current.updatedAt !== run.updatedAt ? withWaits(db, current) : run;
}

/** Takes a running run's lease away. The node that held it notices within a moment, and stores what the run had done. */
function revokeLease(services: RunServices, run: Run): Promise<boolean> {
  const { sealed: _, ...change } = statusChange(services, run.id, "cancelled", null);
  return services.store.transaction(async (tx) => {
    const wasHeld = await updateIfHeld(tx, run, { ...change, errorCode: "cancelled" });
    if (wasHeld) await deleteJournals(tx, [run.id]);
    return wasHeld;
  });
}

/** Cancels a run that waits, was resumed, or is a hosted agent's, and logs who did it. Its waiting writes stay. */
export async function cancelRun(services: RunServices, actor: Actor, scope: WriteScope, runId: string): Promise<void> {
  const run = await getVisibleRun(services, scope, runId);
  if (run.status !== "running" && run.status !== "waiting")
    throw new CountersignError("invalid_state", "This run has ended already. Reload to see how.");
  if (run.status === "running" && run.kind !== "agent" && run.resumes === 0)
    throw new CountersignError("invalid_state", "This run is at work for its caller. It can be cancelled if it waits.");
  const wasCancelled = await (run.status === "waiting"
    ? endIdleRun(services, run, cancelledError())
    : revokeLease(services, run));
  if (!wasCancelled) return cancelRun(services, actor, scope, runId);
  await services.log(runLogEntry({ caller: { actor }, snapshot: run }, run, "cancel", "done"));
}
