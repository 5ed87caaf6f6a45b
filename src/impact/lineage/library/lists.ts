import { chosenBy, type Reads } from "../ledger.ts";
import { ELEMENT } from "../lineage.ts";
import type { Analysis } from "../values/analysis.ts";
import { consume, consumeAll, glance, markChanged, sizeOf } from "../values/data.ts";
import { checkedOf, each, itemOf, makeList, makeSet, makeTuple, tupleOf } from "../values/lists.ts";
import { member } from "../values/members.ts";
import { makeObject } from "../values/objects.ts";
import type { Arguments, Value } from "../values/value.ts";
import {
  allOf,
  argumentAt,
  containersOf,
  createContainer,
  influence,
  isContainer,
  join,
  kindOf,
  knownNotNull,
  metIfFalse,
  metIfTrue,
  NOTHING,
  NULLISH,
  NUMBER,
  only,
  plus,
  present,
  scalar,
} from "../values/value.ts";

export function append(a: Analysis, list: Value, items: Value, size: Reads): void {
  const containers = containersOf(list);
  for (const container of containers) {
    const picked = containers.length > 1 || container.many ? list.from : 0n;
    markChanged(container);
    container.checked = undefined;
    a.flow.add(container.others, items);
    a.flow.add(container.keys, influence(size | picked | (container.kind === "set" ? glance(a, items) : 0n)));
  }
}

/** After this, any element may be at any position, as `order` decides. */
function shuffle(a: Analysis, list: Value, order: Reads): Value {
  for (const container of containersOf(list)) {
    markChanged(container);
    const placed = container.origin ? [] : Array.from(container.fields.values(), (cell) => cell.value);
    a.flow.add(container.others, join([...placed, influence(order)]));
  }
  return list;
}

/** What a callback gives for the elements, one result for each time it was followed. */
function resultsOf(a: Analysis, list: Value, [callback = NOTHING, self]: Arguments): Value[] {
  const results: Value[] = [];
  each(a, list, (item, index) => results.push(a.invoke(callback, [item, index, list], self)));
  return results;
}

export function mapped(a: Analysis, list: Value, args: Arguments): Value {
  const results = resultsOf(a, list, args);
  const size = sizeOf(a, list);
  return tupleOf(list)?.length === results.length
    ? plus(makeTuple(a, results), size)
    : makeList(a, join(results), size);
}

/** The elements that pass a test, and the reads that decide which do. */
function tested(a: Analysis, list: Value, args: Arguments) {
  const results = resultsOf(a, list, args);
  for (const result of results) a.checksForNull(result);
  const inAll = (needs: Reads[]) => needs.reduce((all, one) => all & one, needs[0] ?? 0n);
  const met = inAll(results.map(metIfTrue));
  const item = itemOf(a, list);
  const passing = item.needs !== 0n && (item.needs & ~met) === 0n ? present(item) : item;
  // The items of a list that was written out are tested one by one, so each has checks of its own.
  const checkedItems = () =>
    tupleOf(list)?.map((one, at) => knownNotNull(one, metIfTrue(results[at] ?? NOTHING))) ?? [
      knownNotNull(passing, met),
    ];
  return {
    item: a.forNulls ? join(checkedItems()) : passing,
    choice: glance(a, join(results)) | sizeOf(a, list),
    checked: met | checkedOf(list),
    metIfNonePass: inAll(results.map(metIfFalse)),
  };
}

/** Whether data is a list cannot be told from the source. An element of a list is taken not to be, unless `always`. */
function flatten(a: Analysis, value: Value, always = false): { items: Value; size: Reads } {
  const parts = Array.from(value.atoms, (atom) => {
    const one = only(atom, value.from);
    const isList =
      isContainer(atom) && (atom.origin ? always || atom.origin.path.at(-1) !== ELEMENT : atom.kind === "list");
    return isList ? { items: itemOf(a, one), size: sizeOf(a, one) } : { items: one, size: value.from };
  });
  // A list that is missing becomes an element that is undefined.
  return {
    items: plus(join(parts.map(({ items }) => items)), 0n, value.needs),
    size: parts.reduce((all, { size }) => all | size, 0n),
  };
}

/** Data that is sliced may be a list or a string, so it stays data: the same elements under a list of its own. */
function part(a: Analysis, list: Value, bounds: Reads): Value {
  const parts = Array.from(list.atoms, (atom) => {
    if (!isContainer(atom)) return atom === NULLISH ? NOTHING : scalar();
    const one = only(atom);
    const site = a.site.at(atom.origin?.children ?? "own");
    if (!atom.origin) return makeList(a, itemOf(a, one), sizeOf(a, one), atom.checked, site);
    site.container ??= createContainer("data", { ...atom.origin, isPart: true, changed: true });
    for (const slot of ["others", "keys"] as const) a.flow.add(site.container[slot], atom[slot].value);
    return only(site.container, glance(a, one));
  });
  return plus(join(parts), list.from | bounds);
}

function sort(a: Analysis, list: Value, [compare]: Arguments): Value {
  if (!compare) return shuffle(a, list, consume(a, itemOf(a, list)));
  const results: Value[] = [];
  each(a, list, (item) => results.push(a.invoke(compare, [item, itemOf(a, list)])));
  return shuffle(a, list, glance(a, join(results)));
}

function reduce(a: Analysis, list: Value, [callback = NOTHING, initial]: Arguments, inOrder: boolean): Value {
  const { cell } = a.site;
  a.flow.set(cell, initial ?? itemOf(a, list));
  // With nothing to start from, an empty list throws.
  if (!initial) a.require(chosenBy(sizeOf(a, list)));
  const items = inOrder ? list : makeList(a, itemOf(a, list), sizeOf(a, list), checkedOf(list));
  each(a, items, (item, index) => a.flow.set(cell, a.invoke(callback, [cell.value, item, index, list])));
  return cell.value;
}

/** The methods of lists, sets and iterators. Nothing, for any other name. */
export function listMethod(a: Analysis, list: Value, name: string, args: Arguments): Value | undefined {
  const given = () => consumeAll(a, allOf(args));
  const copy = () => makeList(a, itemOf(a, list), sizeOf(a, list), checkedOf(list));
  switch (name) {
    case "map":
      return mapped(a, list, args);
    case "forEach":
      resultsOf(a, list, args);
      return only(NULLISH);
    case "filter": {
      const { item, choice, checked } = tested(a, list, args);
      return makeList(a, item, choice, checked);
    }
    case "find":
    case "findLast": {
      const { item, choice } = tested(a, list, args);
      return plus(item, choice, chosenBy(choice));
    }
    case "findIndex":
    case "findLastIndex":
      return only(NUMBER, tested(a, list, args).choice);
    case "some":
    case "every": {
      const { choice, checked, metIfNonePass } = tested(a, list, args);
      const met = name === "every" ? { ifTrue: checked } : { ifTrue: chosenBy(choice), ifFalse: metIfNonePass };
      return { ...scalar(choice), ...met };
    }
    case "reduce":
    case "reduceRight":
      return reduce(a, list, args, name === "reduce");
    case "flatMap": {
      const { items, size } = flatten(a, join(resultsOf(a, list, args)));
      return makeList(a, items, size | sizeOf(a, list));
    }
    case "flat": {
      let { items, size } = flatten(a, itemOf(a, list), true);
      if (args.length > 0) {
        // How deep the data's own lists go is unknown.
        a.ledger.unfollowed(a.line, "A list is flattened to a depth that only the data decides.");
        size |= consume(a, items, "unknown");
        items = plus(items, size);
      }
      return makeList(a, items, size | sizeOf(a, list));
    }
    case "concat": {
      if (
        containersOf(list).every(({ origin }) => origin) &&
        args.some(({ atoms }) => [...atoms].some((atom) => kindOf(atom) === "text"))
      )
        return scalar(consume(a, list) | given());
      const { items, size } = flatten(a, join(allOf(args)), args.more !== undefined);
      return makeList(a, join([itemOf(a, list), items]), size | sizeOf(a, list));
    }
    case "slice":
    case "take":
    case "drop":
      return part(a, list, given());
    case "sort":
      return sort(a, list, args);
    case "toSorted":
      return sort(a, copy(), args);
    case "reverse":
    case "copyWithin":
      return shuffle(a, list, given());
    case "values":
    case "toArray":
    case "toReversed":
      return copy();
    case "keys":
      return containersOf(list).some(({ kind }) => kind === "set")
        ? copy()
        : makeList(a, only(NUMBER), sizeOf(a, list));
    case "entries":
      return makeList(a, makeTuple(a, [only(NUMBER), itemOf(a, list)], a.site.at("pair")), sizeOf(a, list));
    case "next":
      return makeObject(a, { value: itemOf(a, list), done: scalar(sizeOf(a, list)) });
    case "at":
      return member(a, list, only(NUMBER, given()));
    case "pop":
    case "shift": {
      const item = member(a, list, only(NUMBER));
      append(a, shuffle(a, list, 0n), NOTHING, 0n);
      return item;
    }
    case "push":
    case "add":
    case "unshift":
      append(a, name === "unshift" ? shuffle(a, list, 0n) : list, join(allOf(args)), args.more?.from ?? 0n);
      return name === "add" ? list : only(NUMBER, sizeOf(a, list));
    case "fill":
      append(a, list, argumentAt(args, 0), consumeAll(a, args.slice(1)));
      return list;
    case "splice":
    case "toSpliced":
    case "with": {
      const count = name === "with" ? 1 : 2;
      const bounds = consumeAll(a, args.slice(0, count));
      const result = copy();
      const added = join([...args.slice(count), args.more ?? NOTHING]);
      append(a, shuffle(a, name === "splice" ? list : result, bounds), added, bounds);
      return plus(result, bounds);
    }
    case "delete":
    case "clear":
      append(a, list, NOTHING, given());
      return scalar(sizeOf(a, list));
    case "union":
    case "intersection":
    case "difference":
    case "symmetricDifference":
      return makeSet(a, join([list, ...args]));
    default:
      return undefined;
  }
}
