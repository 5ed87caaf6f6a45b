// Turns the hourly counts into the data for the Monitor's charts.
import { sql } from "kysely";
import { z } from "zod";
import type { Db } from "../platform/store/store.ts";
import { BOUNDS_MS, HOUR_MS, type Tally } from "./tallies.ts";

export const rangeSchema = z.enum(["24h", "7d", "30d"]);
const STEPS = { "24h": { hours: 1, count: 24 }, "7d": { hours: 6, count: 28 }, "30d": { hours: 24, count: 30 } };
export const LONGEST_RANGE_MS = 31 * 24 * HOUR_MS;

const SUBJECTS_PER_CAUSE = 3;

type Count = Pick<Tally, "measure" | "label" | "count" | "totalMs">;

const sumCounts = (counts: { count: number }[]) => counts.reduce((sum, { count }) => sum + count, 0);

/**
 * Estimates the median and 95th percentile from a histogram. Times within a bucket are assumed to spread evenly around
 * their mean, as widely as the bucket's bounds allow. A bucket with a single time is exact.
 */
function percentiles(counts: Count[], bounds: number[]) {
  const buckets = [...Map.groupBy(counts, ({ label }) => Number(label))].sort(([a], [b]) => a - b);
  function percentile(share: number): number | null {
    let rank = sumCounts(counts) * share;
    for (const [index, bucket] of buckets) {
      const count = sumCounts(bucket);
      if (rank <= count) {
        const mean = bucket.reduce((sum, { totalMs }) => sum + totalMs, 0) / count;
        const width = Math.min(mean - (bounds[index - 1] ?? 0), (bounds[index] ?? Infinity) - mean) * (1 - 1 / count);
        return Math.round((mean + width * ((2 * rank) / count - 1)) * 10) / 10;
      }
      rank -= count;
    }
    return null;
  }
  return { count: sumCounts(counts), medianMs: percentile(0.5), p95Ms: percentile(0.95) };
}

function summarize(counts: Count[]) {
  const only = (measure: Count["measure"], label = "") =>
    counts.filter((count) => count.measure === measure && count.label.startsWith(label));
  const failures = (kind: string) => sumCounts(only("failures", `${kind} `));
  return {
    calls: {
      total: sumCounts(only("calls")),
      succeeded: sumCounts(only("calls", "succeeded")),
      held: sumCounts(only("calls", "pending")),
    },
    failures: { call: failures("call"), refusal: failures("refusal"), write: failures("write"), run: failures("run") },
    latency: percentiles(only("latency"), BOUNDS_MS.latency),
    approval: percentiles(only("approval"), BOUNDS_MS.approval),
  };
}

/**
 * Returns the totals, time series and causes of failure for a range. `utcOffset`, in hours, makes daily steps begin at
 * the reader's midnight.
 */
export async function buildOverview(db: Db, orgId: string, range: z.infer<typeof rangeSchema>, utcOffset: number) {
  const { hours, count: stepCount } = STEPS[range];
  const stepMs = hours * HOUR_MS;
  const now = Date.now();
  const from = now - ((now + utcOffset * HOUR_MS) % stepMs) - (stepCount - 1) * stepMs;
  const inRange = db
    .selectFrom("logTallies")
    .select(sql<number>`cast(sum(count) as bigint)`.as("count"))
    .where("orgId", "=", orgId)
    .where("startsAt", ">=", from);

  const counts = await inRange
    .select(["measure", "label", sql<number>`sum(total_ms)`.as("totalMs")])
    .select(sql<number>`starts_at - (starts_at - ${from}) % ${stepMs}`.as("step"))
    .groupBy(["step", "measure", "label"])
    .execute();
  const failures = await inRange
    .select(["label", "subject"])
    .where("measure", "=", "failures")
    .groupBy(["label", "subject"])
    .execute();

  const byStep = Map.groupBy(counts, ({ step }) => step);
  const byCountDescending = (a: { count: number }, b: { count: number }) => b.count - a.count;
  const causes = [...Map.groupBy(failures, ({ label }) => label)].map(([label, all]) => {
    const [kind = "", cause = ""] = label.split(" ");
    const subjects = all.filter(({ subject }) => subject !== "").sort(byCountDescending);
    return { kind, cause, count: sumCounts(all), subjects: subjects.slice(0, SUBJECTS_PER_CAUSE) };
  });
  return {
    from,
    stepHours: hours,
    total: summarize(counts),
    steps: Array.from({ length: stepCount }, (_, index) => from + index * stepMs).map((at) => ({
      at,
      ...summarize(byStep.get(at) ?? []),
    })),
    causes: causes.sort(byCountDescending),
  };
}
