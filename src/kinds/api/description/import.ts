// Reads a description without blocking other calls. Anything but a single small file is read in a worker thread.

import { Worker } from "node:worker_threads";
import { CountersignError, messageOf } from "../../../platform/errors.ts";
import { megabytes } from "../../../platform/limits.ts";
import { workerPath } from "../../../platform/package.ts";
import { tooLarge } from "../../../platform/streams.ts";
import type { Candidate } from "../../definition.ts";
import { lazyDefinition } from "../../definition-text.ts";
import { type Loader, toSourceFile } from "./files.ts";
import { type ReadTask, readDescription, type Summary } from "./read.ts";
import type { FromWorker, ToWorker } from "./worker.ts";

export type Imported = Summary & { candidates: Candidate[] };

/** Up to this size, reading takes less time than starting a thread. */
const SMALL_SIZE = 40_000;
const REFERS_TO_A_FILE = /\$ref["']?\s*:\s*["']?[^#\s"']/;

/**
 * Multiples of the description size limit: the memory allowed for reading it, and the size of its stored operations.
 */
const HEAP_FACTOR = 16;
const STORED_FACTOR = 4;

function readInWorker(task: ReadTask, { load, onProgress }: Loader): Promise<Imported> {
  const { descriptionMb } = task.limits;
  const worker = new Worker(workerPath("kinds/api/description"), {
    resourceLimits: {
      maxOldGenerationSizeMb: Math.max(descriptionMb * HEAP_FACTOR, 256),
      maxYoungGenerationSizeMb: 12,
    },
  });
  const post = (message: ToWorker) => worker.postMessage(message);
  const { promise, resolve, reject } = Promise.withResolvers<Imported>();
  const candidates: Candidate[] = [];
  let size = 0;

  worker.on("error", (error) => {
    const outOfMemory = error instanceof Error && "code" in error && error.code === "ERR_WORKER_OUT_OF_MEMORY";
    reject(outOfMemory ? tooLarge("The memory for reading the description", descriptionMb * HEAP_FACTOR) : error);
  });
  worker.on("message", (message: FromWorker) => {
    if ("step" in message) onProgress(message.step);
    else if ("summary" in message) resolve({ ...message.summary, candidates });
    else if ("error" in message) reject(new CountersignError(message.error.code, message.error.message));
    else if ("wanted" in message) {
      load(message.wanted, message.referrer).then(
        (file) => post({ loaded: message.wanted, file }),
        (error) => post({ loaded: message.wanted, failure: messageOf(error) }),
      );
    } else {
      for (const { definition, ...about } of message.batch) {
        size += definition?.length ?? 0;
        candidates.push({ ...about, definition: definition === null ? null : lazyDefinition(definition) });
      }
      if (size > megabytes(descriptionMb * STORED_FACTOR))
        reject(tooLarge("The list of operations, each with its schemas,", descriptionMb * STORED_FACTOR));
    }
  });
  const { file } = task;
  worker.postMessage(
    { task } satisfies ToWorker,
    "bytes" in file && file.bytes.buffer instanceof ArrayBuffer ? [file.bytes.buffer] : [],
  );
  return promise.finally(() => worker.terminate());
}

/** Reads a description and returns all of its candidates. */
export async function importDescription(task: ReadTask, loader: Loader): Promise<Imported> {
  loader.onProgress("Reading the description");
  if (("text" in task.file ? task.file.text : task.file.bytes).length > SMALL_SIZE) return readInWorker(task, loader);
  const file = toSourceFile(task.file);
  if (REFERS_TO_A_FILE.test(file.text)) return readInWorker({ ...task, file }, loader);
  const { summary, candidates } = await readDescription(task, loader);
  return { ...summary, candidates: [...candidates] };
}
