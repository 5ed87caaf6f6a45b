// Models the global functions and constructors of JavaScript.
import type { Analysis } from "../values/analysis.ts";
import { readAll, readDeep, readShallow, readSize } from "../values/data.ts";
import { type Arguments, BOTTOM, type Callable, NULLISH, NUMBER, PRIMITIVE, type Value } from "../values/domain.ts";
import {
  anyItem,
  forEachItem,
  listEntries,
  listKeys,
  makeList,
  makeSet,
  makeTuple,
  tupleItems,
} from "../values/lists.ts";
import { getMember, setMember } from "../values/members.ts";
import { allocate, clone, makeObject } from "../values/objects.ts";
import {
  allArguments,
  argumentAt,
  containersOf,
  exactly,
  guardedIfTrue,
  isContainer,
  join,
  primitive,
  readsOnly,
  soleAtom,
  untracked,
  withReads,
} from "../values/value.ts";
import { mapList } from "./lists.ts";
import { assign, fromEntries, hasKey, listValues } from "./objects.ts";

const NUMERIC = /^(Math\.\w+|(Number\.)?parse(Int|Float)|Number|Date\.(now|parse|UTC))$/;
const TEXTUAL =
  /^(String(\.\w+)?|Symbol|isNaN|isFinite|Number\.isNaN|Object\.is|(en|de)codeURI(Component)?|atob|btoa)$/;
const CHECKS = /^(Boolean|Array\.isArray|Number\.is(Finite|Integer|SafeInteger))$/;
const OPAQUE =
  /^(\w*Error|RegExp|URL(\.parse)?|URLSearchParams|Intl\.\w+|Text(En|De)coder|(Ui|I)nt\d+Array(\.(of|from(Hex|Base64)))?|ArrayBuffer|DataView)$/;
/** Functions of the sandbox whose result is made from their arguments, and which throw on a bad one. */
const DERIVING =
  /^(results\.get|files\.(text|base64|create)|crypto\.subtle\.digest|URL\.canParse|Intl\.\w+\.supportedLocalesOf)$/;

/** Models a global function, called with or without `new`. Returns undefined for a function that has no model. */
export function callGlobal(analysis: Analysis, name: string, args: Arguments): Value | undefined {
  const first = argumentAt(args, 0);
  const second = argumentAt(args, 1);
  const readArguments = () => readAll(analysis, allArguments(args));
  const requireFirst = () => {
    analysis.requirePresent(first.needs);
    return first;
  };
  if (name.startsWith("console.")) return exactly(NULLISH);
  // As callbacks, these functions are also passed an index and the list, which they ignore.
  if (/^(Number|String|parseFloat)$/.test(name))
    return exactly(name === "String" ? PRIMITIVE : NUMBER, readDeep(analysis, first));
  if (NUMERIC.test(name)) return exactly(NUMBER, readArguments());
  if (TEXTUAL.test(name)) return untracked(readArguments());
  if (CHECKS.test(name)) {
    analysis.noteNullCheck(first);
    return { ...primitive(readShallow(analysis, first)), ifTrue: guardedIfTrue(first) };
  }
  if (DERIVING.test(name)) {
    const reads = readArguments();
    analysis.mayThrow(reads);
    return untracked(reads);
  }
  if (OPAQUE.test(name)) return exactly(allocate(analysis, "opaque", { others: readsOnly(readArguments()) }));

  switch (name) {
    case "BigInt":
      analysis.requirePresent(validityNeeds(analysis, first));
      return exactly(NUMBER, readDeep(analysis, first));
    case "Date": {
      const needs = allArguments(args).reduce((all, part) => all | validityNeeds(analysis, part), 0n);
      return exactly(allocate(analysis, "opaque", { others: withReads(readsOnly(readArguments()), 0n, needs) }));
    }
    case "JSON.stringify":
      if (soleAtom(second) !== NULLISH) return undefined;
      return exactly(allocate(analysis, "json", { others: first }), 0n, analysis.forNulls ? 0n : first.needs);
    case "JSON.parse": {
      if (args.length > 1) return undefined;
      const parsed = Array.from(requireFirst().atoms, (atom) =>
        isContainer(atom) && atom.kind === "json"
          ? clone(analysis, atom.others.value)
          : untracked(readDeep(analysis, exactly(atom))),
      );
      return withReads(join(parsed), first.from);
    }
    case "structuredClone":
      return clone(analysis, first);
    case "Object.freeze":
    case "Object.seal":
    case "Promise.resolve":
    case "Promise.all":
      return first;
    case "Object.create":
      return soleAtom(first) === NULLISH ? makeObject(analysis, {}) : undefined;
    case "Object.keys":
    case "Object.getOwnPropertyNames":
      return listKeys(analysis, requireFirst());
    case "Object.values":
      return listValues(analysis, requireFirst());
    case "Object.entries":
      return listEntries(analysis, requireFirst());
    case "Object.fromEntries":
      return fromEntries(analysis, "object", requireFirst());
    case "Object.assign":
      return assign(analysis, requireFirst(), [...args.slice(1), ...(args.more ? [args.more] : [])]);
    case "Object.hasOwn":
    case "Object.prototype.hasOwnProperty.call":
      return hasKey(analysis, requireFirst(), second);
    case "Reflect.get":
      return getMember(analysis, requireFirst(), second);
    case "Object.groupBy":
    case "Map.groupBy":
      return groupBy(analysis, name === "Map.groupBy" ? "map" : "object", requireFirst(), second);
    case "Map":
    case "WeakMap":
      return fromEntries(analysis, "map", first);
    case "Set":
    case "WeakSet":
      return makeSet(analysis, first);
    case "Array":
    case "Array.of":
      return makeList(analysis, join(allArguments(args)), name === "Array" ? readArguments() : (args.more?.from ?? 0n));
    case "Uint8Array.from":
    case "Array.from":
    case "Array.fromAsync": {
      const isArrayLike = containersOf(requireFirst()).some(({ kind }) => kind === "object");
      const items = isArrayLike ? exactly(NULLISH) : anyItem(analysis, first);
      const size = isArrayLike ? readDeep(analysis, first) : readSize(analysis, first);
      const list = makeList(analysis, items, size, 0n, analysis.site.at("from"));
      return args.length > 1 ? mapList(analysis, list, [second]) : list;
    }
    case "Promise.race":
    case "Promise.any":
      return anyItem(analysis, first);
    case "Promise.allSettled": {
      const settled = (value: Value, at: number) =>
        makeObject(analysis, { status: untracked(), value, reason: untracked() }, analysis.site.at(at));
      const tuple = tupleItems(first);
      return tuple
        ? makeTuple(analysis, tuple.map(settled))
        : makeList(analysis, settled(anyItem(analysis, first), 0), readSize(analysis, first));
    }
    case "Promise.reject":
      return analysis.raise(first) ?? BOTTOM;
    case "Promise":
      return newPromise(analysis, first);
    default:
      return undefined;
  }
}

/**
 * Returns the fields without which a number or date is invalid: the field itself unless it has a default, or every
 * field that its text was built from.
 */
function validityNeeds(analysis: Analysis, value: Value): bigint {
  const dates = containersOf(value).reduce(
    (needs, { kind, others }) => needs | (kind === "opaque" ? others.value.needs : 0n),
    0n,
  );
  return dates | value.needs | (analysis.forNulls || containersOf(value).length > 0 ? 0n : readDeep(analysis, value));
}

function groupBy(analysis: Analysis, kind: "object" | "map", list: Value, callback: Value): Value {
  const groups = exactly(allocate(analysis, kind, {}));
  forEachItem(analysis, list, (item, index) => {
    const key = analysis.invoke(callback, [item, index]);
    const group = makeList(analysis, anyItem(analysis, list), readSize(analysis, list) | readShallow(analysis, key));
    setMember(analysis, groups, key, group);
  });
  return groups;
}

function newPromise(analysis: Analysis, executor: Value): Value {
  const { site } = analysis;
  const settler = (name: string, call: Callable["call"]) => {
    site.at(name).callable ??= { kind: "callable", call };
    return exactly(site.at(name).callable ?? NULLISH);
  };
  analysis.flow.set(site.cell, readsOnly(0n));
  const resolve = settler("resolve", (args) => {
    analysis.flow.add(site.cell, argumentAt(args, 0));
    return exactly(NULLISH);
  });
  analysis.invoke(executor, [resolve, settler("reject", (args) => analysis.raise(argumentAt(args, 0)) ?? BOTTOM)]);
  return site.cell.value;
}
