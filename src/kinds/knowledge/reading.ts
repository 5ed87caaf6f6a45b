// Files are parsed in threads that are stopped at a time or memory limit, so no file can stall or exhaust the server.

import { type Limits, megabytes } from "../../platform/limits.ts";
import { createSemaphore } from "../../platform/semaphore.ts";
import { tooLarge } from "../../platform/streams.ts";
import { badFile, type Parsed } from "./document.ts";
import type { Upload } from "./formats/extract.ts";
import { PARALLEL_READERS, READER_IDLE_SECONDS, readingLimits } from "./limits.ts";
import { startThread, type Thread } from "./thread.ts";

const MEMORY_CHECK_MS = 25;
/** A thread that still holds more memory than this is not reused, or its garbage would count against the next file. */
const REUSABLE_MB = 96;

const turns = createSemaphore(PARALLEL_READERS);
const idle: Thread<Upload, Parsed>[] = [];

async function readInThread(upload: Upload, limits: Limits): Promise<Parsed> {
  const { seconds, memoryMb } = readingLimits(limits);
  const outOfMemory = () =>
    badFile(
      "too_large_unpacked",
      `Reading this file takes more than ${memoryMb} MB of memory, as a compression bomb would. If it is a real document, split it.`,
    );
  const tooSlow = () =>
    badFile("too_slow", `Reading this file takes more than ${seconds} seconds. Split it, or upload its text.`);

  const reusable = idle.pop();
  const reader: Thread<Upload, Parsed> =
    reusable && !reusable.ended
      ? reusable
      : startThread("formats", { heapMb: memoryMb * 2, idleSeconds: READER_IDLE_SECONDS, outOfMemory });
  const deadline = setTimeout(() => reader.end(tooSlow()), seconds * 1000);
  const memoryCheck = setInterval(async () => {
    if ((await reader.memoryUsed()) > megabytes(memoryMb)) reader.end(outOfMemory());
  }, MEMORY_CHECK_MS);
  try {
    return await reader.ask(upload);
  } finally {
    if (!reader.ended && (await reader.memoryUsed()) > megabytes(REUSABLE_MB)) reader.end();
    clearTimeout(deadline);
    clearInterval(memoryCheck);
    idle.push(reader);
  }
}

/** Parses an uploaded file in a worker thread, waiting for a free thread if necessary. */
export async function readUpload(file: Omit<Upload, "limitMb">, limits: Limits): Promise<Parsed> {
  const limitMb = limits.documentMb;
  if (Buffer.byteLength(file.content, file.encoding) > megabytes(limitMb)) throw tooLarge("The document", limitMb);
  return turns.run(() => readInThread({ ...file, limitMb }, limits));
}
