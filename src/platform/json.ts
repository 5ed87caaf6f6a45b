import { createHash } from "node:crypto";
import { CountersignError } from "./errors.ts";
import { joinDottedKeys, keysOfPath, keyToStep, stepToKey } from "./field-paths.ts";
import { parseWithMarkers, respell, unmark } from "./long-numerals.ts";
import { hasMembers, LongNumber, numberFrom, parseNumbersWith, splitDecimal } from "./numbers.ts";

export type JsonObject = Record<string, unknown>;

/** Whether a value is a JSON object: not null, not a list and not a LongNumber. */
export const isObject = (value: unknown): value is JsonObject => hasMembers(value) && !Array.isArray(value);

/** Returns the value if it is a list, or else an empty list. */
export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Returns the value if it is a JSON object, or else an empty object. */
export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

const TINY_NUMBER = /[eE]-\d\d\d+(?:[,\]}\s]|$)/;

/**
 * Like `parseJson`, but it also gives `json`, which returns pieces of text that say what `JSON.stringify` of the value would.
 * This runs on every request and response, so it walks the value once and makes no copies.
 */
export function parseJsonWithText(text: string, maxDepth: number): { value: unknown; json(): string[] } {
  const { marked, numerals } = parseWithMarkers(text);
  const hasMarkers = numerals.length > 0;
  let hasInfinity = false;
  let hasZero = false;

  /** Returns the value, or the long number that it marks. */
  function visit(value: unknown, depth: number): unknown {
    if (typeof value === "string") return hasMarkers ? unmark(value, numerals) : value;
    if (value === 0) hasZero = true;
    else if (typeof value === "number") hasInfinity ||= !Number.isFinite(value);
    else if (typeof value === "object" && value !== null) visitMembers(value, depth + 1);
    return value;
  }
  function visitMembers(value: object, depth: number) {
    if (depth > maxDepth)
      throw new CountersignError("limit_exceeded", `The JSON is nested more than ${maxDepth} levels deep.`);
    if (Array.isArray(value))
      for (let at = 0; at < value.length; at++) {
        const exact = visit(value[at], depth);
        if (hasMarkers && exact !== value[at]) value[at] = exact;
      }
    else if (isObject(value))
      for (const key in value) {
        const exact = visit(value[key], depth);
        if (hasMarkers && exact !== value[key]) value[key] = exact;
      }
  }
  const value = visit(marked, 0);
  if (!hasInfinity && !(hasZero && TINY_NUMBER.test(text)))
    return { value, json: () => respell(text, numerals, (numeral) => JSON.stringify(numeral.value)) };
  // A number may be outside a double's range, as 1e400 and 1e-400 are. That is rare enough for the slow way.
  const exact = parseNumbersWith(text, numberFrom);
  return { value: exact, json: () => [JSON.stringify(exact)] };
}

/** Parses JSON from outside, within a depth limit. A number that a double would round becomes a LongNumber. */
export const parseJson = (text: string, maxDepth: number): unknown => parseJsonWithText(text, maxDepth).value;

export function mapValues<Key extends string, From, To>(
  object: Record<Key, From>,
  map: (value: From, key: string) => To,
): Record<Key, To>;
export function mapValues<From, To>(object: Record<string, From>, map: (value: From, key: string) => To) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));
}

/**
 * A JSON replacer that sorts keys and gives each long decimal one spelling, whatever its trailing zeros or exponent.
 */
function canonical(_key: string, value: unknown): unknown {
  if (JSON.isRawJSON(value)) {
    const { sign, digits, exponent } = splitDecimal(value.rawJSON);
    return JSON.rawJSON(`${sign < 0 ? "-" : ""}0.${digits || 0}e${exponent}`);
  }
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

const sha256 = (json: string) => createHash("sha256").update(json).digest("hex");

/** Returns the SHA-256 of a value's JSON. The order of keys makes no difference. */
export const digestOf = (value: unknown): string => sha256(JSON.stringify(value, canonical));

/**
 * Matches a decimal in a string. Digits with a leading zero do not match, since they are an identifier such as an
 * account number.
 */
const DECIMAL = /^-?(0|[1-9]\d{0,60})(\.\d{1,60})?$/;

function decimalAsNumber(value: unknown): unknown {
  const number = typeof value === "string" && DECIMAL.test(value) ? numberFrom(value) : value;
  return number instanceof LongNumber ? number.toJSON() : number;
}

/** Like `digestOf`, but 12.5 and "12.50" get the same digest, because many systems accept an amount in either form. */
export const digestOfValues = (value: unknown): string =>
  sha256(JSON.stringify(value, (key, each) => canonical(key, decimalAsNumber(each))));

/** Returns the value that these keys lead to, or undefined if there is none. */
export const valueAtKeys = (value: unknown, keys: string[]): unknown =>
  keys.reduce<unknown>(
    (node, key) => (hasMembers(node) && Object.hasOwn(node, key) ? Reflect.get(node, key) : undefined),
    value,
  );

/** Returns the value at a path such as `company.name` or `items[0]["@odata.id"]`, or undefined if there is none. */
export function valueAt(value: unknown, path: string): unknown {
  const keys = keysOfPath(path);
  const found = valueAtKeys(value, keys);
  if (found !== undefined) return found;
  const at = (steps: string[]) => valueAtKeys(value, steps.map(stepToKey));
  return at(joinDottedKeys(keys.map(keyToStep), (steps) => at(steps) !== undefined));
}
