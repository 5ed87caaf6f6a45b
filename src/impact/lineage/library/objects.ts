// Models the functions of `Object` and the methods of `Map`.
import type { Analysis } from "../values/analysis.ts";
import { baseOf, fieldCell } from "../values/container.ts";
import { markChanged, readShallow, readSize } from "../values/data.ts";
import { type Arguments, BOTTOM, NULLISH, numberAtom, UNSET, type Value } from "../values/domain.ts";
import { anyItem, forEachItem, listEntries, listKeys, listOfPairs } from "../values/lists.ts";
import { getEntry, getMember, setMember } from "../values/members.ts";
import { addProperty, allocate, type Contents, type ObjectContents, spread } from "../values/objects.ts";
import {
  argumentAt,
  containersOf,
  exactly,
  join,
  primitive,
  readsOnly,
  untracked,
  without,
  withReads,
} from "../values/value.ts";

/** Models `key in object`. */
export function hasKey(analysis: Analysis, object: Value, key: Value): Value {
  const value = getMember(analysis, object, key);
  const isOwnTable = containersOf(object).every((one) => baseOf(one).atoms.size === 0);
  const reads = isOwnTable ? readSize(analysis, object) | readShallow(analysis, key) : readShallow(analysis, value);
  const result = primitive(reads);
  // A field that is there may still be null.
  return analysis.forNulls ? result : { ...result, ifTrue: value.needs };
}

export const listValues = (analysis: Analysis, object: Value) => listOfPairs(analysis, object, ({ value }) => value);

/** Models `Object.fromEntries` and `new Map`. */
export function fromEntries(analysis: Analysis, kind: "object" | "map", list: Value): Value {
  const pairs = anyItem(analysis, list);
  const fields = new Map<string, Value>();
  const all: Contents = { keys: readsOnly(readSize(analysis, list)) };
  for (const atom of pairs.atoms) {
    const [key = BOTTOM, value = BOTTOM] = [0, 1].map((at) =>
      getMember(analysis, exactly(atom, pairs.from), exactly(numberAtom(at))),
    );
    const entry: ObjectContents = { fields: new Map() };
    addProperty(analysis, entry, key, value);
    for (const [name, held] of entry.fields) fields.set(name, join([fields.get(name) ?? BOTTOM, held]));
    for (const slot of ["others", "keys"] as const)
      if (entry[slot]) all[slot] = join([all[slot] ?? BOTTOM, entry[slot]]);
  }
  return exactly(allocate(analysis, kind, { ...all, fields }));
}

/** Models `Object.assign`. */
export function assign(analysis: Analysis, target: Value, sources: Value[]): Value {
  const containers = containersOf(target);
  for (const container of containers) {
    const fields = new Map(Array.from(container.fields, ([key, cell]) => [key, cell.value]));
    const contents: ObjectContents = { fields, base: baseOf(container) };
    for (const source of sources) spread(analysis, contents, source);
    markChanged(container);
    container.hasUnknownFields ||= contents.hasUnknownFields;
    for (const [key, value] of fields) {
      const cell = fieldCell(container, key);
      if (value === cell.value) continue;
      if (value.atoms.has(UNSET)) analysis.flow.add(cell, value);
      else setMember(analysis, target, exactly(key), value);
    }
    const base = without(contents.base ?? BOTTOM, container);
    if (base.atoms.size > 0) analysis.flow.add(container.base, base);
    for (const slot of ["others", "keys"] as const)
      if (contents[slot]) analysis.flow.add(container[slot], contents[slot]);
  }
  return target;
}

/** Models a method of a map. Returns undefined for any other name. */
export function mapMethod(analysis: Analysis, self: Value, name: string, args: Arguments): Value | undefined {
  const maps = containersOf(self);
  const key = argumentAt(args, 0);
  const get = () => withReads(join(maps.map((map) => getEntry(analysis, map, key))), self.from);
  switch (name) {
    case "get":
      return get();
    case "has":
      return { ...untracked(readSize(analysis, self) | readShallow(analysis, key)), ifTrue: get().needs };
    case "set":
      setMember(analysis, self, key, argumentAt(args, 1));
      return self;
    case "delete":
    case "clear":
      for (const map of maps) analysis.flow.add(map.keys, readsOnly(readShallow(analysis, key)));
      for (const map of maps) analysis.flow.add(map.others, readsOnly(readShallow(analysis, key)));
      return untracked(readSize(analysis, self));
    case "keys":
      return listKeys(analysis, self);
    case "values":
      return listValues(analysis, self);
    case "entries":
      return listEntries(analysis, self);
    case "forEach": {
      const valueAndKey = (pair: Value) => [1, 0].map((at) => getMember(analysis, pair, exactly(numberAtom(at))));
      forEachItem(analysis, self, (pair) => analysis.invoke(key, valueAndKey(pair)));
      return exactly(NULLISH);
    }
    default:
      return undefined;
  }
}
