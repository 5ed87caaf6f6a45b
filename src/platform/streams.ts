import type { Readable } from "node:stream";
import { CountersignError } from "./errors.ts";
import { megabytes } from "./limits.ts";

/** Builds the `limit_exceeded` error for something that is over a size limit. */
export const tooLarge = (what: string, limitMb: number) =>
  new CountersignError("limit_exceeded", `${what} is larger than the limit of ${limitMb} MB.`);

/** Like `Buffer.concat`, but it does not copy the only chunk of a small body. */
export const joinChunks = (chunks: Buffer[]): Buffer => (chunks.length === 1 && chunks[0]) || Buffer.concat(chunks);

/**
 * Reads a whole stream, or rejects once it passes the limit. The stream stays open, so that its sender can still be
 * answered.
 */
export function readAtMost(stream: Readable, limitMb: number, what: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    stream.on("error", reject).on("end", () => resolve(joinChunks(chunks)));
    stream.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= megabytes(limitMb)) return chunks.push(chunk);
      stream.pause();
      reject(tooLarge(what, limitMb));
    });
  });
}
