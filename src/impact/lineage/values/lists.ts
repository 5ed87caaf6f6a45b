import type { Reads } from "../ledger.ts";
import { LINEAGE_LIMITS } from "../limits.ts";
import { ELEMENT } from "../lineage.ts";
import type { Analysis, Site } from "./analysis.ts";
import { consume, descend, glance, sizeOf } from "./data.ts";
import type { Target } from "./flow.ts";
import { textOf } from "./members.ts";
import { make, pairsOf } from "./objects.ts";
import type { Cell, Container, Value } from "./value.ts";
import {
  containersOf,
  influence,
  isContainer,
  join,
  knownNotNull,
  NOTHING,
  NULLISH,
  NUMBER,
  numberAtom,
  only,
  plus,
  scalar,
  soleAtom,
  UNSET,
  without,
} from "./value.ts";

export function makeList(a: Analysis, items: Value, size: Reads, checked?: Reads, at?: Site): Value {
  const list = make(a, "list", { others: items, keys: influence(size) }, at);
  list.checked = checked;
  return only(list);
}

/** A list whose items keep their positions. */
export function makeTuple(a: Analysis, items: Value[], at?: Site): Value {
  if (items.length > LINEAGE_LIMITS.unrolledItems) return makeList(a, join(items), 0n, undefined, at);
  const list = make(a, "list", { fields: new Map(items.map((item, index) => [`${index}`, item])) }, at);
  list.length = list.many && list.length !== items.length ? undefined : items.length;
  return only(list);
}

/** The items in order, if the value is one list that is still as it was written out. */
export function tupleOf(value: Value): Value[] | undefined {
  const list = soleAtom(value);
  if (list === undefined || !isContainer(list) || list.length === undefined) return undefined;
  if (list.others.value !== NOTHING || list.fields.size !== list.length) return undefined;
  return Array.from(list.fields.values(), (cell) => plus(cell.value, value.from | list.keys.value.from));
}

/** Any element of a list, set, map or string. */
export function itemOf(a: Analysis, list: Value): Value {
  const items = Array.from(list.atoms, (atom): Value => {
    if (!isContainer(atom)) return atom === NULLISH ? NOTHING : scalar();
    if (atom.kind === "json" || atom.kind === "opaque") return scalar(consume(a, only(atom)));
    if (atom.kind === "map") return itemOf(a, entriesOf(a, only(atom)));
    const held = [atom.others, ...(atom.origin ? [] : atom.fields.values())].map((cell) => cell.value);
    const item = join(atom.origin ? [descend(a, atom, ELEMENT), ...held] : held);
    a.spend(1 + held.length + item.atoms.size / 4);
    return plus(without(item, UNSET), atom.keys.value.from);
  });
  return knownNotNull(plus(join(items), list.from), list.notNull);
}

/** What a filter has checked for every element of the list. */
export const checkedOf = (list: Value): Reads =>
  containersOf(list)
    .map(({ checked }) => checked ?? 0n)
    .reduce((all, checked, at) => (at === 0 ? checked : all & checked), 0n);

/** Runs a loop's body for the elements: item by item for a tuple, and otherwise to a fixed point. */
export function each(a: Analysis, list: Value, body: (item: Value, index: Value, end: Target) => void): void {
  const { flow } = a;
  const tuple = tupleOf(list);
  const { site } = a;
  if (tuple) {
    flow.block((end) => {
      for (const [index, item] of tuple.entries())
        if (flow.live) a.within(site.at(index), () => body(item, only(numberAtom(index)), end));
      return undefined;
    });
    // The body may have added to the list that it runs over.
    if (tupleOf(list)) return;
  }

  const [data] = containersOf(list);
  const element = list.atoms.size === 1 && !data?.origin?.isPart ? data?.origin : undefined;
  let setOnAll: Cell[] | undefined;
  loop(a, (end) => {
    const size = sizeOf(a, list);
    flow.fork(size, [() => flow.jump(end), () => NOTHING]);
    const item = itemOf(a, list);
    const current = element?.children.get(ELEMENT);
    if (current) a.atHand.add(current);
    flow.met |= checkedOf(list);
    const { control } = flow;
    a.within(a.context, () => body(item, only(NUMBER, size), end));
    setOnAll ??= current && flow.live && flow.control === control ? setFields(current) : [];
  });
  // A field that the body sets on every element of a response's list no longer comes from the response.
  for (const cell of setOnAll ?? []) flow.set(cell, without(cell.value, UNSET));
}

const setFields = ({ fields }: Container) => [...fields.values()].filter(({ value }) => !value.atoms.has(UNSET));

/** Repeats a pass, which must jump to `end` to leave, up to a fixed point. */
export function loop(a: Analysis, pass: (end: Target) => void): void {
  const outer = a.atHand;
  a.flow.block((end) =>
    a.flow.repeat(() => {
      a.spend(outer.size / 8);
      a.atHand = new Set(outer);
      pass(end);
      return undefined;
    }),
  );
  a.atHand = outer;
}

/** A set keeps one of each item, so its size rests on their values. */
export const makeSet = (a: Analysis, list: Value) => {
  const items = itemOf(a, list);
  return only(make(a, "set", { others: items, keys: influence(sizeOf(a, list) | glance(a, items)) }));
};

/** `Object.keys`. A constant's keys are followed one by one, as lookups by them are exact. */
export function keysOf(a: Analysis, object: Value): Value {
  return listOfPairs(a, object, ({ key }) => key);
}

export function listOfPairs(
  a: Analysis,
  object: Value,
  pick: (pair: { key: Value; value: Value }, at: Site) => Value,
): Value {
  const pairs = pairsOf(a, object);
  const site = a.site.at("pairs");
  const items = pairs.map((pair) => pick(pair, site.at(textOf(pair.key))));
  const size = sizeOf(a, object);
  const fixed = size === 0n && object.atoms.size === 1 && pairs.every(({ key }) => textOf(key) !== undefined);
  return fixed ? makeTuple(a, items) : makeList(a, join(items), size);
}

/** `Object.entries`, or a map's. */
export const entriesOf = (a: Analysis, object: Value) =>
  listOfPairs(a, object, ({ key, value }, at) => makeTuple(a, [key, value], at));
