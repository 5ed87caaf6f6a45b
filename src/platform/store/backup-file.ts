// Reads and writes backup files. A backup is gzipped JSON with one value on each line: a header, a dump, and a row
// count.
import { createReadStream, createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline as pipe } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { z } from "zod";
import { CountersignError, messageOf } from "../errors.ts";
import { megabytes } from "../limits.ts";
import { version } from "../package.ts";
import type { Dump } from "./dump.ts";
import { isKnownSchema } from "./schema.ts";

const FORMAT = "countersign backup";
/** Lines are compressed in pieces of about this size, because each piece costs a round trip to another thread. */
const PIECE_LENGTH = 64 * 1024;
const MAX_HEADER_BYTES = 1024;
/** This is about the longest string that JavaScript can hold, so no backup has a longer line. */
const MAX_LINE_BYTES = megabytes(500);
const NEWLINE = 0x0a;

const headerSchema = z.object({ format: z.literal(FORMAT), version: z.string(), schema: z.string() });
const markerSchema = z.union([
  z.object({ table: z.string(), columns: z.array(z.string()) }),
  z.object({ rows: z.number() }),
]);

/**
 * Writes a backup and returns the number of rows. The file gets its final name only once it is complete and on disk.
 */
export async function writeBackup(file: string, dump: Dump): Promise<number> {
  let rows = 0;
  async function* pieces() {
    let piece = "";
    for await (const line of dump) {
      if (Array.isArray(line)) rows += 1;
      piece += `${JSON.stringify("schema" in line ? { format: FORMAT, version, ...line, madeAt: new Date() } : line)}\n`;
      if (piece.length < PIECE_LENGTH) continue;
      yield piece;
      piece = "";
    }
    yield `${piece}${JSON.stringify({ rows })}\n`;
  }
  const partial = `${file}.${process.pid}.partial`;
  try {
    await pipeline(pieces, createGzip(), createWriteStream(partial, { mode: 0o600, flags: "wx", flush: true }));
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true });
    throw new CountersignError("unavailable", `Could not write ${file}: ${messageOf(error)}`);
  }
  return rows;
}

async function* readJsonLines(file: string): AsyncGenerator<unknown> {
  let parts: Buffer[] = [];
  let [size, limit] = [0, MAX_HEADER_BYTES];
  // An error in either stream is thrown by the loop below.
  const chunks: AsyncIterable<Buffer> = pipe(createReadStream(file), createGunzip(), () => {});
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      yield JSON.parse(Buffer.concat([...parts, chunk.subarray(start, end)]).toString());
      [parts, size, limit, start] = [[], 0, MAX_LINE_BYTES, end + 1];
    }
    parts.push(chunk.subarray(start));
    size += chunk.length - start;
    if (size > limit) throw new RangeError("a line is too long");
  }
}

function readHeaderSchema(file: string, value: unknown): string {
  const header = headerSchema.parse(value);
  if (isKnownSchema(header.schema)) return header.schema;
  const message = `${file} was made by Countersign ${header.version}, whose tables are newer than this release's. Restore it with that release.`;
  throw new CountersignError("invalid_input", message);
}

/**
 * Reads a backup. If the file is incomplete, this may throw only after the last row, so load the rows inside a
 * transaction.
 */
export async function* readBackup(file: string): Dump {
  let [lines, rows, isComplete] = [0, 0, false];
  try {
    for await (const value of readJsonLines(file)) {
      if (lines++ === 0) yield { schema: readHeaderSchema(file, value) };
      else if (Array.isArray(value)) {
        rows += 1;
        yield value;
      } else {
        const marker = markerSchema.parse(value);
        isComplete = "rows" in marker && marker.rows === rows;
        if ("table" in marker) yield marker;
      }
    }
    if (!isComplete) throw new RangeError("rows are missing");
  } catch (error) {
    if (error instanceof CountersignError) throw error;
    const cause =
      error instanceof z.ZodError || error instanceof SyntaxError ? "its content has another format" : messageOf(error);
    const message = `${file} is not a whole Countersign backup (${cause}), and nothing was restored. Give a file just as \`countersign backup\` wrote it.`;
    throw new CountersignError("invalid_input", message);
  }
}
