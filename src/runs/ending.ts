// Ends runs on which no node is working: because they are overdue, were cancelled while they waited, or lost their access.
import type { Entry } from "../log/entry-schema.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Job } from "../platform/jobs/jobs.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import type { Db } from "../platform/store/store.ts";
import { inSharedCommit } from "../writes/index.ts";
import { decryptRunContents, eraseExpiredRuns, finalStatus, type Run, statusChange } from "./record.ts";
import { runLogEntry } from "./run-log.ts";
import type { RunServices } from "./services.ts";
import { deleteJournals } from "./waiting/journal.ts";

/** Ends the run with this error, and logs `cause` and its end. Returns false if the run has moved on since it was read. */
export function endIdleRun(services: RunServices, run: Run, error: CountersignError, cause?: Entry): Promise<boolean> {
  const { id, status, deadline, resumes } = run;
  const { resume: _, ...contents } = decryptRunContents(services, run);
  const change = statusChange(services, id, finalStatus(error), null, { ...contents, error: error.toJSON() });
  const action = run.purpose === "test" ? "test" : "run";
  const entry = runLogEntry({ caller: run, snapshot: run }, run, action, change.status, { code: error.code });
  // A run's waits change only under its organization's lock.
  return inSharedCommit(services, { orgId: run.orgId }, async ({ tx, records }) => {
    const ending = tx
      .updateTable("runs")
      .set(change)
      .where((row) => row.and({ id, status, deadline, resumes }));
    if (!(await ending.returning("id").executeTakeFirst())) return false;
    await deleteJournals(tx, [id]);
    if (cause) records.log(cause);
    records.log(entry);
    return true;
  });
}

const OVERDUE_MESSAGES = {
  running:
    "Countersign stopped while this was running. Its writes are listed, and still stand. Do only the rest again.",
  waiting:
    "The script's stage was not finished in time. Look at its writes before you start the script again: they still stand.",
};

export async function failOverdueRun(services: RunServices, run: Run): Promise<void> {
  const code = run.kind === "agent" ? "unavailable" : "limit_exceeded";
  const message = OVERDUE_MESSAGES[run.status === "waiting" ? "waiting" : "running"];
  await endIdleRun(services, run, new CountersignError(code, message));
}

/** Cancels the waiting runs of a caller whose access has ended, so that it cannot resume them with a new token. */
export async function cancelWaitingRuns(tx: Db, limits: Limits, caller: { orgId: string; callerKey: string }) {
  const deadline = secondsFromNow(limits.resultRetentionSeconds);
  const cancelled = await tx
    .updateTable("runs")
    .set({ status: "cancelled", errorCode: "cancelled", stage: null, updatedAt: Date.now(), deadline })
    .where((row) => row.and({ ...caller, status: "waiting" }))
    .returning("id")
    .execute();
  for (const { id } of cancelled) await deleteJournals(tx, [id]);
}

/** The job that fails overdue runs and erases expired contents. A run that has a journal is resumed instead. */
export const endRunsJob = (services: RunServices): Job => ({
  name: "end-runs",
  everyMinutes: 1,
  async run() {
    const { db } = services.store;
    const overdue = db
      .selectFrom("runs")
      .selectAll()
      .where("deadline", "<=", Date.now())
      .where("status", "in", ["running", "waiting"])
      .where(({ not, exists, selectFrom }) =>
        not(exists(selectFrom("runJournals").select("number").whereRef("runJournals.runId", "=", "runs.id"))),
      );
    for (const run of await overdue.execute()) await failOverdueRun(services, run);
    await eraseExpiredRuns(db);
  },
});
