// The hourly counts, as the Monitor's charts need them.
import { sql } from "kysely";
import { z } from "zod";
import type { Db } from "../platform/store/store.ts";
import { BOUNDS_MS, HOUR_MS, type Tally } from "./tallies.ts";

export const rangeSchema = z.enum(["24h", "7d", "30d"]);
const STEPS = { "24h": { hours: 1, count: 24 }, "7d": { hours: 6, count: 28 }, "30d": { hours: 24, count: 30 } };
export const LONGEST_RANGE_MS = 31 * 24 * HOUR_MS;

const SUBJECTS_PER_CAUSE = 3;

type Count = Pick<Tally, "measure" | "label" | "count" | "totalMs">;

const sumOf = (counts: { count: number }[]) => counts.reduce((sum, { count }) => sum + count, 0);

/** Within a bucket, times are taken to lie evenly about their mean, as widely as its bounds allow. A lone one is exact. */
function timesOf(counts: Count[], bounds: number[]) {
  const buckets = [...Map.groupBy(counts, ({ label }) => Number(label))].sort(([a], [b]) => a - b);
  function percentile(share: number): number | null {
    let rank = sumOf(counts) * share;
    for (const [index, bucket] of buckets) {
      const count = sumOf(bucket);
      if (rank <= count) {
        const mean = bucket.reduce((sum, { totalMs }) => sum + totalMs, 0) / count;
        const reach = Math.min(mean - (bounds[index - 1] ?? 0), (bounds[index] ?? Infinity) - mean) * (1 - 1 / count);
        return Math.round((mean + reach * ((2 * rank) / count - 1)) * 10) / 10;
      }
      rank -= count;
    }
    return null;
  }
  return { count: sumOf(counts), medianMs: percentile(0.5), p95Ms: percentile(0.95) };
}

function figuresOf(counts: Count[]) {
  const of = (measure: Count["measure"], label = "") =>
    counts.filter((count) => count.measure === measure && count.label.startsWith(label));
  const failures = (kind: string) => sumOf(of("failures", `${kind} `));
  return {
    calls: {
      total: sumOf(of("calls")),
      succeeded: sumOf(of("calls", "succeeded")),
      held: sumOf(of("calls", "pending")),
    },
    failures: { call: failures("call"), refusal: failures("refusal"), write: failures("write"), run: failures("run") },
    latency: timesOf(of("latency"), BOUNDS_MS.latency),
    approval: timesOf(of("approval"), BOUNDS_MS.approval),
  };
}

/** `utcOffset`, in hours, lets a day's step begin at the reader's midnight. */
export async function overviewOf(db: Db, orgId: string, range: z.infer<typeof rangeSchema>, utcOffset: number) {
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
  const mostFirst = (a: { count: number }, b: { count: number }) => b.count - a.count;
  const causes = [...Map.groupBy(failures, ({ label }) => label)].map(([label, all]) => {
    const [kind = "", cause = ""] = label.split(" ");
    const subjects = all.filter(({ subject }) => subject !== "").sort(mostFirst);
    return { kind, cause, count: sumOf(all), subjects: subjects.slice(0, SUBJECTS_PER_CAUSE) };
  });
  return {
    from,
    stepHours: hours,
    total: figuresOf(counts),
    steps: Array.from({ length: stepCount }, (_, index) => from + index * stepMs).map((at) => ({
      at,
      ...figuresOf(byStep.get(at) ?? []),
    })),
    causes: causes.sort(mostFirst),
  };
}
