// Reads a description without holding up other calls: all but a small, single file is read in a worker thread.
import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import { CountersignError, messageOf } from "../../../platform/errors.ts";
import { megabytes } from "../../../platform/limits.ts";
import { tooLarge } from "../../../platform/streams.ts";
import type { Candidate } from "../../connector.ts";
import type { Loader } from "./files.ts";
import { type ReadTask, readDescription, type Summary } from "./read.ts";
import type { FromWorker, ToWorker } from "./worker.ts";

export type Imported = Summary & { candidates: Candidate[] };

/** Up to here, reading takes less time than starting a thread. */
const SMALL_CHARACTERS = 32_000;
const REFERS_TO_A_FILE = /\$ref["']?\s*:\s*["']?[^#\s"']/;

/** As multiples of the limit on a description: the memory for reading it, and the size of what is stored of it. */
const HEAP_FACTOR = 16;
const STORED_FACTOR = 4;

function inWorker(task: ReadTask, { load, onProgress }: Loader): Promise<Imported> {
  const { descriptionMb } = task.limits;
  const worker = new Worker(new URL(`./worker${extname(import.meta.url)}`, import.meta.url), {
    resourceLimits: { maxOldGenerationSizeMb: Math.max(descriptionMb * HEAP_FACTOR, 256), maxYoungGenerationSizeMb: 8 },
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
      size += message.batch.length;
      if (size <= megabytes(descriptionMb * STORED_FACTOR)) candidates.push(...JSON.parse(message.batch));
      else reject(tooLarge("The list of operations, each with its schemas,", descriptionMb * STORED_FACTOR));
    }
  });
  post({ task });
  return promise.finally(() => worker.terminate());
}

export async function importDescription(task: ReadTask, loader: Loader): Promise<Imported> {
  const { text } = task.file;
  loader.onProgress("Reading the description");
  if (text.length > SMALL_CHARACTERS || REFERS_TO_A_FILE.test(text)) return inWorker(task, loader);
  const { summary, candidates } = await readDescription(task, loader);
  return { ...summary, candidates: [...candidates] };
}
