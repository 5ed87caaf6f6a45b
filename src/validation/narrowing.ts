// A grant's `narrow` binds the exact value: 500.00000000000000001 is over 500, as a number and as text. Ajv knows only
// doubles, so it checks a copy, and the keywords that look at a number's value look it up in the original.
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
import { issueOf } from "./input.ts";
import { passesInTime } from "./patterns.ts";

interface Keyword {
  holds(value: unknown, term: unknown): boolean;
  message(term: unknown): string;
}

/** Anything but a plain decimal fails, since the system might read it as a larger one. */
const isAmount = (value: unknown) => isNumber(value) || (typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value));

const bound = (words: string, allowed: number[]): Keyword => ({
  holds: (value, term) => isAmount(value) && allowed.includes(compareNumbers(String(value), String(term))),
  message: (term) => `must be a number ${words} ${term}`,
});

/** More zeros than this change no remainder, so they are not multiplied out. */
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
  const: { holds: isSame, message: (term) => `must be ${JSON.stringify(term)}` },
  enum: {
    holds: (value, term) => asArray(term).some((choice) => isSame(value, choice)),
    message: (term) => `must be one of ${JSON.stringify(asArray(term).slice(0, 20))}`,
  },
  maximum: bound("at most", [-1, 0]),
  minimum: bound("at least", [0, 1]),
  exclusiveMaximum: bound("below", [-1]),
  exclusiveMinimum: bound("above", [1]),
  multipleOf: {
    holds: (value, term) => !isNumber(value) || isMultiple(value, term),
    message: (term) => `must be a multiple of ${term}`,
  },
};

/** The original of each list and object in a copy. */
const originals = new WeakMap<object, object>();

/** A double this large has no fraction. Any fraction will do in its place, since only `type` looks at it. */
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
  const holder = typeof value === "number" && parent && originals.get(parent);
  return holder ? Reflect.get(holder, key) : value;
}

function exactCheck(keyword: string, { holds, message }: Keyword): SchemaValidateFunction {
  const check: SchemaValidateFunction = (rounded, value, schema, place) => {
    const term = originalOf(rounded, schema, keyword);
    if (holds(originalOf(value, place?.parentData, place?.parentDataProperty), term)) return true;
    check.errors = [{ keyword: "exact", message: message(term), params: {} }];
    return false;
  };
  return check;
}

/** Ajv's words for these are its own, and the operation itself may well take the field. */
function issueUnderTerms(error: ErrorObject): InputIssue {
  const issue = issueOf(error);
  if (["additionalProperties", "false schema"].includes(error.keyword))
    return { ...issue, message: "must be left out" };
  return error.keyword === "not" ? { ...issue, message: "has a field or a value that the grant rules out" } : issue;
}

/** Gives what is wrong with an input, or nothing if the input meets the schema. */
type Narrowing = (input: JsonObject) => InputIssue[];

const narrowings = new WeakMap<JsonObject, Narrowing>();

/** Throws for a schema that is faulty or has a keyword that would be ignored. */
export function narrowingOf(schema: JsonObject): Narrowing {
  const known = narrowings.get(schema);
  if (known) return known;
  const ajv = new Ajv2020({ strict: false, strictSchema: true, ownProperties: true, logger: false });
  // With this, a check would give a promise, which reads as a pass.
  ajv.removeKeyword("$async");
  for (const [keyword, rule] of Object.entries(KEYWORDS))
    ajv.removeKeyword(keyword).addKeyword({ keyword, validate: exactCheck(keyword, rule) });
  const validate = ajv.compile(asObject(copyForAjv(schema)));
  const narrowing: Narrowing = (input) =>
    passesInTime(validate, holdsLongNumber(input) ? copyForAjv(input) : input)
      ? []
      : (validate.errors ?? []).map(issueUnderTerms);
  narrowings.set(schema, narrowing);
  return narrowing;
}
