// Converts log entries to OpenTelemetry spans, in OTLP's JSON form. Only the fields named here are exported: no input,
// output, URL, message or person's name. Trace and span ids are hashes of run and write ids, so every node computes the
// same trace.
import { hash } from "node:crypto";
import { version } from "../platform/package.ts";
import type { LoggedEntry } from "./entries.ts";
import { failureCause, isFailure } from "./tallies.ts";

const KIND = { internal: 1, client: 3 };
const STATUS_ERROR = 2;

const traceIdOf = (name: string) => hash("sha256", `trace ${name}`).slice(0, 32);
const spanIdOf = (name: string) => hash("sha256", `span ${name}`).slice(0, 16);
const nanoseconds = (ms: number) => String(BigInt(Math.round(ms * 1000)) * 1000n);

const toAttributes = (values: Record<string, unknown>) =>
  Object.entries(values).flatMap(([key, value]) =>
    typeof value === "string" ? [{ key, value: { stringValue: value } }] : [],
  );

/** The data that spans need besides the entries: each organization's name and each run's start time, by id. */
export interface SpanLookups {
  organizations: Map<string, string>;
  runStarts: Map<string, number>;
}

function toSpan(entry: LoggedEntry, { organizations, runStarts }: SpanLookups) {
  const { id, orgId, at, kind, action, actor, outcome, answers, durationMs, writeId, detail } = entry;
  const runStart = runStarts.get(entry.runId ?? "");
  const runId = runStart === undefined ? null : entry.runId;
  const entryKey = `${orgId} ${id}`;
  const isRun = kind === "run" && (action === "run" || action === "test");
  const holdsWrite = kind === "call" && (outcome === "pending" || outcome === "approved");
  const tracedWriteId = kind === "write" || holdsWrite ? writeId : null;
  const parent = kind === "write" ? writeId : isRun ? null : runId;
  // The subject of a refusal may be any text that a caller made up, so it is exported only if it is known to exist.
  const isKnown = outcome !== "refused" || kind === "write" || (kind === "call" && answers?.enabled === "yes");
  const subject = isKnown ? entry.subject : undefined;
  const wasExecuted = durationMs !== null && !["refused", "pending", "prepared", "repeated"].includes(outcome);
  return {
    traceId: traceIdOf(runId ?? tracedWriteId ?? entryKey),
    spanId: spanIdOf((isRun ? runId : holdsWrite ? writeId : null) ?? entryKey),
    parentSpanId: parent ? spanIdOf(parent) : undefined,
    name: subject ? `${action} ${subject}` : action,
    kind: wasExecuted && !subject?.startsWith("functions.") ? KIND.client : KIND.internal,
    startTimeUnixNano: nanoseconds((isRun ? runStart : undefined) ?? at - (durationMs ?? 0)),
    endTimeUnixNano: nanoseconds(at),
    attributes: toAttributes({
      "countersign.organization": organizations.get(orgId),
      "countersign.entry.id": String(id),
      "countersign.subject": subject,
      "countersign.outcome": outcome,
      "countersign.actor.kind": actor.kind,
      "countersign.agent": actor.kind === "agent" ? actor.name : undefined,
      "countersign.run.id": runId,
      "countersign.write.id": writeId,
      "countersign.stage": detail.stage,
      "error.type": isFailure(entry) ? failureCause(entry) : undefined,
    }),
    status: isFailure(entry) ? { code: STATUS_ERROR } : {},
  };
}

/** Builds the OTLP `ExportTraceServiceRequest` for these entries. */
export const buildTraceRequest = (entries: LoggedEntry[], lookups: SpanLookups) => ({
  resourceSpans: [
    {
      resource: { attributes: toAttributes({ "service.name": "countersign", "service.version": version }) },
      scopeSpans: [{ scope: { name: "countersign", version }, spans: entries.map((entry) => toSpan(entry, lookups)) }],
    },
  ],
});
