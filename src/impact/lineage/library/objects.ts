import type { Analysis } from "../values/analysis.ts";
import { glance, markChanged, sizeOf } from "../values/data.ts";
import { each, entriesOf, itemOf, keysOf, listOfPairs } from "../values/lists.ts";
import { entry, member, store } from "../values/members.ts";
import { type Contents, make, put, spread } from "../values/objects.ts";
import type { Arguments, Value } from "../values/value.ts";
import {
  argumentAt,
  baseOf,
  containersOf,
  fieldOf,
  influence,
  join,
  NOTHING,
  NULLISH,
  numberAtom,
  only,
  plus,
  primitive,
  scalar,
  UNSET,
  without,
} from "../values/value.ts";

/** `key in object`. */
export function has(a: Analysis, object: Value, key: Value): Value {
  const value = member(a, object, key);
  const isOwnTable = containersOf(object).every((one) => baseOf(one).atoms.size === 0);
  const result = primitive(isOwnTable ? sizeOf(a, object) | glance(a, key) : glance(a, value));
  // A field that is there may still be null.
  return a.forNulls ? result : { ...result, ifTrue: value.needs };
}

export const valuesOf = (a: Analysis, object: Value) => listOfPairs(a, object, ({ value }) => value);

/** `Object.fromEntries` and `new Map`. */
export function fromEntries(a: Analysis, kind: "object" | "map", list: Value): Value {
  const pairs = itemOf(a, list);
  const fields = new Map<string, Value>();
  const all: Contents = { keys: influence(sizeOf(a, list)) };
  for (const atom of pairs.atoms) {
    const [key = NOTHING, value = NOTHING] = [0, 1].map((at) =>
      member(a, only(atom, pairs.from), only(numberAtom(at))),
    );
    const one: Contents & { fields: typeof fields } = { fields: new Map() };
    put(a, one, key, value);
    for (const [name, held] of one.fields) fields.set(name, join([fields.get(name) ?? NOTHING, held]));
    for (const slot of ["others", "keys"] as const) if (one[slot]) all[slot] = join([all[slot] ?? NOTHING, one[slot]]);
  }
  return only(make(a, kind, { ...all, fields }));
}

/** `Object.assign`. */
export function assign(a: Analysis, target: Value, sources: Value[]): Value {
  const containers = containersOf(target);
  for (const container of containers) {
    const fields = new Map(Array.from(container.fields, ([key, cell]) => [key, cell.value]));
    const contents: Contents & { fields: typeof fields } = { fields, base: baseOf(container) };
    for (const source of sources) spread(a, contents, source);
    markChanged(container);
    container.hasUnknownFields ||= contents.hasUnknownFields;
    for (const [key, value] of fields) {
      const cell = fieldOf(container, key);
      if (value === cell.value) continue;
      if (value.atoms.has(UNSET)) a.flow.add(cell, value);
      else store(a, target, only(key), value);
    }
    const base = without(contents.base ?? NOTHING, container);
    if (base.atoms.size > 0) a.flow.add(container.base, base);
    for (const slot of ["others", "keys"] as const) if (contents[slot]) a.flow.add(container[slot], contents[slot]);
  }
  return target;
}

export function mapMethod(a: Analysis, self: Value, name: string, args: Arguments): Value | undefined {
  const maps = containersOf(self);
  const key = argumentAt(args, 0);
  const get = () => plus(join(maps.map((map) => entry(a, map, key))), self.from);
  switch (name) {
    case "get":
      return get();
    case "has":
      return { ...scalar(sizeOf(a, self) | glance(a, key)), ifTrue: get().needs };
    case "set":
      store(a, self, key, argumentAt(args, 1));
      return self;
    case "delete":
    case "clear":
      for (const map of maps) a.flow.add(map.keys, influence(glance(a, key)));
      for (const map of maps) a.flow.add(map.others, influence(glance(a, key)));
      return scalar(sizeOf(a, self));
    case "keys":
      return keysOf(a, self);
    case "values":
      return valuesOf(a, self);
    case "entries":
      return entriesOf(a, self);
    case "forEach":
      each(a, self, (pair) =>
        a.invoke(
          key,
          [1, 0].map((at) => member(a, pair, only(numberAtom(at)))),
        ),
      );
      return only(NULLISH);
    default:
      return undefined;
  }
}
