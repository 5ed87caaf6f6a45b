import type { Readable } from "node:stream";
import { CountersignError } from "./errors.ts";
import { megabytes } from "./limits.ts";

export const tooLarge = (what: string, limitMb: number) =>
  new CountersignError("limit_exceeded", `${what} is larger than the limit of ${limitMb} MB.`);

/** Reads a stream whole, or stops at the limit. The stream stays open, so that its sender can still be answered. */
export async function readAtMost(stream: Readable, limitMb: number, what: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > megabytes(limitMb)) throw tooLarge(what, limitMb);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}
