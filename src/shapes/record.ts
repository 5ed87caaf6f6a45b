// What real responses have shown of an operation's fields. Records add up in any order, so nodes can each add theirs.
import type { DeclaredField } from "../kinds/connector.ts";
import { isObject } from "../platform/json.ts";
import { isLargeInteger, LongNumber } from "../platform/numbers.ts";
import { isContainerType, isEmptyContainer, typeOfEmpty } from "./empty.ts";
import { childOf, isNamed, parentOf } from "./paths.ts";

export const ESTABLISHING_CALLS = 20;
/** With this many keys that come and go, and values of one type, an object is a map whose keys happen to look like names. */
const MAP_KEYS = 60;

export interface FieldRecord {
  types: string[];
  /** The successes that had it. Probes are not counted. */
  calls: number;
  /** Its parent has been seen without it, or a person has said that it is optional. */
  lacked?: boolean | undefined;
  /** How many of its breaks have cleared by themselves. */
  returns?: number | undefined;
}

export type ShapeRecord = Map<string, FieldRecord>;

export type Declared = Map<string, DeclaredField>;

export const declaredIn = (fields: DeclaredField[] = []): Declared =>
  new Map(fields.map((field) => [field.path, field]));

export function typeOf(value: unknown): string {
  if (value === null) return "null";
  // An integer beyond 2^53 arrives as a string of its digits, so such a string may have been either.
  if (typeof value === "string") return value.length > 15 && isLargeInteger(value) ? "digits" : "string";
  if (value instanceof LongNumber) return isLargeInteger(value.digits) ? "digits" : "number";
  return Array.isArray(value) ? "array" : typeof value;
}

export const typesInWords = (types: string[]): string[] => {
  const known = types.filter((type) => type !== "digits");
  return known.length === types.length || known.includes("string") || known.includes("number")
    ? known
    : [...known, "string"];
};

export const isEmpty = (output: unknown): boolean => output == null || output === "" || isEmptyContainer(output);

/** The record of one response. A path that `known` has is never left out for the limit, or it would seem to be missing. */
export function recordOf(
  output: unknown,
  calls: 0 | 1,
  maxPaths: number,
  known: ShapeRecord = new Map(),
  declared?: Declared,
): ShapeRecord {
  const found = new Map<string, { types: Set<string>; times: number; asObject: number; empties: string[] }>();
  function visit(value: unknown, path: string) {
    if (!found.has(path) && found.size >= maxPaths && !known.has(path)) return;
    const field = found.get(path) ?? { types: new Set(), times: 0, asObject: 0, empties: [] };
    found.set(path, field);
    field.times++;
    if (isEmptyContainer(value)) return void field.empties.push(typeOf(value));
    field.types.add(typeOf(value));
    if (Array.isArray(value)) for (const item of value) visit(item, `${path}[]`);
    if (!isObject(value)) return;
    field.asObject++;
    for (const [key, child] of Object.entries(value)) visit(child, childOf(path, key, declared));
  }
  visit(output, "");
  for (const [path, field] of found)
    for (const written of field.empties) {
      const evidence = [[...field.types], known.get(path)?.types, declared?.get(path)?.types];
      const type = typeOfEmpty(written, evidence.find((types) => types?.some(isContainerType)) ?? []);
      field.types.add(type);
      if (type === "object") field.asObject++;
    }
  return new Map(
    [...found].map(([path, { types, times }]) => {
      const lacked = isNamed(path) && times < (found.get(parentOf(path) ?? "")?.asObject ?? 0);
      return [path, { types: [...types], calls, lacked: lacked || undefined }];
    }),
  );
}

export const hasParentOf = (record: ShapeRecord, path: string): boolean =>
  isNamed(path) && (record.get(parentOf(path) ?? "")?.types.includes("object") ?? false);

export function added(a: ShapeRecord, b: ShapeRecord, maxPaths: number): ShapeRecord {
  const paths = [...new Set([...a.keys(), ...b.keys()])].slice(0, Math.max(maxPaths, a.size));
  return new Map(
    paths.map((path) => {
      const both = [a.get(path), b.get(path)];
      const lacked = [a, b].some(
        (record) => record.get(path)?.lacked ?? (!record.has(path) && hasParentOf(record, path)),
      );
      const types = [...new Set(both.flatMap((field) => field?.types ?? []))];
      return [
        path,
        { ...both[0], types, calls: (both[0]?.calls ?? 0) + (both[1]?.calls ?? 0), lacked: lacked || undefined },
      ];
    }),
  );
}

/** The objects of a record that are maps. */
export function mapsIn(record: ShapeRecord, declared: Declared): Set<string | undefined> {
  const isMap = (fields: [string, FieldRecord][]) =>
    fields.filter(([path, { lacked }]) => lacked && !declared.has(path)).length >= MAP_KEYS &&
    new Set(fields.flatMap(([, { types }]) => typesInWords(types)).filter((type) => type !== "null")).size <= 1;
  const objects = Map.groupBy(record, ([path]) => parentOf(path));
  return new Set([...objects].filter(([, fields]) => isMap(fields)).map(([parent]) => parent));
}

export function establishedIn(record: ShapeRecord, declared: Declared): Set<string> {
  const maps = mapsIn(record, declared);
  const established = [...record].filter(([path, { calls, lacked }]) => {
    if (lacked || path.endsWith("*")) return false;
    const described = declared.get(path);
    if (described && (described.required || !isNamed(path))) return true;
    return calls >= ESTABLISHING_CALLS && (described || !maps.has(parentOf(path)));
  });
  return new Set(established.map(([path]) => path));
}
