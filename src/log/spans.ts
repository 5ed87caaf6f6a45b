// Log entries as OpenTelemetry spans, in OTLP's JSON form. Only the fields named here leave: no input, output, URL,
// message or person's name. Ids are hashes of the run's and the write's ids, so every node arrives at the same trace.
import { hash } from "node:crypto";
import { version } from "../platform/package.ts";
import type { LoggedEntry } from "./entries.ts";
import { causeOf, isFailure } from "./tallies.ts";

const KIND = { internal: 1, client: 3 };
const STATUS_ERROR = 2;

const traceIdOf = (name: string) => hash("sha256", `trace ${name}`).slice(0, 32);
const spanIdOf = (name: string) => hash("sha256", `span ${name}`).slice(0, 16);
const nanoseconds = (ms: number) => String(BigInt(Math.round(ms * 1000)) * 1000n);

const attributesOf = (values: Record<string, unknown>) =>
  Object.entries(values).flatMap(([key, value]) =>
    typeof value === "string" ? [{ key, value: { stringValue: value } }] : [],
  );

export interface Surroundings {
  organizations: Map<string, string>;
  runStarts: Map<string, number>;
}

function spanOf(entry: LoggedEntry, { organizations, runStarts }: Surroundings) {
  const { id, orgId, at, kind, action, actor, outcome, answers, durationMs, writeId, detail } = entry;
  const runStart = runStarts.get(entry.runId ?? "");
  const runId = runStart === undefined ? null : entry.runId;
  const own = `${orgId} ${id}`;
  const isRun = kind === "run" && (action === "run" || action === "test");
  const holdsWrite = kind === "call" && (outcome === "pending" || outcome === "approved");
  const inWrite = kind === "write" || holdsWrite ? writeId : null;
  const parent = kind === "write" ? writeId : isRun ? null : runId;
  // What was refused may be any text that a caller made up.
  const isKnown = outcome !== "refused" || kind === "write" || (kind === "call" && answers?.enabled === "yes");
  const subject = isKnown ? entry.subject : undefined;
  const reaches = durationMs !== null && !["refused", "pending", "prepared", "repeated"].includes(outcome);
  return {
    traceId: traceIdOf(runId ?? inWrite ?? own),
    spanId: spanIdOf((isRun ? runId : holdsWrite ? writeId : null) ?? own),
    parentSpanId: parent ? spanIdOf(parent) : undefined,
    name: subject ? `${action} ${subject}` : action,
    kind: reaches && !subject?.startsWith("functions.") ? KIND.client : KIND.internal,
    startTimeUnixNano: nanoseconds((isRun ? runStart : undefined) ?? at - (durationMs ?? 0)),
    endTimeUnixNano: nanoseconds(at),
    attributes: attributesOf({
      "countersign.organization": organizations.get(orgId),
      "countersign.entry.id": String(id),
      "countersign.subject": subject,
      "countersign.outcome": outcome,
      "countersign.actor.kind": actor.kind,
      "countersign.agent": actor.kind === "agent" ? actor.name : undefined,
      "countersign.run.id": runId,
      "countersign.write.id": writeId,
      "countersign.stage": detail.stage,
      "error.type": isFailure(entry) ? causeOf(entry) : undefined,
    }),
    status: isFailure(entry) ? { code: STATUS_ERROR } : {},
  };
}

/** An `ExportTraceServiceRequest`. */
export const traceRequestOf = (entries: LoggedEntry[], surroundings: Surroundings) => ({
  resourceSpans: [
    {
      resource: { attributes: attributesOf({ "service.name": "countersign", "service.version": version }) },
      scopeSpans: [
        { scope: { name: "countersign", version }, spans: entries.map((entry) => spanOf(entry, surroundings)) },
      ],
    },
  ],
});
