// What a model is told of a run, or of one tool call of a hosted agent.
import type { JsonObject } from "../../platform/json.ts";
import { jsonBytes } from "../../platform/json-text.ts";
import { findWrite, receiptOf } from "../../writes/index.ts";
import type { RunResult } from "../result.ts";
import type { Origin } from "../results/store.ts";
import { textOfValue } from "../scripts/bindings.ts";
import { fitAnswer, keepAsNote, NOTE_BYTES, type Recipient } from "./fit.ts";
import { shortenReceipts } from "./receipts.ts";
import { listWrites } from "./write-list.ts";

/** Finds a write that the run has looked up. Any other write's receipt came from a system, and is that system's data. */
async function findSeenReceipt({ services, owner }: Recipient, { sources }: Origin, writeId: string) {
  const write = owner && (await findWrite(services.store.db, owner, writeId));
  if (!write) return undefined;
  const wasSeen = sources.some(
    (each) => each.connectionId === write.connectionId && each.operation === write.operationName,
  );
  return wasSeen ? receiptOf(write, await services.snapshots.current(write.orgId), services) : undefined;
}

/** The author's words are always given whole. The largest values that bindings put among them are kept instead. */
async function fitStage(recipient: Recipient, origin: Origin, stage: NonNullable<RunResult["stage"]>) {
  const { inserted = [], ...shown } = stage;
  const values = inserted.map((value) => ({ value, text: textOfValue(value) }));
  for (const { value, text } of values.sort((a, b) => b.text.length - a.text.length)) {
    if (text.length <= NOTE_BYTES || jsonBytes(shown.instructions) <= recipient.maxBytes) break;
    const note = await keepAsNote(recipient, origin, value);
    shown.instructions = shown.instructions.replaceAll(text, () => note);
  }
  return shown;
}

/** `next` is the advice that the entrance has for this run. `endedAt` is given for a run that ended earlier. */
export async function shortRun(
  recipient: Recipient,
  run: RunResult & { next?: string | undefined },
  endedAt?: number,
): Promise<JsonObject> {
  const { runId, status, error, usage, stage, provenance } = run;
  const origin = { sources: provenance?.sources ?? [], runId, madeAt: endedAt };
  const { output, logs, advice } = await shortenReceipts(run, (writeId) => findSeenReceipt(recipient, origin, writeId));
  const answer = {
    runId,
    status,
    output,
    error,
    ...(await listWrites(recipient, run)),
    logs,
    usage,
    stage: stage && (await fitStage(recipient, origin, stage)),
    next: [run.next, advice].filter(Boolean).join(" ") || undefined,
  };
  return fitAnswer(recipient, origin, answer, { wholeOutput: run.output });
}
