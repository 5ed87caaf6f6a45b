import { invalidField } from "../platform/errors.ts";

const LARGEST_KB = 1_000_000;

export const RESULT_SIZES = `a whole number of kilobytes from 1 to ${LARGEST_KB}`;

/** Reads the size above which an output is kept instead of shown. The endpoint's address and the stdio bridge both take one. */
export function parseMaxResultKb(text: string): number {
  if (/^[1-9]\d*$/.test(text) && Number(text) <= LARGEST_KB) return Number(text);
  throw invalidField("maxResultKb", `must be ${RESULT_SIZES}, as in /mcp?maxResultKb=64`);
}
