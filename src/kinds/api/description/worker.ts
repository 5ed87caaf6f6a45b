// The worker thread that reads one description. It does no I/O, and asks the main thread for each file. Its modules are
// loaded again for every import of a description, so they avoid zod.
import { parentPort } from "node:worker_threads";
import { CountersignError, type ErrorBody } from "../../../platform/errors.ts";
import type { Candidate } from "../../definition.ts";
import { definitionJson } from "../../definition-text.ts";
import { type SourceFile, toSourceFile } from "./files.ts";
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
const pendingFiles = new Map<string, PromiseWithResolvers<SourceFile>>();

function load(wanted: string, referrer: string): Promise<SourceFile> {
  const answer = Promise.withResolvers<SourceFile>();
  pendingFiles.set(wanted, answer);
  post({ wanted, referrer });
  return answer.promise;
}

/** Decodes a file and frees its bytes at once, without waiting for garbage collection. No other thread holds them. */
function decodeAndFree(file: ReadTask["file"]): SourceFile {
  const source = toSourceFile(file);
  if ("bytes" in file && file.bytes.buffer instanceof ArrayBuffer) file.bytes.buffer.transfer(0);
  return source;
}

async function run(task: ReadTask) {
  const loader = { load, onProgress: (step: string) => post({ step }) };
  const { summary, count, candidates } = await readDescription({ ...task, file: decodeAndFree(task.file) }, loader);
  let batch: Packed[] = [];
  let [size, done] = [0, 0];
  for (const candidate of candidates) {
    const definition = definitionJson(candidate.definition);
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
  if ("file" in message) pendingFiles.get(message.loaded)?.resolve(message.file);
  else if ("failure" in message) pendingFiles.get(message.loaded)?.reject(new Error(message.failure));
  else {
    run(message.task).catch((error) => {
      if (!(error instanceof CountersignError)) throw error;
      post({ error: error.toJSON() });
    });
  }
});
