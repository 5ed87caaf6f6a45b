// Functions for JSON values. As on the server, a number that a double would round keeps all its digits.
import { appendKey } from "../src/platform/field-paths.ts";
import { hasMembers, LongNumber, numberFrom, parseExact, parseNumbersWith } from "../src/platform/numbers.ts";

export { listBindings, ONLY_BINDING } from "../src/platform/binding-syntax.ts";
export {
  appendKey,
  appendStep,
  parentPath,
  pathForPlaceholder,
  pathOfKeys,
  splitPath,
  stepToKey,
} from "../src/platform/field-paths.ts";
export { hasMembers, isNumber, type JsonNumber, parseExact, plainText } from "../src/platform/numbers.ts";

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  hasMembers(value) && value instanceof Object && !Array.isArray(value);

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** A number that a person typed is sent as a number, even an integer beyond 2^53. */
class TypedNumber extends LongNumber {
  override toJSON() {
    return JSON.rawJSON(this.digits);
  }
}

export function typedNumber(digits: string) {
  const number = numberFrom(digits);
  return number instanceof LongNumber ? new TypedNumber(number.digits) : number;
}

export const parseTyped = (text: string): unknown => parseNumbersWith(text, typedNumber);

/**
 * Parses the body of a response from the server. An error's body becomes null if it is not JSON, as when a proxy wrote
 * it.
 */
export const readBody = (response: Response) =>
  response
    .text()
    .then(parseExact)
    .catch((error) => (response.ok ? Promise.reject(error) : null));

/**
 * Returns every leaf of a value with its path. Empty lists and objects count as leaves, so that nothing is left out.
 */
export function listLeaves(value: unknown, path = ""): [path: string, value: unknown][] {
  const children = hasMembers(value) ? Object.entries(value) : [];
  if (children.length === 0) return [[path, value]];
  return children.flatMap(([key, child]) =>
    listLeaves(child, Array.isArray(value) ? `${path}[${key}]` : appendKey(path, key)),
  );
}

/** Returns JSON with sorted keys, so that equal values give the same text. */
export const sortedJson = (value: unknown): string =>
  JSON.stringify(
    value,
    (_key, inner: unknown) =>
      isObject(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
    2,
  ) ?? "";
