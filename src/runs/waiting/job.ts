// Finds the runs that can go on: those for which a write has ended, and resumed ones whose node has died. A run is claimed
// by a conditional update, so only one node resumes it.
import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "../../platform/jobs/jobs.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { publicError } from "../../platform/logger.ts";
import { createSemaphore } from "../../platform/semaphore.ts";
import { endWaitsIfOver, inSharedCommit, listDueRuns, organizationsWithWaits, RESUME_JOB } from "../../writes/index.ts";
import { failOverdueRun } from "../ending.ts";
import { decryptRunContents, findRun, isOverdue, type Run } from "../record.ts";
import { runLogEntry } from "../run-log.ts";
import type { RunServices } from "../services.ts";
import { endRunsThatLostAccess } from "./access.ts";
import { hasJournal } from "./journal.ts";
import { resumeRun } from "./resume.ts";

/** A node begins this many runs at once. A run that takes long makes room for the next after `BEGINNING_MS`. */
const BEGUN_AT_ONCE = 32;
const BEGINNING_MS = 1000;
/** A run that has lost its node this often in a row may be the cause, so it is not resumed again. */
const MAX_INTERRUPTIONS = 5;

type Candidate = { runId: string; orgId: string };

/** Moves the run to `running` under a new lease, if it can go on now. Returns the run as it then is. */
const claim = (services: RunServices, { runId, orgId }: Candidate): Promise<Run | undefined> =>
  inSharedCommit(services, { orgId }, async ({ tx, snapshot, records, limits }) => {
    const run = !snapshot.paused && (await findRun(tx, { orgId }, runId));
    if (!run) return undefined;
    const isAbandoned = run.status === "running" && isOverdue(run) && (await hasJournal(tx, runId));
    if (!isAbandoned && !(run.status === "waiting" && (await endWaitsIfOver(tx, runId)))) return undefined;
    const deadline = secondsFromNow(limits.leaseGraceSeconds);
    const change = { status: "running", resumes: run.resumes + 1, deadline, updatedAt: Date.now() } as const;
    const claiming = tx.updateTable("runs").set(change).where("id", "=", runId).where("status", "=", run.status);
    if (!(await claiming.returning("id").executeTakeFirst())) return undefined;
    const detail = isAbandoned ? { reason: "Countersign had stopped while it was running." } : {};
    records.log(runLogEntry({ caller: run, snapshot }, run, "resume", "running", detail));
    return { ...run, ...change };
  });

async function claimAndResume(services: RunServices, candidate: Candidate, onBegun: () => void): Promise<void> {
  const run = await claim(services, candidate).catch((error) => {
    onBegun();
    throw error;
  });
  if (!run) return onBegun();
  const interruptions = run.resumes - 1 - (decryptRunContents(services, run).resume?.resumes ?? 0);
  if (interruptions >= MAX_INTERRUPTIONS) return failOverdueRun(services, run).finally(onBegun);
  void Promise.race([resumeRun(services, run), sleep(BEGINNING_MS, undefined, { ref: false })]).then(onBegun);
}

/** The resumed runs that some node holds now, or held when it died. */
const listLeasedRuns = ({ store: { db }, limits }: RunServices) =>
  db
    .selectFrom("runs")
    .select(["id as runId", "orgId", "deadline"])
    .where("deadline", "<=", secondsFromNow(2 * limits.leaseGraceSeconds))
    .where("status", "=", "running")
    .where("resumes", ">", 0)
    .execute();

export function resumeJob(services: RunServices): Job {
  const { store, jobs, stopping, limits } = services;
  const beginning = createSemaphore(BEGUN_AT_ONCE);
  /** The revision at which each organization's waiting runs were last checked. */
  const checkedRevisions = new Map<string, number>();
  let lookAgainAt = 0;

  /** Any node may die with a lease, so the job runs again when the first one could have run out. */
  async function bookNextLook(time: number) {
    if (lookAgainAt > Date.now() && lookAgainAt <= time) return;
    await jobs.book(store.db, RESUME_JOB, time);
    lookAgainAt = time;
  }

  return {
    name: RESUME_JOB,
    everyMinutes: 1,
    async run() {
      const [due, leased] = [await listDueRuns(store.db), await listLeasedRuns(services)];
      const lapsed = leased.filter(({ deadline }) => (deadline ?? 0) <= Date.now());
      const ends = leased.map(({ deadline }) => deadline ?? 0).filter((deadline) => deadline > Date.now());
      if (due.length + leased.length > 0)
        await bookNextLook(ends.reduce((a, b) => Math.min(a, b), secondsFromNow(limits.leaseGraceSeconds)));

      const claims: Promise<unknown>[] = [];
      for (const candidate of [...lapsed, ...due]) {
        await beginning.acquire();
        if (stopping.signal.aborted) beginning.release();
        else claims.push(claimAndResume(services, candidate, beginning.release).catch(publicError));
      }
      await Promise.all(claims);

      for (const { id, revision } of await organizationsWithWaits(store.db).execute()) {
        if (checkedRevisions.get(id) !== revision) await endRunsThatLostAccess(services, id);
        checkedRevisions.set(id, revision);
      }
    },
  };
}
