// Notes what went into a run's answer. It is stored with the run, because a model may ask for that answer days later.
import { type Caller, type Source, termsHeld } from "../../access/index.ts";
import type { Grant } from "../../catalog/grants.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";

export interface Provenance {
  sources: Source[];
  /** The earlier writes that calls returned because they repeated an idempotency key. */
  repeatedWrites: string[];
}

export const sourceKey = ({ connectionId, operation, stage, functions, terms }: Source): string =>
  JSON.stringify([connectionId, operation, stage, functions, terms]);

/** Joins the provenance of a run's executions. A run that an earlier release stored has none. */
export function joinProvenance(...all: (Provenance | undefined)[]): Provenance {
  const parts = all.filter((each) => each !== undefined);
  // Most runs have one execution, and would pay for the joining at every call.
  if (parts.length <= 1) return parts[0] ?? { sources: [], repeatedWrites: [] };
  const sources = new Map(parts.flatMap((each) => each.sources).map((source) => [sourceKey(source), source]));
  const repeatedWrites = new Set(parts.flatMap((each) => each.repeatedWrites));
  return { sources: [...sources.values()], repeatedWrites: [...repeatedWrites] };
}

/** The grant that a call of `finance.getInvoice` needs. */
export function grantOfReference({ connectionsByName }: Snapshot, reference: string): Grant {
  const [connection = "", operation = ""] = reference.split(".");
  return { connectionId: connectionsByName.get(connection)?.id ?? "", operation };
}

/** The source of a call that is being made. What a script's own stages get stays the caller's after those stages. */
export const sourceOfCall = (
  { snapshot, script }: { snapshot: Snapshot; script?: unknown },
  caller: Caller,
  { connectionId, operation }: Grant,
): Source => ({
  connectionId,
  operation,
  stage: script ? caller.stage : undefined,
  functions: caller.functions?.length ? caller.functions : undefined,
  terms: termsHeld(snapshot, caller, { connectionId, operation }),
});

/** The source of a write's output, which may arrive long after the stage that made the write. */
export const sourceOfWrite = (write: { connectionId: string; operationName: string; caller: Caller }): Source => ({
  connectionId: write.connectionId,
  operation: write.operationName,
  stage: write.caller.stage,
  functions: write.caller.functions,
  terms: [write.caller.terms ?? ""],
});
