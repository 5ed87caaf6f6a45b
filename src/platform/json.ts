import { createHash } from "node:crypto";
import { CountersignError } from "./errors.ts";
import { joinDottedKeys, keysOfPath, keyToStep, stepToKey } from "./field-paths.ts";
import { hasMembers, LongNumber, mayHoldLongNumber, numberFrom, parseNumbersWith, splitDecimal } from "./numbers.ts";

export type JsonObject = Record<string, unknown>;

/** Whether a value is a JSON object: not null, not a list and not a LongNumber. */
export const isObject = (value: unknown): value is JsonObject => hasMembers(value) && !Array.isArray(value);

/** Returns the value if it is a list, or else an empty list. */
export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Returns the value if it is a JSON object, or else an empty object. */
export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

/**
 * Returns whether a number may be outside a double's range, as 1e400 and 1e-400 are, and throws if the value is nested
 * too deeply. This runs on every request and response, so it makes no copies.
 */
function mayBeOutOfRange(text: string, parsed: unknown, maxDepth: number): boolean {
  let [hasInfinity, hasZero] = [false, false];
  function visit(value: unknown, depth: number) {
    if (value === 0) hasZero = true;
    else if (typeof value === "number") hasInfinity ||= !Number.isFinite(value);
    else if (typeof value === "object" && value !== null) visitMembers(value, depth);
  }
  function visitMembers(value: object, depth: number) {
    if (depth === maxDepth)
      throw new CountersignError("limit_exceeded", `The JSON is nested more than ${maxDepth} levels deep.`);
    if (Array.isArray(value)) for (let at = 0; at < value.length; at++) visit(value[at], depth + 1);
    else if (isObject(value)) for (const key in value) visit(value[key], depth + 1);
  }
  visit(parsed, 0);
  return hasInfinity || (hasZero && /[eE]-\d\d\d+(?:[,\]}\s]|$)/.test(text));
}

/** Parses JSON from outside, within a depth limit. A number that a double would round becomes a LongNumber. */
export function parseJson(text: string, maxDepth: number): unknown {
  const value: unknown = JSON.parse(text);
  return mayBeOutOfRange(text, value, maxDepth) || mayHoldLongNumber(text) ? parseNumbersWith(text, numberFrom) : value;
}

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
