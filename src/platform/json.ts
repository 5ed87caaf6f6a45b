import { createHash } from "node:crypto";
import { CountersignError } from "./errors.ts";

export type JsonObject = Record<string, unknown>;

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const asArray = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** Whether this text is an integer that a JavaScript number would round. */
export const isLargeInteger = (text: string): boolean =>
  /^-?[1-9]\d{15,}$/.test(text) && !Number.isSafeInteger(Number(text));

/** Whether a number in it may have been rounded. Every call's request and response is walked, so this makes no copies. */
function holdsLargeNumber(value: unknown, depth: number, maxDepth: number): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== "object" || value === null) return false;
  if (depth === maxDepth)
    throw new CountersignError("limit_exceeded", `The JSON is nested more than ${maxDepth} levels deep.`);
  let holds = false;
  if (Array.isArray(value)) for (const item of value) holds = holdsLargeNumber(item, depth + 1, maxDepth) || holds;
  else if (isObject(value)) for (const key in value) holds = holdsLargeNumber(value[key], depth + 1, maxDepth) || holds;
  return holds;
}

/** Parses outside JSON. A number too large to keep exactly becomes a string of its digits. */
export function parseJson(text: string, maxDepth: number): unknown {
  const value: unknown = JSON.parse(text);
  if (!holdsLargeNumber(value, 0, maxDepth)) return value;
  return JSON.parse(text, (_key, parsed: unknown, context?: { source?: string }) => {
    const source = context?.source ?? "";
    return typeof parsed === "number" && (isLargeInteger(source) || !Number.isFinite(parsed)) ? source : parsed;
  });
}

export const mapValues = <From, To>(object: Record<string, From>, map: (value: From, key: string) => To) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));

const sortKeys = (_key: string, value: unknown) =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** SHA-256 of a value's JSON, whatever the order of its keys. */
export const digestOf = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value, sortKeys)).digest("hex");

/** The value at a path such as `company.name` or `items[0].id`. */
export const valueAt = (value: unknown, path: string): unknown =>
  (path.match(/[^.[\]]+/g) ?? []).reduce<unknown>(
    (node, key) =>
      typeof node === "object" && node !== null && Object.hasOwn(node, key) ? Reflect.get(node, key) : undefined,
    value,
  );
