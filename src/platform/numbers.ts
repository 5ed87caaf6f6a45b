// Keeps every digit of a number. A JSON number that a double would round is carried as a LongNumber, and every other
// number is a plain number. The console uses this file too, so it imports nothing.

const NINE = 0x39;

/** Whether this text is an integer beyond 2^53. Its first character rules out most text quickly. */
export const isLargeInteger = (text: string): boolean =>
  text.charCodeAt(0) <= NINE && /^-?[1-9]\d{15,}$/.test(text) && !Number.isSafeInteger(Number(text));

/** A number with more digits than a double holds. `String` gives its digits, and `Number` the nearest double. */
export class LongNumber {
  /** The number exactly as the JSON spelled it. */
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }

  toString(): string {
    return this.digits;
  }

  /**
   * A decimal stays a JSON number. An integer beyond 2^53 becomes a string, because a reader would round it, and a
   * rounded id names another record.
   */
  toJSON(): unknown {
    return isLargeInteger(this.digits) ? this.digits : JSON.rawJSON(this.digits);
  }
}

export type JsonNumber = number | LongNumber;

export const isNumber = (value: unknown): value is JsonNumber =>
  typeof value === "number" || value instanceof LongNumber;

/** Whether a value is a list or an object. Use this instead of `typeof`, which takes a LongNumber for an object. */
export const hasMembers = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !(value instanceof LongNumber);

/** Splits a decimal into sign × 0.`digits` × 10^`exponent`, without zeros at either end of the digits. */
export function splitDecimal(decimal: JsonNumber | string): { sign: number; digits: string; exponent: number } {
  const [, minus, whole = "", fraction = "", power = 0] =
    /^(-?)(\d*)\.?(\d*)(?:e([+-]?\d+))?$/i.exec(String(decimal)) ?? [];
  const { 0: digits = "", index = 0 } = /[1-9](?:\d*[1-9])?/.exec(whole + fraction) ?? {};
  if (digits === "") return { sign: 0, digits, exponent: 0 };
  return { sign: minus ? -1 : 1, digits, exponent: whole.length - index + Number(power) };
}

/**
 * Writes a small number without an exponent. JavaScript writes 0.00000001 as 1e-8, which a form parser may read as 1.
 */
export function plainText(number: JsonNumber): string {
  const text = String(number);
  if (!/e-\d\d?$/.test(text)) return text;
  const { sign, digits, exponent } = splitDecimal(text);
  return exponent <= 0 ? `${sign < 0 ? "-" : ""}0.${"0".repeat(-exponent)}${digits}` : text;
}

/** The pattern of a decimal written as text. It accepts what PostgreSQL's `numeric` accepts. */
export const DECIMAL_PATTERN = "^([+-]?(\\d+(\\.\\d*)?|\\.\\d+)([eE][+-]?\\d+)?|NaN|-?Infinity)$";

/** Compares two finite decimals exactly, and returns -1, 0 or 1. */
export function compareNumbers(first: JsonNumber | string, second: JsonNumber | string): number {
  const [a, b] = [splitDecimal(first), splitDecimal(second)];
  if (a.sign !== b.sign) return Math.sign(a.sign - b.sign);
  if (a.exponent !== b.exponent) return a.sign * Math.sign(a.exponent - b.exponent);
  if (a.digits === b.digits) return 0;
  return a.digits < b.digits ? -a.sign : a.sign;
}

/** Every decimal of up to this many digits survives a double. */
export const SAFE_DIGITS = 15;

/** The character class is repeated instead of counted with `{16}`, because V8 then searches twelve times as fast. */
const LONG_DIGITS = "[\\d.]".repeat(SAFE_DIGITS + 1);
const longDigits = new RegExp(LONG_DIGITS);
const LONG_NUMERAL = new RegExp(`${LONG_DIGITS}[\\d.]*(?:[eE][+-]?\\d+)?`, "g");

/** A quick test for a long run of digits. If it is false, the text holds no long number. */
export const hasLongDigits = (text: string): boolean => longDigits.test(text);

/** Finds each long run of digits, with its exponent if it has one. */
export const findLongDigits = (text: string): Iterable<RegExpExecArray> =>
  hasLongDigits(text) ? text.matchAll(LONG_NUMERAL) : [];

/**
 * Parses a JSON number into a double or a LongNumber. A number outside a double's range, such as 1e400 or 1e-400, stays
 * text.
 */
export function numberFrom(source: string): JsonNumber | string {
  const nearest = Number(source);
  if (!Number.isFinite(nearest) || (nearest === 0 && !hasLongDigits(source) && /^[^eE]*[1-9]/.test(source)))
    return source;
  if (source.length <= SAFE_DIGITS) return nearest;
  if (Math.abs(nearest) > Number.MAX_SAFE_INTEGER && isLargeInteger(source)) return new LongNumber(source);
  const printed = String(nearest);
  // 10000000000000000.00 survives a double, but would be written as an integer beyond 2^53.
  const isSafe =
    Math.abs(nearest) <= Number.MAX_SAFE_INTEGER ||
    !(isLargeInteger(printed) || isLargeInteger(source.replace(/e0$/, "")));
  if (isSafe && (printed === source || compareNumbers(source, printed) === 0)) return nearest;
  return hasLongDigits(source) ? new LongNumber(source.replace(/e0$/, "")) : nearest;
}

const BEFORE_A_NUMBER = ":,[- \n\r\t";

/**
 * Whether JSON text may hold a number that a double would round. It never misses one. A long id in quotes does not
 * count, and nor does 0.30000000000000004, which a double holds.
 */
export function mayHoldLongNumber(json: string): boolean {
  for (const { 0: numeral, index } of findLongDigits(json))
    if (BEFORE_A_NUMBER.includes(json.charAt(index - 1)) && typeof numberFrom(numeral) !== "number") return true;
  return false;
}

/**
 * Parses JSON, and calls `read` with the text of each number to get its value. This is several times slower than
 * `JSON.parse`.
 */
export const parseNumbersWith = (json: string, read: (source: string) => unknown) =>
  JSON.parse(json, (_key, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && context?.source ? read(context.source) : value,
  );

/**
 * Parses JSON that Countersign wrote itself. Writing the value out again gives the same JSON, and so the same digest.
 */
export const parseExact = (json: string) =>
  mayHoldLongNumber(json)
    ? parseNumbersWith(json, (source) => (String(Number(source)) === source ? Number(source) : numberFrom(source)))
    : JSON.parse(json);

export const holdsLongNumber = (value: unknown): boolean =>
  hasMembers(value) ? Object.values(value).some(holdsLongNumber) : value instanceof LongNumber;

/** Returns a copy of a JSON value in which each long number is replaced. */
export function mapLongNumbers(value: unknown, replace: (long: LongNumber) => unknown): unknown {
  if (!hasMembers(value)) return value instanceof LongNumber ? replace(value) : value;
  if (Array.isArray(value)) return value.map((item) => mapLongNumbers(item, replace));
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, mapLongNumbers(child, replace)]));
}

/** Turns each integer beyond 2^53 into a string, as in Countersign's own answers. */
export const withIntegersAsText = (value: unknown): unknown =>
  holdsLongNumber(value) ? mapLongNumbers(value, (long) => (isLargeInteger(long.digits) ? long.digits : long)) : value;

/**
 * Rounds long decimals, and turns large integers into strings. Use it for metadata such as a schema, and never for
 * data.
 */
export const withoutLongNumbers = (value: unknown): unknown =>
  mapLongNumbers(value, ({ digits }) => (isLargeInteger(digits) ? digits : Number(digits)));

/** `JSON.stringify`, with the text of each long number given by `spell`. */
function stringifyWith(value: unknown, spell: (long: LongNumber) => string): string {
  const json = JSON.stringify(value);
  if (!hasLongDigits(json)) return json;
  return JSON.stringify(value, function (this: Record<string, unknown>, key, converted: unknown) {
    const original = this[key];
    return original instanceof LongNumber ? JSON.rawJSON(spell(original)) : converted;
  });
}

/** Writes JSON for a request to a system. An integer beyond 2^53 that arrived as a number is sent on as a number. */
export const requestJson = (value: unknown): string => stringifyWith(value, String);

/**
 * Writes JSON for the store, from which `parseExact` recovers every long number. A large integer is marked with "e0",
 * because 100000000000000000000 without a mark could also be the double 1e20.
 */
export const storedJson = (value: unknown): string =>
  stringifyWith(value, ({ digits }) => (isLargeInteger(digits) ? `${digits}e0` : digits));

/** Returns the next double away from zero, or towards zero if `step` is -1. */
export function adjacentDouble(double: number, step: 1 | -1): number {
  const bytes = new DataView(new ArrayBuffer(8));
  bytes.setFloat64(0, double);
  bytes.setBigUint64(0, bytes.getBigUint64(0) + BigInt(step));
  return bytes.getFloat64(0);
}

/**
 * Returns the nearest double that compares with every number of up to 15 digits as the long number does. So
 * 500.00000000000000001 becomes the double just above 500, and not 500.
 */
export function comparableDouble(long: LongNumber): number {
  const nearest = Number(long);
  const side = compareNumbers(long, nearest);
  if (side === 0 || splitDecimal(nearest).digits.length > SAFE_DIGITS) return nearest;
  return adjacentDouble(nearest, side === splitDecimal(long).sign ? 1 : -1);
}
