import type { Analysis } from "../values/analysis.ts";
import { consume, consumeAll, glance, sizeOf } from "../values/data.ts";
import { each, entriesOf, itemOf, keysOf, makeList, makeSet, makeTuple, tupleOf } from "../values/lists.ts";
import { member, store } from "../values/members.ts";
import { clone, make, makeObject } from "../values/objects.ts";
import type { Arguments, Callable, Value } from "../values/value.ts";
import {
  allOf,
  argumentAt,
  containersOf,
  influence,
  isContainer,
  join,
  metIfTrue,
  NOTHING,
  NULLISH,
  NUMBER,
  only,
  PRIMITIVE,
  plus,
  primitive,
  scalar,
  soleAtom,
} from "../values/value.ts";
import { mapped } from "./lists.ts";
import { assign, fromEntries, has, valuesOf } from "./objects.ts";

const NUMERIC = /^(Math\.\w+|(Number\.)?parse(Int|Float)|Number|Date\.(now|parse|UTC))$/;
const TEXTUAL =
  /^(String(\.\w+)?|Symbol|isNaN|isFinite|Number\.isNaN|Object\.is|(en|de)codeURI(Component)?|atob|btoa)$/;
const CHECKS = /^(Boolean|Array\.isArray|Number\.is(Finite|Integer|SafeInteger))$/;
const OPAQUE = /^(\w*Error|RegExp|URL|URLSearchParams|Intl\.\w+|Text(En|De)coder)$/;

/** A function of the language's own library, with or without `new`. Nothing, for one that is not modelled. */
export function callGlobal(a: Analysis, name: string, args: Arguments): Value | undefined {
  const first = argumentAt(args, 0);
  const second = argumentAt(args, 1);
  const given = () => consumeAll(a, allOf(args));
  const required = () => {
    a.require(first.needs);
    return first;
  };
  if (name.startsWith("console.")) return only(NULLISH);
  // As callbacks these are also handed the index and the list, which they ignore.
  if (/^(Number|String|parseFloat)$/.test(name)) return only(name === "String" ? PRIMITIVE : NUMBER, consume(a, first));
  if (NUMERIC.test(name)) return only(NUMBER, given());
  if (TEXTUAL.test(name)) return scalar(given());
  if (CHECKS.test(name)) {
    a.checksForNull(first);
    return { ...primitive(glance(a, first)), ifTrue: metIfTrue(first) };
  }
  if (OPAQUE.test(name)) return only(make(a, "opaque", { others: influence(given()) }));

  switch (name) {
    case "BigInt":
      a.require(invalidWithout(a, first));
      return only(NUMBER, consume(a, first));
    case "Date": {
      const needs = allOf(args).reduce((all, part) => all | invalidWithout(a, part), 0n);
      return only(make(a, "opaque", { others: plus(influence(given()), 0n, needs) }));
    }
    case "JSON.stringify":
      if (soleAtom(second) !== NULLISH) return undefined;
      return only(make(a, "json", { others: first }), 0n, a.forNulls ? 0n : first.needs);
    case "JSON.parse": {
      if (args.length > 1) return undefined;
      const parsed = Array.from(required().atoms, (atom) =>
        isContainer(atom) && atom.kind === "json" ? clone(a, atom.others.value) : scalar(consume(a, only(atom))),
      );
      return plus(join(parsed), first.from);
    }
    case "structuredClone":
      return clone(a, first);
    case "Object.freeze":
    case "Object.seal":
    case "Promise.resolve":
    case "Promise.all":
      return first;
    case "Object.create":
      return soleAtom(first) === NULLISH ? makeObject(a, {}) : undefined;
    case "Object.keys":
    case "Object.getOwnPropertyNames":
      return keysOf(a, required());
    case "Object.values":
      return valuesOf(a, required());
    case "Object.entries":
      return entriesOf(a, required());
    case "Object.fromEntries":
      return fromEntries(a, "object", required());
    case "Object.assign":
      return assign(a, required(), [...args.slice(1), ...(args.more ? [args.more] : [])]);
    case "Object.hasOwn":
    case "Object.prototype.hasOwnProperty.call":
      return has(a, required(), second);
    case "Reflect.get":
      return member(a, required(), second);
    case "Object.groupBy":
    case "Map.groupBy":
      return groupBy(a, name === "Map.groupBy" ? "map" : "object", required(), second);
    case "Map":
    case "WeakMap":
      return fromEntries(a, "map", first);
    case "Set":
    case "WeakSet":
      return makeSet(a, first);
    case "Array":
    case "Array.of":
      return makeList(a, join(allOf(args)), name === "Array" ? given() : (args.more?.from ?? 0n));
    case "Array.from":
    case "Array.fromAsync": {
      const counted = containersOf(required()).some(({ kind }) => kind === "object");
      const items = counted ? only(NULLISH) : itemOf(a, first);
      const list = makeList(a, items, counted ? consume(a, first) : sizeOf(a, first), 0n, a.site.at("from"));
      return args.length > 1 ? mapped(a, list, [second]) : list;
    }
    case "Promise.race":
    case "Promise.any":
      return itemOf(a, first);
    case "Promise.allSettled": {
      const settled = (value: Value, at: number) =>
        makeObject(a, { status: scalar(), value, reason: scalar() }, a.site.at(at));
      const tuple = tupleOf(first);
      return tuple ? makeTuple(a, tuple.map(settled)) : makeList(a, settled(itemOf(a, first), 0), sizeOf(a, first));
    }
    case "Promise.reject":
      return a.raise(first) ?? NOTHING;
    case "Promise":
      return promise(a, first);
    default:
      return undefined;
  }
}

/** The needs of a number or date: a field's own, unless it has a default, or all that its text was put together from. */
function invalidWithout(a: Analysis, value: Value): bigint {
  const dates = containersOf(value).reduce(
    (needs, { kind, others }) => needs | (kind === "opaque" ? others.value.needs : 0n),
    0n,
  );
  return dates | value.needs | (a.forNulls || containersOf(value).length > 0 ? 0n : consume(a, value));
}

function groupBy(a: Analysis, kind: "object" | "map", list: Value, callback: Value): Value {
  const groups = only(make(a, kind, {}));
  each(a, list, (item, index) => {
    const key = a.invoke(callback, [item, index]);
    const group = makeList(a, itemOf(a, list), sizeOf(a, list) | glance(a, key));
    store(a, groups, key, group);
  });
  return groups;
}

function promise(a: Analysis, executor: Value): Value {
  const { site } = a;
  const settler = (name: string, call: Callable["call"]) => {
    site.at(name).callable ??= { kind: "callable", call };
    return only(site.at(name).callable ?? NULLISH);
  };
  a.flow.set(site.cell, influence(0n));
  const resolve = settler("resolve", (args) => {
    a.flow.add(site.cell, argumentAt(args, 0));
    return only(NULLISH);
  });
  a.invoke(executor, [resolve, settler("reject", (args) => a.raise(argumentAt(args, 0)) ?? NOTHING)]);
  return site.cell.value;
}
