// Models the methods of lists, sets and iterators.

import { ELEMENT } from "../paths.ts";
import { chosenBy, intersect, type ReadSet } from "../recorder.ts";
import type { Analysis } from "../values/analysis.ts";
import { createContainer } from "../values/container.ts";
import { markChanged, readAll, readDeep, readShallow, readSize } from "../values/data.ts";
import { type Arguments, BOTTOM, NULLISH, NUMBER, type Value } from "../values/domain.ts";
import {
  anyItem,
  checkedInAll,
  copyList,
  forEachItem,
  makeList,
  makeSet,
  makeTuple,
  tupleItems,
} from "../values/lists.ts";
import { getMember } from "../values/members.ts";
import { makeObject } from "../values/objects.ts";
import {
  allArguments,
  argumentAt,
  containersOf,
  exactly,
  guardedIfFalse,
  guardedIfTrue,
  isContainer,
  join,
  knownNotNull,
  mayBe,
  nonNullish,
  readsOnly,
  untracked,
  withReads,
} from "../values/value.ts";

/** Adds items to a list, whose length then also depends on the reads in `size`. */
export function append(analysis: Analysis, list: Value, items: Value, size: ReadSet): void {
  const containers = containersOf(list);
  for (const container of containers) {
    const picked = containers.length > 1 || container.isSummary ? list.from : 0n;
    markChanged(container);
    container.checked = undefined;
    analysis.flow.add(container.others, items);
    const duplicates = container.kind === "set" ? readShallow(analysis, items) : 0n;
    analysis.flow.add(container.keys, readsOnly(size | picked | duplicates));
  }
}

/** Forgets a list's order: any element may be at any position, depending on the reads in `order`. */
function forgetOrder(analysis: Analysis, list: Value, order: ReadSet): Value {
  for (const container of containersOf(list)) {
    markChanged(container);
    const placed = container.origin ? [] : Array.from(container.fields.values(), (cell) => cell.value);
    analysis.flow.add(container.others, join([...placed, readsOnly(order)]));
  }
  return list;
}

/** Calls a callback for a list's elements, and returns one result for each time that it was interpreted. */
function callbackResults(analysis: Analysis, list: Value, [callback = BOTTOM, self]: Arguments): Value[] {
  const results: Value[] = [];
  forEachItem(analysis, list, (item, index) => results.push(analysis.invoke(callback, [item, index, list], self)));
  return results;
}

export function mapList(analysis: Analysis, list: Value, args: Arguments): Value {
  const results = callbackResults(analysis, list, args);
  const size = readSize(analysis, list);
  return tupleItems(list)?.length === results.length
    ? withReads(makeTuple(analysis, results), size)
    : makeList(analysis, join(results), size);
}

/** Applies a predicate to a list. Returns the elements that pass, and the reads that decide which ones do. */
function applyPredicate(analysis: Analysis, list: Value, args: Arguments) {
  const results = callbackResults(analysis, list, args);
  for (const result of results) analysis.noteNullCheck(result);
  const guarded = intersect(results.map(guardedIfTrue));
  const item = anyItem(analysis, list);
  const passing = item.needs !== 0n && (item.needs & ~guarded) === 0n ? nonNullish(item) : item;
  // The items of a tuple are tested one by one, so each has its own guards.
  const checkedItems = () =>
    tupleItems(list)?.map((one, at) => knownNotNull(one, guardedIfTrue(results[at] ?? BOTTOM))) ?? [
      knownNotNull(passing, guarded),
    ];
  return {
    item: analysis.forNulls ? join(checkedItems()) : passing,
    choice: readShallow(analysis, join(results)) | readSize(analysis, list),
    checked: guarded | checkedInAll(list),
    guardedIfNone: intersect(results.map(guardedIfFalse)),
  };
}

/**
 * Flattens one level. The source does not show whether data is a list, so data is assumed to be one unless it is itself
 * a list's element. With `always`, elements are assumed to be lists too.
 */
function flatten(analysis: Analysis, value: Value, always = false): { items: Value; size: ReadSet } {
  const parts = Array.from(value.atoms, (atom) => {
    const one = exactly(atom, value.from);
    const isList =
      isContainer(atom) && (atom.origin ? always || atom.origin.path.at(-1) !== ELEMENT : atom.kind === "list");
    return isList ? { items: anyItem(analysis, one), size: readSize(analysis, one) } : { items: one, size: value.from };
  });
  // A list that is missing becomes an element that is undefined.
  return {
    items: withReads(join(parts.map(({ items }) => items)), 0n, value.needs),
    size: parts.reduce((all, { size }) => all | size, 0n),
  };
}

/** Models `slice`. Sliced data may be a list or a string, so it stays data: a new container with the same elements. */
function slice(analysis: Analysis, list: Value, bounds: ReadSet): Value {
  const parts = Array.from(list.atoms, (atom) => {
    if (!isContainer(atom)) return atom === NULLISH ? BOTTOM : untracked();
    const one = exactly(atom);
    const site = analysis.site.at(atom.origin?.children ?? "own");
    if (!atom.origin) return copyList(analysis, one, atom.checked, site);
    site.container ??= createContainer("data", { ...atom.origin, isSlice: true, changed: true });
    for (const slot of ["others", "keys"] as const) analysis.flow.add(site.container[slot], atom[slot].value);
    return exactly(site.container, readShallow(analysis, one));
  });
  return withReads(join(parts), list.from | bounds);
}

function sort(analysis: Analysis, list: Value, [compare]: Arguments): Value {
  if (!compare) return forgetOrder(analysis, list, readDeep(analysis, anyItem(analysis, list)));
  const results: Value[] = [];
  forEachItem(analysis, list, (item) => results.push(analysis.invoke(compare, [item, anyItem(analysis, list)])));
  return forgetOrder(analysis, list, readShallow(analysis, join(results)));
}

function reduce(analysis: Analysis, list: Value, [callback = BOTTOM, initial]: Arguments, inOrder: boolean): Value {
  const { cell } = analysis.site;
  analysis.flow.set(cell, initial ?? anyItem(analysis, list));
  // Without an initial value, reducing an empty list throws.
  if (!initial) analysis.requirePresent(chosenBy(readSize(analysis, list)));
  const items = inOrder ? list : copyList(analysis, list, checkedInAll(list));
  forEachItem(analysis, items, (item, index) =>
    analysis.flow.set(cell, analysis.invoke(callback, [cell.value, item, index, list])),
  );
  return cell.value;
}

/** Models a method of a list, set or iterator. Returns undefined for any other name. */
export function listMethod(analysis: Analysis, list: Value, name: string, args: Arguments): Value | undefined {
  const readArguments = () => readAll(analysis, allArguments(args));
  const copy = () => copyList(analysis, list, checkedInAll(list));
  const derivedList = (items: Value, size = 0n) => makeList(analysis, items, size | readSize(analysis, list));
  switch (name) {
    case "map":
      return mapList(analysis, list, args);
    case "forEach":
      callbackResults(analysis, list, args);
      return exactly(NULLISH);
    case "filter": {
      const { item, choice, checked } = applyPredicate(analysis, list, args);
      return makeList(analysis, item, choice, checked);
    }
    case "find":
    case "findLast": {
      const { item, choice } = applyPredicate(analysis, list, args);
      return withReads(item, choice, chosenBy(choice));
    }
    case "findIndex":
    case "findLastIndex":
      return exactly(NUMBER, applyPredicate(analysis, list, args).choice);
    case "some":
    case "every": {
      const { choice, checked, guardedIfNone } = applyPredicate(analysis, list, args);
      const guarded = name === "every" ? { ifTrue: checked } : { ifTrue: chosenBy(choice), ifFalse: guardedIfNone };
      return { ...untracked(choice), ...guarded };
    }
    case "reduce":
    case "reduceRight":
      return reduce(analysis, list, args, name === "reduce");
    case "flatMap": {
      const { items, size } = flatten(analysis, join(callbackResults(analysis, list, args)));
      return derivedList(items, size);
    }
    case "flat": {
      let { items, size } = flatten(analysis, anyItem(analysis, list), true);
      if (args.length > 0) {
        // The source does not show how deeply the data's own lists are nested.
        analysis.recorder.warn(analysis.line, "A list is flattened to a depth that only the data decides.");
        size |= readDeep(analysis, items, "unknown");
        items = withReads(items, size);
      }
      return derivedList(items, size);
    }
    case "concat": {
      if (containersOf(list).every(({ origin }) => origin) && args.some((each) => mayBe(each, "text")))
        return untracked(readDeep(analysis, list) | readArguments());
      const { items, size } = flatten(analysis, join(allArguments(args)), args.more !== undefined);
      return derivedList(join([anyItem(analysis, list), items]), size);
    }
    case "slice":
    case "take":
    case "drop":
      return slice(analysis, list, readArguments());
    case "sort":
      return sort(analysis, list, args);
    case "toSorted":
      return sort(analysis, copy(), args);
    case "reverse":
    case "copyWithin":
      return forgetOrder(analysis, list, readArguments());
    case "values":
    case "toArray":
    case "toReversed":
      return copy();
    case "keys":
      return containersOf(list).some(({ kind }) => kind === "set") ? copy() : derivedList(exactly(NUMBER));
    case "entries":
      return derivedList(makeTuple(analysis, [exactly(NUMBER), anyItem(analysis, list)], analysis.site.at("pair")));
    case "next":
      return makeObject(analysis, { value: anyItem(analysis, list), done: untracked(readSize(analysis, list)) });
    case "at":
      return getMember(analysis, list, exactly(NUMBER, readArguments()));
    case "pop":
    case "shift": {
      const item = getMember(analysis, list, exactly(NUMBER));
      append(analysis, forgetOrder(analysis, list, 0n), BOTTOM, 0n);
      return item;
    }
    case "push":
    case "add":
    case "unshift":
      if (name === "unshift") forgetOrder(analysis, list, 0n);
      append(analysis, list, join(allArguments(args)), args.more?.from ?? 0n);
      return name === "add" ? list : exactly(NUMBER, readSize(analysis, list));
    case "fill":
      append(analysis, list, argumentAt(args, 0), readAll(analysis, args.slice(1)));
      return list;
    case "splice":
    case "toSpliced":
    case "with": {
      const count = name === "with" ? 1 : 2;
      const bounds = readAll(analysis, args.slice(0, count));
      const result = copy();
      const added = join([...args.slice(count), args.more ?? BOTTOM]);
      append(analysis, forgetOrder(analysis, name === "splice" ? list : result, bounds), added, bounds);
      return withReads(result, bounds);
    }
    case "delete":
    case "clear":
      append(analysis, list, BOTTOM, readArguments());
      return untracked(readSize(analysis, list));
    case "union":
    case "intersection":
    case "difference":
    case "symmetricDifference":
      return makeSet(analysis, join([list, ...args]));
    default:
      return undefined;
  }
}
