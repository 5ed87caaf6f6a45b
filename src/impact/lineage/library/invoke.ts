import { chosenBy } from "../ledger.ts";
import { LINEAGE_LIMITS } from "../limits.ts";
import type { Analysis } from "../values/analysis.ts";
import { consume, consumeAll } from "../values/data.ts";
import { itemOf, loop, makeList, makeTuple, tupleOf } from "../values/lists.ts";
import { member, textOf } from "../values/members.ts";
import type { Arguments, Atom, Value } from "../values/value.ts";
import {
  allOf,
  argumentAt,
  containersOf,
  influence,
  isContainer,
  join,
  kindOf,
  NOTHING,
  NULLISH,
  NUMBER,
  only,
  plus,
  SCALAR,
  scalar,
  without,
} from "../values/value.ts";
import { callGlobal } from "./globals.ts";
import { listMethod } from "./lists.ts";
import { has, mapMethod } from "./objects.ts";
import { callOutside } from "./outside.ts";
import { callUnknown } from "./unknown.ts";

/** Takes one of several ways, as the reads behind `subject` decide. */
function oneOf(a: Analysis, subject: Value, ways: (() => Value)[]): Value {
  const [way] = ways;
  if (!way || !a.flow.live) return NOTHING;
  return ways.length === 1 ? way() : a.flow.fork(subject.from, ways);
}

export function invoke(a: Analysis, callee: Value, args: Arguments, self?: Value): Value {
  const ways = Array.from(without(callee, NULLISH).atoms, (atom) => () => {
    a.spend(1);
    if (typeof atom !== "string" && atom.kind === "callable") return atom.call(args, self);
    if (typeof atom === "string" || atom.kind !== "global")
      return callUnknown(a, "a function", [callee, ...allOf(args)]);
    const name = atom.names.join(".");
    return callOutside(a, atom.names, args) ?? callGlobal(a, name, args) ?? callUnknown(a, name, allOf(args));
  });
  // A lookup that may find no function decides whether the one that it finds is called.
  if (callee.atoms.has(NULLISH) && callee.from !== 0n) ways.push(() => NOTHING);
  const result = oneOf(a, callee, ways);
  return callee.from === 0n ? result : { ...result, from: result.from | callee.from };
}

type Receiver = "own" | "function" | "list" | "map" | "plain";

function receiverOf(atom: Atom, name: string | undefined): Receiver {
  const kind = kindOf(atom);
  if (name === undefined || kind === "global") return "own";
  if (kind === "callable") return "function";
  // What `split` or `match` gave is a list of plain values.
  if (!isContainer(atom)) return kind === "scalar" ? "list" : "plain";
  if (kind === "object")
    return atom.fields.has(name) || !/^(hasOwnProperty|to\w*String|valueOf)$/.test(name) ? "own" : "plain";
  return kind === "map" ? "map" : kind === "json" || kind === "opaque" ? "plain" : "list";
}

/** `self[key](...args)`. A promise is taken for the value that it will give. */
export function callMethod(a: Analysis, self: Value, key: Value, args: Arguments): Value {
  const name = textOf(key);
  if (name === "then" || name === "finally") {
    const [next = NOTHING, failed] = args;
    const result = failed
      ? a.flow.fork(0n, [() => a.invoke(next, [self]), () => a.invoke(failed, [scalar()])])
      : a.invoke(next, [self]);
    return name === "then" ? result : self;
  }
  a.spend(self.atoms.size);
  const groups = Map.groupBy(self.atoms, (atom) => receiverOf(atom, name));
  const ways = Array.from(groups, ([receiver, atoms]) => () => {
    const part = { ...self, atoms: new Set(atoms) };
    if (receiver === "own" || name === undefined) {
      const method = member(a, part, key);
      const found = without(method, NULLISH).atoms.size > 0;
      return found ? invoke(a, method, args, part) : callUnknown(a, "a method", [part, ...allOf(args)]);
    }
    if (receiver === "function") return functionMethod(a, part, name, args);
    const result =
      receiver === "map"
        ? mapMethod(a, part, name, args)
        : receiver === "list"
          ? listMethod(a, part, name, args)
          : undefined;
    return result ?? plainMethod(a, part, name, args);
  });
  return oneOf(a, self, ways);
}

function functionMethod(a: Analysis, callee: Value, name: string, args: Arguments): Value {
  const [self, ...given] = args;
  if (name === "call") return invoke(a, callee, Object.assign(given, { more: args.more }), self);
  if (name !== "apply") return callUnknown(a, `a function's ${name}`, [callee, ...allOf(args)]);
  const list = argumentAt(args, 1);
  return invoke(a, callee, tupleOf(list) ?? Object.assign([], { more: itemOf(a, list) }), self);
}

/** A method of a string, number, date or the like: its result rests on its receiver and its arguments. */
function plainMethod(a: Analysis, self: Value, name: string, args: Arguments): Value {
  if (name === "hasOwnProperty") return has(a, self, argumentAt(args, 0));
  const [text, separator] = [self, argumentAt(args, 0)].map(textOf);
  if (
    name === "split" &&
    text !== undefined &&
    text.length <= LINEAGE_LIMITS.keyLength &&
    separator &&
    args.length === 1
  )
    return plus(
      makeTuple(
        a,
        text.split(separator).map((piece) => only(piece)),
      ),
      consumeAll(a, [self, ...args]),
    );

  let reads = consume(a, self) | consumeAll(a, allOf(args));
  // Such as the callback of `replace`.
  for (const callback of args.filter(({ atoms }) => [...atoms].some((atom) => kindOf(atom) === "callable"))) {
    loop(a, (end) => {
      a.flow.fork(reads, [() => a.flow.jump(end), () => NOTHING]);
      reads |= consume(a, a.invoke(callback, Object.assign([], { more: scalar(reads) })));
    });
  }

  const opaque = containersOf(self).filter(({ kind }) => kind === "opaque");
  if (/^(set|append|delete)/.test(name)) for (const { others } of opaque) a.flow.add(others, influence(reads));
  // An invalid date throws when it is written out.
  const dates = name === "toISOString" ? opaque : /^format/.test(name) ? containersOf(join(args)) : [];
  for (const { others } of dates) a.require(others.value.needs);

  if (name === "split") return makeList(a, scalar(reads), reads);
  if (/^(indexOf|lastIndexOf|search|get[A-Z]\w*)$/.test(name)) return only(NUMBER, reads);
  const result = only(SCALAR, reads, name === "match" || name === "exec" ? chosenBy(reads) : 0n);
  // Edited JSON may be parsed again.
  return join([result, ...containersOf(self).flatMap((one) => (one.kind === "json" ? [only(one)] : []))]);
}
