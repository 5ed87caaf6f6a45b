// Prometheus metrics. They are read from the store at each scrape, so they do not slow calls, survive a restart, and
// are the same on every node. No label contains text that a caller chose.

import { AggregatorRegistry, collectDefaultMetrics, Registry } from "prom-client";
import { allLive } from "../catalog/snapshot.ts";
import { connectionStatus } from "../catalog/status.ts";
import { statusOf } from "../impact/verdicts.ts";
import { findChain } from "../log/chain.ts";
import { BOUNDS_MS, readAllTimeTallies, type Tally } from "../log/tallies.ts";
import { countWrites } from "../writes/index.ts";
import { followLog, type MonitorServices } from "./follow.ts";

const PREFIX = "countersign_";

const METRICS = {
  calls_total: ["counter", "Calls by agents and members"],
  write_steps_total: ["counter", "Writes that reached each state"],
  runs_total: ["counter", "Runs of code, functions and scripts that ended"],
  failures_total: ["counter", "Failed and refused calls, failed and unknown writes, and failed runs"],
  call_duration_seconds: ["histogram", "Duration of a read, or of sending a write"],
  approval_wait_seconds: ["histogram", "Time from holding a write to a person's approval"],
  writes: ["gauge", "Writes that are waiting for a person"],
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

async function collectSamples(
  { store: { db }, snapshots, secrets }: MonitorServices,
  orgId: string,
): Promise<Sample[]> {
  const snapshot = await snapshots.current(orgId);
  const unsealed = await db
    .selectFrom("log")
    .select("at")
    .where("orgId", "=", orgId)
    .where("id", ">", (await findChain(db, secrets, orgId))?.newest.lastId ?? 0)
    .orderBy("id")
    .limit(1)
    .executeTakeFirst();
  const tallies = (await readAllTimeTallies(db, orgId)).sort((a, b) => a.subject.localeCompare(b.subject));
  return [
    ...tallies.flatMap(tallySamples),
    ["writes", { status: "pending" }, await countWrites(db, { orgId }, ["pending"])],
    ["writes", { status: "unknown" }, await countWrites(db, { orgId }, ["unknown"])],
    ...[...snapshot.connectionsById.values()].map(
      (each): Sample => ["connections", { connection: each.name, health: connectionStatus(each).status }, 1],
    ),
    ...["usable", "unusable", "broken"].map((status): Sample => ["resources", { status }, 0]),
    ...allLive(snapshot).map((version): Sample => ["resources", { status: statusOf(snapshot, version) }, 1]),
    ["log_seal_lag_seconds", {}, unsealed ? (Date.now() - unsealed.at) / 1000 : 0],
  ];
}

const processRegistry = new Registry();
collectDefaultMetrics({ register: processRegistry, prefix: PREFIX });

/** Returns the metrics of these organizations as an HTTP response. `withProcess` adds the Node.js process's metrics. */
export async function renderMetrics(
  services: MonitorServices,
  organizations: { id: string; name: string }[],
  withProcess: boolean,
) {
  await followLog(services, organizations);
  const perOrganization = await Array.fromAsync(organizations, async ({ id, name: org }) => {
    const samples = await collectSamples(services, id);
    return Object.entries(METRICS).map(([name, [type, help]]) => ({
      name: PREFIX + name,
      type,
      help,
      aggregator: "sum",
      values: samples
        .filter(([of]) => of === name)
        .map(([, labels, value, suffix = ""]) => ({
          metricName: PREFIX + name + suffix,
          labels: { org, ...labels },
          value,
        })),
    }));
  });
  const registries = [AggregatorRegistry.aggregate(perOrganization), ...(withProcess ? [processRegistry] : [])];
  const texts = await Promise.all(registries.map((registry) => registry.metrics()));
  return new Response(texts.join("\n"), { headers: { "content-type": processRegistry.contentType } });
}
