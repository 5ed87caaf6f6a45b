// Reads one description in a thread of its own. It reaches nothing itself: it asks the main thread for each file.
// Every import pays for loading its modules, so they use no zod.
import { parentPort } from "node:worker_threads";
import { CountersignError, type ErrorBody } from "../../../platform/errors.ts";
import type { Candidate } from "../../connector.ts";
import { textOfDefinition } from "../../definition-text.ts";
import { decoded, type SourceFile } from "./files.ts";
import { type ReadTask, readDescription, type Summary } from "./read.ts";

export type ToWorker = { task: ReadTask } | { loaded: string; file: SourceFile } | { loaded: string; failure: string };

type Packed = Omit<Candidate, "definition"> & { definition: string | null };

export type FromWorker =
  | { step: string }
  | { wanted: string; referrer: string }
  | { batch: Packed[] }
  | { summary: Summary }
  | { error: ErrorBody };

const BATCH_CHARACTERS = 250_000;

const post = (message: FromWorker) => parentPort?.postMessage(message);
const awaited = new Map<string, PromiseWithResolvers<SourceFile>>();

function load(wanted: string, referrer: string): Promise<SourceFile> {
  const answer = Promise.withResolvers<SourceFile>();
  awaited.set(wanted, answer);
  post({ wanted, referrer });
  return answer.promise;
}

/** Its bytes are this thread's alone, so they are given back without waiting for the collector. */
function consumed(file: ReadTask["file"]): SourceFile {
  const source = decoded(file);
  if ("bytes" in file && file.bytes.buffer instanceof ArrayBuffer) file.bytes.buffer.transfer(0);
  return source;
}

async function run(task: ReadTask) {
  const loader = { load, onProgress: (step: string) => post({ step }) };
  const { summary, count, candidates } = await readDescription({ ...task, file: consumed(task.file) }, loader);
  let batch: Packed[] = [];
  let [size, done] = [0, 0];
  for (const candidate of candidates) {
    const definition = textOfDefinition(candidate.definition);
    batch.push({ ...candidate, definition });
    size += definition?.length ?? 0;
    if (++done < count && size < BATCH_CHARACTERS) continue;
    post({ batch });
    post({ step: `Reading operations: ${done} of ${count}` });
    [batch, size] = [[], 0];
  }
  post({ summary });
}

parentPort?.on("message", (message: ToWorker) => {
  if ("file" in message) awaited.get(message.loaded)?.resolve(message.file);
  else if ("failure" in message) awaited.get(message.loaded)?.reject(new Error(message.failure));
  else {
    run(message.task).catch((error) => {
      if (!(error instanceof CountersignError)) throw error;
      post({ error: error.toJSON() });
    });
  }
});
