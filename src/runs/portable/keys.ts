// Renames the keys of an input that a client would reject, such as `$top`, and gives a call its real keys back.
//
// Only a key that the schema declares at that place in the input is renamed. Free-form data is passed on as it came.
import { hash } from "node:crypto";
import { invalidField } from "../../platform/errors.ts";
import { pathOfKeys } from "../../platform/field-paths.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../platform/json.ts";
import { hasMembers } from "../../platform/numbers.ts";
import { anyOf, type Branch, type BranchReader, mayBe, memberOf } from "./branches.ts";

const MAX_LENGTH = 64;
const HASH_LENGTH = 4;
const COMPARISONS = { "<=": "lte", ">=": "gte", "!=": "ne", "<": "lt", ">": "gt" };

export const isPortableKey = (key: string): boolean => /^[A-Za-z_]\w{0,63}$/.test(key) && key !== "__proto__";

/** Whether some part of a schema declares a key that must be renamed. */
export function hasKeysToRename(schema: unknown): boolean {
  if (!hasMembers(schema)) return false;
  const { properties, required } = asObject(schema);
  const keys = [...Object.keys(asObject(properties)), ...asArray(required).map(String)];
  return !keys.every(isPortableKey) || Object.values(schema).some(hasKeysToRename);
}

/** Turns `$top` into `top`, `filter[id]` into `filter_id`, and `StartTime<` into `StartTime_lt`. */
export function plainSpelling(key: string): string {
  const spelled = Object.entries(COMPARISONS).reduce((text, [sign, word]) => text.replaceAll(sign, ` ${word} `), key);
  const words = spelled
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .match(/[A-Za-z\d]+/g);
  return words?.join("_").replace(/^\d/, "_$&") ?? "";
}

/** The end of a long key says more than its start. */
function withHash(key: string, length: number): string {
  const spelling = plainSpelling(key).slice(length + 2 - MAX_LENGTH) || "field";
  return `${spelling.replace(/^\d/, "_$&")}_${hash("sha256", key).slice(0, length)}`;
}

/** The keys that an object declares, and those that it requires without declaring them. */
export const keysOf = ({ properties, required }: Branch): string[] => [...new Set([...properties.keys(), ...required])];

const takesFreeKeys = ({ properties, others, hasMoreRules }: Branch) =>
  Boolean(others) || hasMoreRules || (others === undefined && properties.size === 0);

/** A plain spelling that could be taken for another key, or for free-form data, gets a hash of its real key. */
function renameKeys(objects: Branch[], fixed: JsonObject): Map<string, string> {
  const keys = new Set([...objects.flatMap(keysOf), ...Object.keys(fixed)]);
  const taken = new Set([...keys].filter(isPortableKey));
  const renamed = new Map<string, string>();
  for (const [spelling, sharing] of Map.groupBy(keys.difference(taken), plainSpelling)) {
    const isClear = sharing.length === 1 && isPortableKey(spelling) && !objects.some(takesFreeKeys);
    for (const key of sharing) {
      let listed = isClear ? spelling : withHash(key, HASH_LENGTH);
      for (let length = HASH_LENGTH; taken.has(listed); length++) listed = withHash(key, length);
      taken.add(listed);
      renamed.set(key, listed);
    }
  }
  return renamed;
}

/** One place in an input, such as its `body` or each item of `body.lines`. */
export interface Place {
  /** The listed key for each real key that is renamed here. */
  renamed: Map<string, string>;
  /** The place under a real key, or undefined if no schema declares that key here. */
  member(key: string): Place | undefined;
  item(): Place;
}

/**
 * Returns the place that a schema describes. `fixed` has a grant's fixed arguments. A holder's schema no longer shows
 * their keys, but a renamed key must not take one of their names.
 */
export function placeOf(schema: unknown, branchesOf: BranchReader, fixed?: unknown): Place {
  const branches = branchesOf(schema);
  const objects = branches.filter(mayBe("object"));
  const declared = new Set(objects.flatMap(keysOf));
  const members = new Map<string, Place>();
  let item: Place | undefined;
  return {
    renamed: renameKeys(objects, asObject(fixed)),
    member(key) {
      if (!declared.has(key)) return undefined;
      const schemas = objects.map((branch) => memberOf(branch, key));
      if (!members.has(key)) members.set(key, placeOf(anyOf(schemas), branchesOf, asObject(fixed)[key]));
      return members.get(key);
    },
    item() {
      item ??= placeOf(anyOf(branches.filter(mayBe("array")).map(({ items }) => items)), branchesOf);
      return item;
    },
  };
}

/** Returns the input with its real keys, and the places that it reaches. Throws if it has both spellings of a key. */
export function restoreKeys(input: JsonObject, root: Place): { input: JsonObject; places: Place[] } {
  const realKeys = new Map<Place, Map<string, string>>();

  function restore(value: unknown, place: Place | undefined, path: string[]): unknown {
    if (!place) return value;
    if (Array.isArray(value)) return value.map((each, index) => restore(each, place.item(), [...path, String(index)]));
    if (!isObject(value)) return value;
    const real = realKeys.get(place) ?? new Map([...place.renamed].map(([key, listed]) => [listed, key]));
    realKeys.set(place, real);
    const members = Object.entries(value).map(([given, member]) => {
      const key = real.get(given) ?? given;
      if (key !== given && Object.hasOwn(value, key))
        throw invalidField(pathOfKeys([...path, given]), `is this tool's name for ${key}. Give only one of the two`);
      return [key, restore(member, place.member(key), [...path, given])];
    });
    return Object.fromEntries(members);
  }

  return { input: asObject(restore(input, root, [])), places: [...realKeys.keys()] };
}
