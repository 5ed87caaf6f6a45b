// Counts of the log's entries, per hour and for all time. The charts and metrics read only these counts, so their cost
// does not grow with the log, and pruning the log does not change them.
import type { Db } from "../platform/store/store.ts";
import type { LoggedEntry } from "./entries.ts";

export const HOUR_MS = 3_600_000;
/** The `startsAt` of a count that covers all time instead of one hour. */
export const ALL_TIME = 0;

const MINUTE_MS = 60_000;

/** The upper bounds of the histogram buckets for durations. One more bucket holds everything above the last bound. */
export const BOUNDS_MS = {
  latency: [1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000, 30_000],
  approval: [0.25, 0.5, 1, 2, 5, 15, 30, 60, 120, 240, 720, 1440, 4320, 10_080].map((minutes) => minutes * MINUTE_MS),
};

export interface Tally {
  orgId: string;
  startsAt: number;
  measure: "calls" | "writes" | "runs" | "failures" | keyof typeof BOUNDS_MS;
  /** An outcome, a failure's `kind cause`, or the number of a bucket. */
  label: string;
  /** The connection, in a count for all time. The operation, in an hour's count of failures. Otherwise empty. */
  subject: string;
  count: number;
  totalMs: number;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    logTallies: Tally;
  }
}

/** Says whether an entry counts as a failure. A write that a person settles was counted when it became unknown. */
export const isFailure = ({ kind, outcome, detail }: LoggedEntry): boolean =>
  !detail.settled && (outcome === "failed" || outcome === (kind === "write" ? "unknown" : "refused"));

/** Returns a failure's cause. It is always one of Countersign's own codes, never text from a system or a caller. */
export const failureCause = ({ detail, outcome }: LoggedEntry): string =>
  String(detail.cause ?? detail.code ?? outcome);

/**
 * Returns the measure that an entry counts towards, if any. Previews, tests and probes are not traffic, and a function
 * that ran is counted through the calls that it made.
 */
function trafficMeasure({ kind, action, subject, outcome }: LoggedEntry) {
  if (kind === "write") return "writes";
  if (kind === "run") return action === "run" ? "runs" : undefined;
  const counts = kind === "call" && action === "call" && (outcome === "refused" || !subject.startsWith("functions."));
  return counts ? "calls" : undefined;
}

/** Returns how long a write waited for this approval, since it last became pending. */
async function approvalWaitMs(db: Db, { id, at, writeId }: LoggedEntry): Promise<number | undefined> {
  const steps = await db.selectFrom("log").select(["id", "at", "outcome"]).where("writeId", "=", writeId).execute();
  const pendingTimes = steps.filter((step) => step.id < id && step.outcome === "pending").map((step) => step.at);
  return pendingTimes.length > 0 ? Math.max(0, at - Math.max(...pendingTimes)) : undefined;
}

/** Adds entries to the counts. A caller can name any connection, so only names in `connections` are stored. */
export async function addTallies(tx: Db, entries: LoggedEntry[], connections: { has(name: string): boolean }) {
  const tallies = new Map<string, Tally>();
  for (const entry of entries) {
    const { orgId, at, kind, subject, outcome, actor, answers, durationMs } = entry;
    const counted = trafficMeasure(entry);
    if (!counted) continue;
    const [prefix = ""] = subject.split(".", 1);
    const connection = connections.has(prefix) ? prefix : "";
    const addTo = (startsAt: number, measure: Tally["measure"], label: string, subject: string, ms: number) => {
      const key = `${startsAt} ${measure} ${label} ${subject}`;
      const tally = tallies.get(key) ?? { orgId, startsAt, measure, label, subject, count: 0, totalMs: 0 };
      tallies.set(key, tally);
      tally.count++;
      tally.totalMs += ms;
    };
    const add = (measure: Tally["measure"], label: string, ms = 0, hourSubject = "") => {
      addTo(at - (at % HOUR_MS), measure, label, hourSubject, ms);
      addTo(ALL_TIME, measure, label, connection, ms);
    };
    const addDuration = (measure: keyof typeof BOUNDS_MS, ms: number) =>
      add(measure, String(BOUNDS_MS[measure].findLastIndex((bound) => bound < ms) + 1), ms);

    add(counted, outcome);
    if (isFailure(entry)) {
      const exists = kind === "run" ? outcome === "failed" : answers?.enabled !== "no";
      const failureKind = kind === "call" && outcome === "refused" ? "refusal" : kind;
      add("failures", `${failureKind} ${failureCause(entry)}`, 0, exists ? subject : connection);
    }
    if (durationMs !== null && (kind === "write" || outcome === "succeeded" || outcome === "failed"))
      addDuration("latency", durationMs);
    const waited = outcome === "approved" && actor.kind === "person" ? await approvalWaitMs(tx, entry) : undefined;
    if (waited !== undefined) addDuration("approval", waited);
  }
  if (tallies.size === 0) return;
  await tx
    .insertInto("logTallies")
    .values([...tallies.values()])
    .onConflict((conflict) =>
      conflict.columns(["orgId", "startsAt", "measure", "label", "subject"]).doUpdateSet((row) => ({
        count: row("logTallies.count", "+", row.ref("excluded.count")),
        totalMs: row("logTallies.totalMs", "+", row.ref("excluded.totalMs")),
      })),
    )
    .execute();
}

/** Deletes the counts whose `startsAt` is at least `from` and before `to`. */
export async function deleteTallies(db: Db, orgId: string, from: number, to: number): Promise<void> {
  await db
    .deleteFrom("logTallies")
    .where("orgId", "=", orgId)
    .where("startsAt", ">=", from)
    .where("startsAt", "<", to)
    .execute();
}

export const readAllTimeTallies = (db: Db, orgId: string): Promise<Tally[]> =>
  db
    .selectFrom("logTallies")
    .selectAll()
    .where((row) => row.and({ orgId, startsAt: ALL_TIME }))
    .execute();
