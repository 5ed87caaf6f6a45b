// Prometheus metrics. They are read from the store at each scrape, so they do not slow calls, survive a restart, and
// are the same on every node. No label contains text that a caller chose.

import { isDeepStrictEqual } from "node:util";
import { collectDefaultMetrics, Registry } from "prom-client";
import { allLive } from "../catalog/snapshot.ts";
import { connectionStatus } from "../catalog/status.ts";
import { statusOf } from "../impact/verdicts.ts";
import { findChain } from "../log/chain.ts";
import { BOUNDS_MS, readAllTimeTallies, type Tally } from "../log/tallies.ts";
import { createPause } from "../platform/pause.ts";
import { countWaitingRuns } from "../writes/index.ts";
import { followLog, type MonitorServices } from "./follow.ts";
import { type MetricSources, readMetricSources } from "./metric-sources.ts";

const PREFIX = "countersign_";

const METRICS = {
  calls_total: ["counter", "Calls by agents and members"],
  write_steps_total: ["counter", "Writes that reached each state"],
  runs_total: ["counter", "Runs of code, functions and scripts that ended"],
  failures_total: ["counter", "Failed and refused calls, failed and unknown writes, and failed runs"],
  call_duration_seconds: ["histogram", "Duration of a read, or of sending a write"],
  approval_wait_seconds: ["histogram", "Time from holding a write to a person's approval"],
  writes: ["gauge", "Writes that are waiting for a person"],
  waiting_runs: ["gauge", "Runs that are waiting for the outcome of a write"],
  connections: ["gauge", "Connections by status"],
  resources: ["gauge", "Live agents, functions and scripts by verdict"],
  log_seal_lag_seconds: ["gauge", "Age of the oldest entry that is not sealed"],
} as const;

/** One value of a metric. Samples with the same name and labels are summed. */
type Sample = [name: keyof typeof METRICS, labels: Record<string, string>, value: number, suffix?: string];

function tallySamples({ measure, label, subject: connection, count, totalMs }: Tally): Sample[] {
  if (measure === "calls") return [["calls_total", { connection, outcome: label }, count]];
  if (measure === "writes") return [["write_steps_total", { connection, status: label }, count]];
  if (measure === "runs") return [["runs_total", { outcome: label }, count]];
  if (measure === "failures") {
    const [kind = "", cause = ""] = label.split(" ");
    return [["failures_total", { connection, kind, cause }, count]];
  }
  const name = measure === "latency" ? "call_duration_seconds" : "approval_wait_seconds";
  const bounds = [...BOUNDS_MS[measure].map((ms) => String(ms / 1000)), "+Inf"];
  return [
    ...bounds.map((le, index): Sample => [name, { connection, le }, index < Number(label) ? 0 : count, "_bucket"]),
    [name, { connection }, totalMs / 1000, "_sum"],
    [name, { connection }, count, "_count"],
  ];
}

/** Returns when the organization's oldest unsealed entry was written, if it has one. */
async function unsealedSince({ store: { db }, secrets }: MonitorServices, orgId: string) {
  const oldest = await db
    .selectFrom("log")
    .select("at")
    .where("orgId", "=", orgId)
    .where("id", ">", (await findChain(db, secrets, orgId))?.newest.lastId ?? 0)
    .orderBy("id")
    .limit(1)
    .executeTakeFirst();
  return oldest?.at;
}

/** Writes one organization's samples in Prometheus's text format, and returns the lines of each metric. */
function toLines(org: string, samples: Sample[]): Map<string, string> {
  const sums = new Map<string, { name: string; value: number }>();
  for (const [name, labels, value, suffix = ""] of samples) {
    const pairs = Object.entries({ org, ...labels }).map(([label, text]) => `${label}=${JSON.stringify(text)}`);
    const series = `${PREFIX}${name}${suffix}{${pairs.join()}}`;
    sums.set(series, { name, value: value + (sums.get(series)?.value ?? 0) });
  }
  const lines = new Map<string, string>();
  for (const [series, { name, value }] of sums) lines.set(name, `${lines.get(name) ?? ""}${series} ${value}\n`);
  return lines;
}

interface Collected {
  lines: Map<string, string>;
  /** The lines are true for as long as the sources are these. Missing if there is a seal lag, which grows by itself. */
  sources: MetricSources | undefined;
}

async function collect(services: MonitorServices, sources: MetricSources): Promise<Collected> {
  const snapshot = await services.snapshots.current(sources.id, sources.revision);
  const lagsSince = await unsealedSince(services, sources.id);
  const tallies = await readAllTimeTallies(services.store.db, sources.id);
  const lines = toLines(sources.name, [
    ...tallies.sort((a, b) => a.subject.localeCompare(b.subject)).flatMap(tallySamples),
    ["writes", { status: "pending" }, sources.pending ?? 0],
    ["writes", { status: "unknown" }, sources.unknown ?? 0],
    ["waiting_runs", {}, await countWaitingRuns(services.store.db, sources.id)],
    ...[...snapshot.connectionsById.values()].map(
      (each): Sample => ["connections", { connection: each.name, health: connectionStatus(each).status }, 1],
    ),
    ...["usable", "unusable", "broken"].map((status): Sample => ["resources", { status }, 0]),
    ...allLive(snapshot).map((version): Sample => ["resources", { status: statusOf(snapshot, version) }, 1]),
    ["log_seal_lag_seconds", {}, lagsSince === undefined ? 0 : (Date.now() - lagsSince) / 1000],
  ]);
  return { lines, sources: lagsSince === undefined ? sources : undefined };
}

/** What was last collected for each organization, by its id. */
const collected = new Map<string, Collected>();

/** Returns the lines of each organization. Only those whose sources have changed are collected again. */
async function currentLines(services: MonitorServices, only: { id: string }[] | undefined) {
  const { db } = services.store;
  const all = await readMetricSources(db, only);
  const lines = new Map(all.map(({ id }) => [id, collected.get(id)?.lines]));
  const changed = all.filter((sources) => !isDeepStrictEqual(sources, collected.get(sources.id)?.sources));
  if (changed.length > 0) await followLog(services, changed);
  const pause = createPause();
  // Sealing changes the sources, so they are read again.
  for (const sources of changed.length > 0 ? await readMetricSources(db, changed) : []) {
    const fresh = await collect(services, sources);
    collected.set(sources.id, fresh);
    lines.set(sources.id, fresh.lines);
    await pause();
  }
  return [...lines.values()];
}

const processRegistry = new Registry();
collectDefaultMetrics({ register: processRegistry, prefix: PREFIX });

/** Answers with the metrics of the organizations in `only`, or else with those of all organizations and the process. */
export async function renderMetrics(services: MonitorServices, only?: { id: string }[]): Promise<Response> {
  const organizations = await currentLines(services, only);
  const texts = Object.entries(METRICS).map(([name, [type, help]]) => {
    const samples = organizations.map((lines) => lines?.get(name)).join("");
    return `# HELP ${PREFIX}${name} ${help}\n# TYPE ${PREFIX}${name} ${type}\n${samples}`;
  });
  if (!only) texts.push(await processRegistry.metrics());
  return new Response(texts.join("\n"), { headers: { "content-type": processRegistry.contentType } });
}
