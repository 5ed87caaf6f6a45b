// Counts of the log's entries, for each hour and for all time. The charts and the metrics read only these, so they cost
// the same however long the log is, and retention takes nothing from them.
import type { Db } from "../platform/store/store.ts";
import type { LoggedEntry } from "./entries.ts";

export const HOUR_MS = 3_600_000;
/** In place of an hour. */
export const ALL_TIME = 0;

const MINUTE_MS = 60_000;

/** The upper bounds of the buckets that times are counted in. A last bucket has none. */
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
  /** For all time, the connection. For an hour's failures, the operation. */
  subject: string;
  count: number;
  totalMs: number;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    logTallies: Tally;
  }
}

/** A write that a person settles has failed once already, when it became unknown. */
export const isFailure = ({ kind, outcome, detail }: LoggedEntry): boolean =>
  !detail.settled && (outcome === "failed" || outcome === (kind === "write" ? "unknown" : "refused"));

/** One of Countersign's own words, never a system's or a caller's. */
export const causeOf = ({ detail, outcome }: LoggedEntry): string => String(detail.cause ?? detail.code ?? outcome);

/** Previews, tests and probes are no traffic, and a function that ran is counted by the calls that it made. */
function measureOf({ kind, action, subject, outcome }: LoggedEntry) {
  if (kind === "write") return "writes";
  if (kind === "run") return action === "run" ? "runs" : undefined;
  const counts = kind === "call" && action === "call" && (outcome === "refused" || !subject.startsWith("functions."));
  return counts ? "calls" : undefined;
}

/** From when its write last began to wait. */
async function waitedMs(db: Db, { id, at, writeId }: LoggedEntry): Promise<number | undefined> {
  const steps = await db.selectFrom("log").select(["id", "at", "outcome"]).where("writeId", "=", writeId).execute();
  const began = steps.filter((step) => step.id < id && step.outcome === "pending").map((step) => step.at);
  return began.length > 0 ? Math.max(0, at - Math.max(...began)) : undefined;
}

/** A caller can name anything, so only the names of connections that exist are kept. */
export async function addTallies(tx: Db, entries: LoggedEntry[], connections: { has(name: string): boolean }) {
  const tallies = new Map<string, Tally>();
  for (const entry of entries) {
    const { orgId, at, kind, subject, outcome, actor, answers, durationMs } = entry;
    const counted = measureOf(entry);
    if (!counted) continue;
    const [named = ""] = subject.split(".", 1);
    const connection = connections.has(named) ? named : "";
    const addTo = (startsAt: number, measure: Tally["measure"], label: string, subject: string, ms: number) => {
      const key = `${startsAt} ${measure} ${label} ${subject}`;
      const tally = tallies.get(key) ?? { orgId, startsAt, measure, label, subject, count: 0, totalMs: 0 };
      tallies.set(key, tally);
      tally.count++;
      tally.totalMs += ms;
    };
    const add = (measure: Tally["measure"], label: string, ms = 0, inHour = "") => {
      addTo(at - (at % HOUR_MS), measure, label, inHour, ms);
      addTo(ALL_TIME, measure, label, connection, ms);
    };
    const time = (measure: keyof typeof BOUNDS_MS, ms: number) =>
      add(measure, String(BOUNDS_MS[measure].findLastIndex((bound) => bound < ms) + 1), ms);

    add(counted, outcome);
    if (isFailure(entry)) {
      const exists = kind === "run" ? outcome === "failed" : answers?.enabled !== "no";
      const what = kind === "call" && outcome === "refused" ? "refusal" : kind;
      add("failures", `${what} ${causeOf(entry)}`, 0, exists ? subject : connection);
    }
    if (durationMs !== null && (kind === "write" || outcome === "succeeded" || outcome === "failed"))
      time("latency", durationMs);
    const waited = outcome === "approved" && actor.kind === "person" ? await waitedMs(tx, entry) : undefined;
    if (waited !== undefined) time("approval", waited);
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

/** Forgets the counts whose time lies in this range. */
export async function forgetTallies(db: Db, orgId: string, from: number, to: number): Promise<void> {
  await db
    .deleteFrom("logTallies")
    .where("orgId", "=", orgId)
    .where("startsAt", ">=", from)
    .where("startsAt", "<", to)
    .execute();
}

export const talliesOfAllTime = (db: Db, orgId: string): Promise<Tally[]> =>
  db
    .selectFrom("logTallies")
    .selectAll()
    .where((row) => row.and({ orgId, startsAt: ALL_TIME }))
    .execute();
