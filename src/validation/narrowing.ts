// Checks an input against a grant's `narrow` schema, using exact values: 500.00000000000000001 is over 500, as a number
// and as text. Ajv knows only doubles, so it checks a rounded copy, and the keywords that compare numbers look up the
// original.
import type { ErrorObject, SchemaValidateFunction } from "ajv";
import { Ajv2020 } from "ajv/dist/2020.js";
import type { InputIssue } from "../platform/errors.ts";
import { asArray, asObject, digestOf, type JsonObject, mapValues } from "../platform/json.ts";
import {
  comparableDouble,
  compareNumbers,
  hasMembers,
  holdsLongNumber,
  isLargeInteger,
  isNumber,
  LongNumber,
  splitDecimal,
} from "../platform/numbers.ts";
import { causesAmong, toInputIssue } from "./input.ts";
import { validateWithTimeout } from "./patterns.ts";

interface Keyword {
  isMet(value: unknown, term: unknown): boolean;
  message(term: unknown): string;
}

/**
 * Only a number or a plain decimal string is an amount. The system might read other text, such as "1e9", as a larger
 * value.
 */
const isAmount = (value: unknown) => isNumber(value) || (typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value));

const bound = (words: string, allowed: number[]): Keyword => ({
  isMet: (value, term) => isAmount(value) && allowed.includes(compareNumbers(String(value), String(term))),
  message: (term) => `must be a number ${words} ${term}`,
});

/** Multiplying by a higher power of ten cannot change whether there is a remainder, so the exponent is capped. */
const MAX_SHIFT = 1000;

function isMultiple(value: unknown, step: unknown): boolean {
  const [a, b] = [splitDecimal(String(value)), splitDecimal(String(step))];
  const shift = a.exponent - a.digits.length - (b.exponent - b.digits.length);
  if (a.sign === 0 || shift < 0) return a.sign === 0;
  return (BigInt(a.digits) * 10n ** BigInt(Math.min(shift, MAX_SHIFT))) % BigInt(b.digits) === 0n;
}

const isSame = (a: unknown, b: unknown) =>
  typeof a === "object" || typeof b === "object" ? digestOf(a) === digestOf(b) : a === b;

const KEYWORDS: Record<string, Keyword> = {
  const: { isMet: isSame, message: (term) => `must be ${JSON.stringify(term)}` },
  enum: {
    isMet: (value, term) => asArray(term).some((choice) => isSame(value, choice)),
    message: (term) => `must be one of ${JSON.stringify(asArray(term).slice(0, 20))}`,
  },
  maximum: bound("at most", [-1, 0]),
  minimum: bound("at least", [0, 1]),
  exclusiveMaximum: bound("below", [-1]),
  exclusiveMinimum: bound("above", [1]),
  multipleOf: {
    isMet: (value, term) => !isNumber(value) || isMultiple(value, term),
    message: (term) => `must be a multiple of ${term}`,
  },
};

/** Maps each list and object in a rounded copy to its original. */
const originals = new WeakMap<object, object>();

/**
 * Rounds to a double without turning a decimal into an integer. A very large double has no fraction, so 0.5 stands in
 * for it; only the `type` keyword sees this value.
 */
function doubleOfSameType(long: LongNumber): number {
  const [double, { digits, exponent }] = [comparableDouble(long), splitDecimal(long)];
  return Number.isInteger(double) && digits.length > exponent ? 0.5 : double;
}

function copyForAjv(value: unknown): unknown {
  if (value instanceof LongNumber) return isLargeInteger(value.digits) ? value.digits : doubleOfSameType(value);
  if (!hasMembers(value)) return value;
  const copy = Array.isArray(value) ? value.map(copyForAjv) : mapValues(asObject(value), copyForAjv);
  originals.set(copy, value);
  return copy;
}

function originalOf(value: unknown, parent: object | undefined, key: PropertyKey = ""): unknown {
  if (hasMembers(value)) return originals.get(value) ?? value;
  const originalParent = typeof value === "number" && parent && originals.get(parent);
  return originalParent ? Reflect.get(originalParent, key) : value;
}

function exactCheck(keyword: string, { isMet, message }: Keyword): SchemaValidateFunction {
  const check: SchemaValidateFunction = (rounded, value, schema, place) => {
    const term = originalOf(rounded, schema, keyword);
    if (isMet(originalOf(value, place?.parentData, place?.parentDataProperty), term)) return true;
    check.errors = [{ keyword: "exact", message: message(term), params: {} }];
    return false;
  };
  return check;
}

/** Rewords the errors that would mislead here: the operation may well accept a field that the grant forbids. */
function issueUnderTerms(error: ErrorObject): InputIssue {
  const issue = toInputIssue(error);
  if (error.keyword === "additionalProperties") return { ...issue, message: "must be left out" };
  return error.keyword === "not" ? { ...issue, message: "has a field or a value that the grant rules out" } : issue;
}

/** Returns what is wrong with an input. The list is empty if the input meets the schema. */
type Narrowing = (input: JsonObject) => InputIssue[];

const narrowings = new WeakMap<JsonObject, Narrowing>();

/** Compiles a `narrow` schema, and caches the result. Throws if the schema is invalid or has an unknown keyword. */
export function compileNarrowing(schema: JsonObject): Narrowing {
  const cached = narrowings.get(schema);
  if (cached) return cached;
  const ajv = new Ajv2020({ strict: false, strictSchema: true, ownProperties: true, logger: false });
  // With `$async`, validation would return a promise, which is truthy and so would count as a pass.
  ajv.removeKeyword("$async");
  for (const [keyword, rule] of Object.entries(KEYWORDS))
    ajv.removeKeyword(keyword).addKeyword({ keyword, validate: exactCheck(keyword, rule) });
  const validate = ajv.compile(asObject(copyForAjv(schema)));
  const narrowing: Narrowing = (input) =>
    validateWithTimeout(validate, holdsLongNumber(input) ? copyForAjv(input) : input)
      ? []
      : causesAmong(validate.errors).map(issueUnderTerms);
  narrowings.set(schema, narrowing);
  return narrowing;
}
