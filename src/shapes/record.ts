// A record holds the fields and types that an operation's real responses have had. Records can be merged in any order,
// so each node can add its own.
import type { DeclaredField } from "../kinds/definition.ts";
import { parentPath } from "../platform/field-paths.ts";
import { isObject } from "../platform/json.ts";
import { isLargeInteger, LongNumber } from "../platform/numbers.ts";
import { isContainerType, isEmptyContainer, typeOfEmpty } from "./empty.ts";
import { childPath, isNamed, isPagingLink } from "./paths.ts";

/** A field that is never absent in this many successful calls is established. */
export const ESTABLISHING_CALLS = 20;
/** An object with this many optional keys, whose values have one type, is treated as a dictionary: its keys are data. */
const MAP_KEYS = 60;

export interface FieldRecord {
  types: string[];
  /** How many successful responses had the field. Probes are not counted. */
  calls: number;
  /** True if the field's parent has been seen without it, or a person has said that the field is optional. */
  lacked?: boolean | undefined;
  /** How many of the field's breaks have cleared by themselves. */
  returns?: number | undefined;
}

/** The observed fields, by path. */
export type ShapeRecord = Map<string, FieldRecord>;

/** The fields that an operation's description declares, by path. */
export type Declared = Map<string, DeclaredField>;

export const indexDeclared = (fields: DeclaredField[] = []): Declared =>
  new Map(fields.map((field) => [field.path, field]));

/** Returns a value's JSON type, or "digits" for an integer beyond 2^53. */
export function typeOf(value: unknown): string {
  if (value === null) return "null";
  // Such an integer arrives as a string of digits, so the system may have sent either a number or a string.
  if (typeof value === "string") return value.length > 15 && isLargeInteger(value) ? "digits" : "string";
  if (value instanceof LongNumber) return isLargeInteger(value.digits) ? "digits" : "number";
  return Array.isArray(value) ? "array" : typeof value;
}

/** Returns types as people see them. "digits" is shown as "string", unless a string or number is already listed. */
export const typesInWords = (types: string[]): string[] => {
  const known = types.filter((type) => type !== "digits");
  return known.length === types.length || known.includes("string") || known.includes("number")
    ? known
    : [...known, "string"];
};

export const isEmpty = (output: unknown): boolean => output == null || output === "" || isEmptyContainer(output);

/** What one response shows of a field. */
interface SeenField {
  path: string;
  types: Set<string>;
  times: number;
  timesAsObject: number;
  /** How often the field was an empty list or object, by the type that it was written as. */
  empties: Map<string, number>;
  /** The named fields by key, which saves working out a path for each object of a list. */
  children: Map<string, SeenField>;
}

/**
 * Builds the record of one response. `maxPaths` never drops a path that `known` has, because that field would then seem
 * to be missing.
 */
export function recordOf(
  output: unknown,
  calls: 0 | 1,
  maxPaths: number,
  known: ShapeRecord = new Map(),
  declared?: Declared,
): ShapeRecord {
  const found = new Map<string, SeenField>();
  function fieldAt(path: string): SeenField | undefined {
    if (!found.has(path) && (found.size < maxPaths || known.has(path)))
      found.set(path, { path, types: new Set(), times: 0, timesAsObject: 0, empties: new Map(), children: new Map() });
    return found.get(path);
  }
  function childOf(parent: SeenField, key: string): SeenField | undefined {
    const child = fieldAt(childPath(parent.path, key, declared));
    if (child && isNamed(child.path)) parent.children.set(key, child);
    return child;
  }
  function visit(value: unknown, field: SeenField | undefined) {
    if (!field) return;
    field.times++;
    const type = typeOf(value);
    if (isEmptyContainer(value)) return void field.empties.set(type, (field.empties.get(type) ?? 0) + 1);
    field.types.add(type);
    if (Array.isArray(value)) {
      const element = fieldAt(`${field.path}[]`);
      for (const item of value) visit(item, element);
    }
    if (!isObject(value)) return;
    field.timesAsObject++;
    for (const key in value) visit(value[key], field.children.get(key) ?? childOf(field, key));
  }
  visit(output, fieldAt(""));
  for (const [path, field] of found)
    for (const [written, times] of field.empties) {
      const evidence = [[...field.types], known.get(path)?.types, declared?.get(path)?.types];
      const type = typeOfEmpty(written, evidence.find((types) => types?.some(isContainerType)) ?? []);
      field.types.add(type);
      if (type === "object") field.timesAsObject += times;
    }
  return new Map(
    [...found].map(([path, { types, times }]) => {
      const parent = found.get(parentPath(path) ?? "");
      const lacked = isNamed(path) && (times < (parent?.timesAsObject ?? 0) || isPagingLink(path));
      return [path, { types: [...types], calls, lacked: lacked || undefined }];
    }),
  );
}

/** Says whether the record has the object to which a named field belongs. */
export const hasParent = (record: ShapeRecord, path: string): boolean =>
  isNamed(path) && (record.get(parentPath(path) ?? "")?.types.includes("object") ?? false);

/** Merges two records. A field becomes optional if either record has its parent without it. */
export function mergeRecords(a: ShapeRecord, b: ShapeRecord, maxPaths: number): ShapeRecord {
  const paths = [...new Set([...a.keys(), ...b.keys()])].slice(0, Math.max(maxPaths, a.size));
  return new Map(
    paths.map((path) => {
      const both = [a.get(path), b.get(path)];
      const lacked = [a, b].some(
        (record) => record.get(path)?.lacked ?? (!record.has(path) && hasParent(record, path)),
      );
      const types = [...new Set(both.flatMap((field) => field?.types ?? []))];
      const calls = (both[0]?.calls ?? 0) + (both[1]?.calls ?? 0);
      return [path, { ...both[0], types, calls, lacked: lacked || undefined }];
    }),
  );
}

/** Returns the paths of the objects that are maps, whose keys are data and not fields. */
export function findMaps(record: ShapeRecord, declared: Declared): Set<string | undefined> {
  const isMap = (fields: [string, FieldRecord][]) =>
    fields.filter(([path, { lacked }]) => lacked && !declared.has(path)).length >= MAP_KEYS &&
    new Set(fields.flatMap(([, { types }]) => typesInWords(types)).filter((type) => type !== "null")).size <= 1;
  const objects = Map.groupBy(record, ([path]) => parentPath(path));
  return new Set([...objects].filter(([, fields]) => isMap(fields)).map(([parent]) => parent));
}

/** Returns the paths of the established fields, whose absence or change of type is a contract break. */
export function establishedPaths(record: ShapeRecord, declared: Declared): Set<string> {
  const maps = findMaps(record, declared);
  const established = [...record].filter(([path, { calls, lacked }]) => {
    if (lacked || path.endsWith("*")) return false;
    const described = declared.get(path);
    if (described && (described.required || !isNamed(path))) return true;
    return calls >= ESTABLISHING_CALLS && (described || !maps.has(parentPath(path)));
  });
  return new Set(established.map(([path]) => path));
}
