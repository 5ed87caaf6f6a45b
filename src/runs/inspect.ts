// Looking up and cancelling a run on behalf of a caller. `scope` limits both to the runs that the caller may see.

import type { Actor } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Db } from "../platform/store/store.ts";
import { listWaitedWrites, type WriteScope } from "../writes/index.ts";
import { endIdleRun, failOverdueRun } from "./ending.ts";
import { cancelledError } from "./models/supervise.ts";
import { findRun, isOverdue, type Run, statusChange } from "./record.ts";
import { releaseRun } from "./result.ts";
import { runLogEntry } from "./run-log.ts";
import type { RunServices } from "./services.ts";
import { hasJournal } from "./waiting/journal.ts";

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
  return current && (current.status !== run.status || current.resumes !== run.resumes) ? withWaits(db, current) : run;
}

/** Cancels a run that waits, was resumed, or is a hosted agent's, and logs who did it. Its waiting writes stay. */
export async function cancelRun(services: RunServices, actor: Actor, scope: WriteScope, runId: string): Promise<void> {
  const run = await getVisibleRun(services, scope, runId);
  if (run.status !== "running" && run.status !== "waiting")
    throw new CountersignError("invalid_state", "This run has ended already. Reload to see how.");
  if (run.status === "running" && run.kind !== "agent" && !(await hasJournal(services.store.db, runId)))
    throw new CountersignError("invalid_state", "This run is at work for its caller. It can be cancelled if it waits.");
  const entry = runLogEntry({ caller: { actor }, snapshot: run }, run, "cancel", "done");
  // The node that holds a running run notices within a moment, and then stores and logs what the run had done.
  const cancelled = {
    ...statusChange(services, run.id, "cancelled", null),
    errorCode: "cancelled",
    sealed: run.sealed,
  };
  const wasCancelled = await (run.status === "waiting"
    ? endIdleRun(services, run, cancelledError(), entry)
    : releaseRun(services, run, cancelled, [entry]));
  if (!wasCancelled) await cancelRun(services, actor, scope, runId);
}
