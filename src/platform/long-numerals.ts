// Parses JSON that holds long numbers at nearly the speed of `JSON.parse`. A reviver would be called for every value, so
// each long number is swapped for a marker string before parsing instead, and the marker is swapped back afterwards.
import { randomBytes } from "node:crypto";
import { findLongDigits, type JsonNumber, numberFrom } from "./numbers.ts";

/** A number in JSON text that a double would round. */
export interface LongNumeral {
  start: number;
  end: number;
  value: JsonNumber | string;
}

/** No text from outside can hold this, because no marker ever leaves the parser. */
const SECRET = randomBytes(12).toString("base64url");
const MARKER = `\0${SECRET}`;

const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;
const BEFORE_A_VALUE = ":,[ \n\r\t";
const AFTER_A_VALUE = /[ \n\r\t]*(?:[,\]}]|$)/y;
const [QUOTE, BACKSLASH] = [0x22, 0x5c];

/** Finds every long number, along with any text inside a string that looks just like one. */
function findCandidates(json: string): LongNumeral[] {
  const found: LongNumeral[] = [];
  for (const { 0: digits, index } of findLongDigits(json)) {
    const [start, end] = [json[index - 1] === "-" ? index - 1 : index, index + digits.length];
    AFTER_A_VALUE.lastIndex = end;
    if (!BEFORE_A_VALUE.includes(json.charAt(start - 1)) || !AFTER_A_VALUE.test(json)) continue;
    const numeral = json.slice(start, end);
    const value = JSON_NUMBER.test(numeral) ? numberFrom(detached(numeral)) : 0;
    if (typeof value !== "number") found.push({ start, end, value });
  }
  return found;
}

/** Returns a copy. V8 keeps a slice as a view of its source, which would stay in memory for as long as the number does. */
const detached = (slice: string): string => ` ${slice}`.trimStart();

function outsideStrings(json: string, candidates: LongNumeral[]): LongNumeral[] {
  let at = 0;
  let isInString = false;
  return candidates.filter(({ start }) => {
    for (; at < start; at++) {
      const code = json.charCodeAt(at);
      if (code === BACKSLASH) at++;
      else if (code === QUOTE) isInString = !isInString;
    }
    return !isInString;
  });
}

/** Returns the text in pieces, with each of these numbers spelled anew. */
export function respell(
  json: string,
  numerals: LongNumeral[],
  spell: (numeral: LongNumeral, index: number) => string,
): string[] {
  const pieces: string[] = [];
  let from = 0;
  for (const [index, numeral] of numerals.entries()) {
    pieces.push(json.slice(from, numeral.start), spell(numeral, index));
    from = numeral.end;
  }
  pieces.push(json.slice(from));
  return pieces;
}

function parseWith(json: string, numerals: LongNumeral[]) {
  const marked: unknown = JSON.parse(
    respell(json, numerals, (_numeral, index) => `"\\u0000${SECRET}${index}"`).join(""),
  );
  return { marked, numerals };
}

/** Parses JSON into a value that has a marker in place of each long number. */
export function parseWithMarkers(json: string): { marked: unknown; numerals: LongNumeral[] } {
  const candidates = findCandidates(json);
  if (candidates.length === 0) return { marked: JSON.parse(json), numerals: candidates };
  try {
    return parseWith(json, candidates);
  } catch {
    // A marker inside a string ends that string and leaves a backslash outside it, so such a mistake never parses.
    // If the text itself is at fault, this throws the error with its true position.
    const unmarked: unknown = JSON.parse(json);
    const numerals = outsideStrings(json, candidates);
    return numerals.length === 0 ? { marked: unmarked, numerals } : parseWith(json, numerals);
  }
}

/** Returns the number that a marker stands for. Any other string is returned as it is. */
export const unmark = (text: string, numerals: LongNumeral[]): unknown =>
  text.charCodeAt(0) === 0 && text.startsWith(MARKER) ? numerals[Number(text.slice(MARKER.length))]?.value : text;
