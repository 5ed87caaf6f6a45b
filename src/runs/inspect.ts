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

/** Loads a run. An overdue run is ended first, so that whoever is watching it need not wait for the background job. */
export async function getVisibleRun(services: RunServices, scope: WriteScope, runId: string): Promise<Run> {
  const run = await findRun(services.store.db, scope, runId);
  if (!run) throw new CountersignError("not_found", `There is no run ${runId} that you may see. Check the id.`);
  if (!isOverdue(run) || (await hasJournal(services.store.db, runId))) return run;
  await failOverdueRun(services, run);
  return getVisibleRun(services, scope, runId);
}

/** The writes that the run waits for, or undefined if it waits for none. */
export async function waitingForOf(db: Db, { id, status }: Pick<Run, "id" | "status">) {
  const writes = status === "waiting" ? await listWaitedWrites(db, id) : [];
  return writes.length > 0 ? { writes } : undefined;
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
