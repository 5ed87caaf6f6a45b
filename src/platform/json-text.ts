// Writes a call's result as JSON. Writing a large output anew costs nearly as much as parsing it did, so the text that it
// was parsed from is used instead, where that says the same.
import { hasMembers } from "./numbers.ts";

const SLICE_BYTES = 192 * 1024;
/** One UTF-16 code unit takes at most this many bytes of UTF-8. */
const BYTES_PER_UNIT = 3;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;

const remembered = new WeakMap<object, string[]>();

/**
 * Remembers the JSON text of a large value, in pieces. Nothing may change the value afterwards, and the text must hold no
 * secret. Indented text is not kept, because a model would have to read its spaces.
 */
export function rememberJson(value: unknown, pieces: string[]): void {
  const trimmed = pieces.map((piece) => piece.trim());
  const isIndented = trimmed.some((piece) => piece.includes("\n") || piece.includes("\r") || piece.includes("\t"));
  if (hasMembers(value) && !isIndented) remembered.set(value, trimmed);
}

/** Returns a value's JSON, which is the remembered text if it has one. */
export const jsonOf = (value: unknown): string =>
  (hasMembers(value) && remembered.get(value)?.join("")) || JSON.stringify(value);

const bytesOf = (pieces: string[]) => pieces.reduce((sum, piece) => sum + Buffer.byteLength(piece), 0);

/** The size of a value's JSON in UTF-8. */
export const jsonBytes = (value: unknown): number =>
  bytesOf((hasMembers(value) && remembered.get(value)) || [JSON.stringify(value) ?? ""]);

/** The result that was measured last, and its JSON. Most are written out straight afterwards. */
let measured: { result: object; pieces: string[] } | undefined;

/** The size of a result's JSON in UTF-8. Nothing may change the result afterwards, since a small one's text is reused. */
export function resultBytes(result: object): number {
  const pieces = resultJson(result);
  const bytes = bytesOf(pieces);
  measured = bytes <= SLICE_BYTES ? { result, pieces } : undefined;
  return bytes;
}

/** Returns a result's JSON in pieces, because to join them would copy the remembered text of its `output`. */
export function resultJson(result: object): string[] {
  if (measured?.result === result) return measured.pieces;
  const output = "output" in result && hasMembers(result.output) ? remembered.get(result.output) : undefined;
  if (!output) return [JSON.stringify(result)];
  const members = Object.entries(result)
    .filter(([, value]) => value !== undefined)
    .flatMap(([key, value], index) => [
      `${index === 0 ? "{" : ","}${JSON.stringify(key)}:`,
      ...(key === "output" ? output : [JSON.stringify(value)]),
    ]);
  return [...members, "}"];
}

/** Yields the text as UTF-8. The slices share one buffer, so each must be used up before the next is asked for. */
export function* slicesOf(pieces: string[]): Generator<Uint8Array> {
  const buffer = Buffer.allocUnsafe(SLICE_BYTES);
  let length = 0;
  for (const piece of pieces)
    for (let from = 0; from < piece.length; ) {
      let to = Math.min(piece.length, from + Math.floor((SLICE_BYTES - length) / BYTES_PER_UNIT));
      // A character of two code units must not be cut in two.
      if ((piece.codePointAt(to - 1) ?? 0) > 0xffff) to--;
      length += buffer.write(piece.slice(from, to), length);
      from = to;
      if (length < SLICE_BYTES / 2) continue;
      yield buffer.subarray(0, length);
      length = 0;
    }
  yield buffer.subarray(0, length);
}

function escapeInto(escaped: Uint8Array, json: Uint8Array): number {
  let length = 0;
  for (let at = 0, end = json.length; at < end; at++) {
    const byte = json[at] ?? 0;
    if (byte === QUOTE || byte === BACKSLASH) escaped[length++] = BACKSLASH;
    escaped[length++] = byte;
  }
  return length;
}

/**
 * Like `slicesOf`, but it escapes the JSON for use inside a JSON string, in half the time of `JSON.stringify`. The
 * JSON must have no line breaks or tabs between its values, so that only quotes and backslashes need an escape.
 */
export function* escapedSlicesOf(pieces: string[]): Generator<Uint8Array> {
  const escaped = Buffer.allocUnsafe(SLICE_BYTES * 2);
  for (const slice of slicesOf(pieces)) yield escaped.subarray(0, escapeInto(escaped, slice));
}
