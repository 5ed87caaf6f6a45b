import type { Answers, Entry } from "../log/entries.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Caller } from "../writes/write.ts";

export type EntryMaker = (outcome: string, detail?: JsonObject, writeId?: string) => Entry;

/** Starts the clock on a call. Its entry has `answers` and `noted` as they stand when it is made. */
export function entryMaker(
  { orgId, caller, reference, runId }: { orgId: string; caller: Caller; reference: string; runId?: string | undefined },
  answers: Answers,
  started = performance.now(),
  noted?: JsonObject,
): EntryMaker {
  const place = runId && { stage: caller.stage?.name, function: caller.functions?.at(-1)?.name };
  return (outcome, detail, writeId) => ({
    orgId,
    kind: "call",
    action: caller.purpose,
    actor: caller.actor,
    subject: reference,
    runId,
    outcome,
    answers,
    detail: { ...(place || undefined), ...noted, ...detail },
    writeId,
    durationMs: performance.now() - started,
  });
}
