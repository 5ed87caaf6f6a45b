import { createHash } from "node:crypto";
import { CountersignError } from "./errors.ts";
import { hasMembers, LongNumber, mayHoldLongNumber, numberFrom, parseNumbersWith, partsOf } from "./numbers.ts";

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject => hasMembers(value) && !Array.isArray(value);

export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

/**
 * Checks the depth, and tells whether a number may be outside a double's range, as 1e400 and 1e-400 are. Every request and
 * response is walked, so this makes no copies.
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

/** Parses outside JSON. A number that a double would round becomes a LongNumber. */
export function parseJson(text: string, maxDepth: number): unknown {
  const value: unknown = JSON.parse(text);
  return mayBeOutOfRange(text, value, maxDepth) || mayHoldLongNumber(text) ? parseNumbersWith(text, numberFrom) : value;
}

export const mapValues = <From, To>(object: Record<string, From>, map: (value: From, key: string) => To) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));

/** Keys are sorted, and a long decimal has one spelling: a zero at its end, or an exponent, changes nothing. */
function canonical(_key: string, value: unknown): unknown {
  if (JSON.isRawJSON(value)) {
    const { sign, digits, exponent } = partsOf(value.rawJSON);
    return JSON.rawJSON(`${sign < 0 ? "-" : ""}0.${digits || 0}e${exponent}`);
  }
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

const sha256 = (json: string) => createHash("sha256").update(json).digest("hex");

/** SHA-256 of a value's JSON, whatever the order of its keys. */
export const digestOf = (value: unknown): string => sha256(JSON.stringify(value, canonical));

/** A leading zero marks an identifier, such as an account number. */
const DECIMAL = /^-?(0|[1-9]\d{0,60})(\.\d{1,60})?$/;

function decimalAsNumber(value: unknown): unknown {
  const number = typeof value === "string" && DECIMAL.test(value) ? numberFrom(value) : value;
  return number instanceof LongNumber ? number.toJSON() : number;
}

/** As `digestOf`, but 12.5 and "12.50" are the same, as they are to a system that takes an amount in either form. */
export const digestOfValues = (value: unknown): string =>
  sha256(JSON.stringify(value, (key, each) => canonical(key, decimalAsNumber(each))));

/** The value at a path such as `company.name` or `items[0].id`. */
export const valueAt = (value: unknown, path: string): unknown =>
  (path.match(/[^.[\]]+/g) ?? []).reduce<unknown>(
    (node, key) => (hasMembers(node) && Object.hasOwn(node, key) ? Reflect.get(node, key) : undefined),
    value,
  );
