// Abstract lists, and loops over them.

import { LINEAGE_LIMITS } from "../limits.ts";
import type { Use } from "../lineage.ts";
import { ELEMENT } from "../paths.ts";
import { intersect, type ReadSet } from "../recorder.ts";
import type { Analysis, Site } from "./analysis.ts";
import { readDeep, readShallow, readSize, stepInto } from "./data.ts";
import { BOTTOM, type Cell, type Container, NULLISH, NUMBER, numberAtom, UNSET, type Value } from "./domain.ts";
import type { JumpTarget } from "./flow.ts";
import { constantText } from "./members.ts";
import { allocate, listPairs, type Pair } from "./objects.ts";
import {
  containersOf,
  exactly,
  isContainer,
  join,
  knownNotNull,
  readsOnly,
  soleAtom,
  untracked,
  without,
  withReads,
} from "./value.ts";

/** Allocates a list whose elements are all `items`, and whose length depends on the reads in `size`. */
export function makeList(analysis: Analysis, items: Value, size: ReadSet, checked?: ReadSet, at?: Site): Value {
  const list = allocate(analysis, "list", { others: items, keys: readsOnly(size) }, at);
  list.checked = checked;
  return exactly(list);
}

/** Allocates a list with the same elements and size as another, in any order. */
export const copyList = (analysis: Analysis, list: Value, checked?: ReadSet, at?: Site): Value =>
  makeList(analysis, anyItem(analysis, list), readSize(analysis, list), checked, at);

/** Allocates a list whose items keep their positions, unless there are too many to track one by one. */
export function makeTuple(analysis: Analysis, items: Value[], at?: Site): Value {
  if (items.length > LINEAGE_LIMITS.unrolledItems) return makeList(analysis, join(items), 0n, undefined, at);
  const list = allocate(analysis, "list", { fields: new Map(items.map((item, index) => [`${index}`, item])) }, at);
  list.length = list.isSummary && list.length !== items.length ? undefined : items.length;
  return exactly(list);
}

/** Returns the items in order, if the value is one tuple whose length and order have not changed. */
export function tupleItems(value: Value): Value[] | undefined {
  const list = soleAtom(value);
  if (list === undefined || !isContainer(list) || list.length === undefined) return undefined;
  if (list.others.value !== BOTTOM || list.fields.size !== list.length) return undefined;
  return Array.from(list.fields.values(), (cell) => withReads(cell.value, value.from | list.keys.value.from));
}

/** Returns a value that stands for any element of a list, set, map or string. */
export function anyItem(analysis: Analysis, list: Value): Value {
  const items = Array.from(list.atoms, (atom): Value => {
    if (!isContainer(atom)) return atom === NULLISH ? BOTTOM : untracked();
    if (atom.kind === "json" || atom.kind === "opaque") return untracked(readDeep(analysis, exactly(atom)));
    if (atom.kind === "map") return anyItem(analysis, listEntries(analysis, exactly(atom)));
    const held = [atom.others, ...(atom.origin ? [] : atom.fields.values())].map((cell) => cell.value);
    const item = join(atom.origin ? [stepInto(analysis, atom, ELEMENT), ...held] : held);
    analysis.spend(1 + held.length + item.atoms.size / 4);
    return withReads(without(item, UNSET), atom.keys.value.from);
  });
  return knownNotNull(withReads(join(items), list.from), list.notNull);
}

/** Returns the fields that a filter has checked in every element of the list. */
export const checkedInAll = (list: Value): ReadSet => intersect(containersOf(list).map(({ checked }) => checked ?? 0n));

type LoopBody = (item: Value, index: Value, end: JumpTarget) => void;

/** Runs a loop's body over a list. The loop is unrolled for a tuple, and otherwise runs to a fixed point. */
export function forEachItem(analysis: Analysis, list: Value, body: LoopBody): void {
  const { flow, site } = analysis;
  const tuple = tupleItems(list);
  if (tuple) {
    flow.block((end) => {
      for (const [index, item] of tuple.entries())
        if (flow.reachable) analysis.inContext(site.at(index), () => body(item, exactly(numberAtom(index)), end));
      return undefined;
    });
    // The body may have added to the list that it runs over.
    if (tupleItems(list)) return;
  }

  const [data] = containersOf(list);
  const element = list.atoms.size === 1 && !data?.origin?.isSlice ? data?.origin : undefined;
  let setOnAll: Cell[] | undefined;
  loop(analysis, (end) => {
    const size = readSize(analysis, list);
    flow.fork(size, [() => flow.jump(end), () => BOTTOM]);
    const item = anyItem(analysis, list);
    const current = element?.children.get(ELEMENT);
    if (current) analysis.recent.add(current);
    flow.guarded |= checkedInAll(list);
    const { control } = flow;
    analysis.inContext(analysis.context, () => body(item, exactly(NUMBER, size), end));
    setOnAll ??= current && flow.reachable && flow.control === control ? assignedFields(current) : [];
  });
  // A field that the body sets on every element of a response's list no longer comes from the response.
  for (const cell of setOnAll ?? []) flow.set(cell, without(cell.value, UNSET));
}

const assignedFields = ({ fields }: Container) => [...fields.values()].filter(({ value }) => !value.atoms.has(UNSET));

/** Repeats a pass until it reaches a fixed point. The pass leaves the loop by jumping to `end`. */
export function loop(analysis: Analysis, pass: (end: JumpTarget) => void): void {
  const outer = analysis.recent;
  analysis.flow.block((end) =>
    analysis.flow.fixpoint(() => {
      analysis.spend(outer.size / 8);
      analysis.recent = new Set(outer);
      pass(end);
      return undefined;
    }),
  );
  analysis.recent = outer;
}

/** Calls a callback that may run any number of times, and returns `reads` plus the reads behind its results. */
export function runCallback(analysis: Analysis, callback: Value, reads: ReadSet, use: Use): ReadSet {
  loop(analysis, (end) => {
    analysis.flow.fork(reads, [() => analysis.flow.jump(end), () => BOTTOM]);
    reads |= readDeep(analysis, analysis.invoke(callback, Object.assign([], { more: untracked(reads) })), use);
  });
  return reads;
}

/** Allocates a set. A set drops duplicates, so its size depends on the values of its items. */
export const makeSet = (analysis: Analysis, list: Value) => {
  const items = anyItem(analysis, list);
  const size = readSize(analysis, list) | readShallow(analysis, items);
  return exactly(allocate(analysis, "set", { others: items, keys: readsOnly(size) }));
};

/** Interprets `Object.keys`. A constant object's keys are tracked one by one, so that lookups by them are exact. */
export const listKeys = (analysis: Analysis, object: Value) => listOfPairs(analysis, object, ({ key }) => key);

/** Allocates a list with one item for each of an object's keys. */
export function listOfPairs(analysis: Analysis, object: Value, pick: (pair: Pair, at: Site) => Value): Value {
  const pairs = listPairs(analysis, object);
  const site = analysis.site.at("pairs");
  const items = pairs.map((pair) => pick(pair, site.at(constantText(pair.key))));
  const size = readSize(analysis, object);
  const fixed = size === 0n && object.atoms.size === 1 && pairs.every(({ key }) => constantText(key) !== undefined);
  return fixed ? makeTuple(analysis, items) : makeList(analysis, join(items), size);
}

/** Interprets `Object.entries`, and a map's `entries`. */
export const listEntries = (analysis: Analysis, object: Value) =>
  listOfPairs(analysis, object, ({ key, value }, at) => makeTuple(analysis, [key, value], at));
