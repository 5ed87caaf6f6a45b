// The log entries and the sweeps that go with changes of status. A transaction gathers them, and stores them together
// before it commits, because a statement for each would cost more than the changes themselves.
import { appendEntries } from "../log/entries.ts";
import type { Entry } from "../log/entry-schema.ts";
import type { Jobs } from "../platform/jobs/jobs.ts";
import { ROWS_PER_CACHED_INSERT } from "../platform/store/compiled.ts";
import type { Db } from "../platform/store/store.ts";
import { markWaitsDue } from "./waits.ts";

export const SWEEP_JOB = "sweep-writes";

/** Deadlines within this time of each other share one run of the sweep. */
const SWEEP_STEP_MS = 500;
const REMEMBERED_SWEEPS = 1000;
const WOKEN_AT_ONCE = 1000;

export interface Records {
  log(entry: Entry): void;
  sweepAt(time: number): void;
  /** Tells the runs that wait for this write that it has moved. */
  wake(writeId: string): void;
  /** Set when the records are stored: whether a waiting run can go on once the transaction has committed. */
  hasWokenRun: boolean;
  /** Appends the entries so far. Call it before anything else logs in this transaction, so that the log stays in order. */
  flushLog(): Promise<void>;
}

const bookedSweeps = new WeakMap<Jobs, Set<number>>();

/**
 * Books a sweep for this time or just after, unless this node already has. If that earlier booking was rolled back, the sweep's
 * run every minute makes up for it.
 */
export async function bookSweep(db: Db, jobs: Jobs, time: number): Promise<void> {
  const runAt = Math.ceil(time / SWEEP_STEP_MS) * SWEEP_STEP_MS;
  const booked = bookedSweeps.get(jobs) ?? new Set();
  if (booked.has(runAt)) return;
  await jobs.book(db, SWEEP_JOB, runAt);
  if (booked.size >= REMEMBERED_SWEEPS) booked.clear();
  bookedSweeps.set(jobs, booked.add(runAt));
}

/** Runs `work`, and then stores what it recorded in the same transaction. */
export async function withRecords<Result>(tx: Db, jobs: Jobs, work: (records: Records) => Promise<Result>) {
  const entries: Entry[] = [];
  const sweeps: number[] = [];
  const moved: string[] = [];
  async function flushLog() {
    while (entries.length > 0) await appendEntries(tx, entries.splice(0, ROWS_PER_CACHED_INSERT));
  }
  const records: Records = {
    log: (entry) => void entries.push({ ...entry, at: entry.at ?? Date.now() }),
    sweepAt: (time) => void sweeps.push(time),
    wake: (writeId) => void moved.push(writeId),
    hasWokenRun: false,
    flushLog,
  };
  const result = await work(records);
  while (moved.length > 0) if (await markWaitsDue(tx, jobs, moved.splice(0, WOKEN_AT_ONCE))) records.hasWokenRun = true;
  await flushLog();
  for (const time of sweeps) await bookSweep(tx, jobs, time);
  return result;
}
