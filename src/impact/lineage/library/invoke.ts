// Dispatches calls and method calls to the model for each kind of callee.

import { LINEAGE_LIMITS } from "../limits.ts";
import { chosenBy } from "../recorder.ts";
import type { Analysis } from "../values/analysis.ts";
import { readAll, readDeep } from "../values/data.ts";
import { type Arguments, type Atom, BOTTOM, NULLISH, NUMBER, UNTRACKED, type Value } from "../values/domain.ts";
import { anyItem, makeList, makeTuple, runCallback, tupleItems } from "../values/lists.ts";
import { constantText, getMember } from "../values/members.ts";
import {
  allArguments,
  argumentAt,
  containersOf,
  exactly,
  isContainer,
  join,
  kindOf,
  mayBe,
  readsOnly,
  untracked,
  without,
  withReads,
} from "../values/value.ts";
import { callGate } from "./gate-calls.ts";
import { callGlobal } from "./globals.ts";
import { listMethod } from "./lists.ts";
import { hasKey, mapMethod } from "./objects.ts";
import { callUnknown } from "./unknown.ts";
import { callWrites } from "./writes.ts";

/** Interprets each alternative as a branch that depends on the reads behind `subject`. */
function forkOn(analysis: Analysis, subject: Value, branches: (() => Value)[]): Value {
  const [first] = branches;
  if (!first || !analysis.flow.reachable) return BOTTOM;
  return branches.length === 1 ? first() : analysis.flow.fork(subject.from, branches);
}

/** Calls everything that `callee` may be, and joins the results. */
export function invoke(analysis: Analysis, callee: Value, args: Arguments, self?: Value): Value {
  const branches = Array.from(without(callee, NULLISH).atoms, (atom) => () => {
    analysis.spend(1);
    if (typeof atom !== "string" && atom.kind === "callable") return atom.call(args, self);
    if (typeof atom === "string" || atom.kind !== "global")
      return callUnknown(analysis, "a function", [callee, ...allArguments(args)]);
    const name = atom.names.join(".");
    const modelled =
      callGate(analysis, atom.names, args) ?? callWrites(analysis, name, args) ?? callGlobal(analysis, name, args);
    return modelled ?? callUnknown(analysis, name, allArguments(args));
  });
  // If a lookup may find no function, the lookup also decides whether any call is made.
  if (callee.atoms.has(NULLISH) && callee.from !== 0n) branches.push(() => BOTTOM);
  const result = forkOn(analysis, callee, branches);
  return callee.from === 0n ? result : { ...result, from: result.from | callee.from };
}

type Receiver = "own" | "function" | "list" | "map" | "plain";

function receiverKind(atom: Atom, name: string | undefined): Receiver {
  const kind = kindOf(atom);
  if (name === undefined || kind === "global") return "own";
  if (kind === "callable") return "function";
  // An untracked value may be the result of `split` or `match`, which is a list of plain values.
  if (!isContainer(atom)) return kind === "scalar" ? "list" : "plain";
  if (kind === "object")
    return atom.fields.has(name) || !/^(hasOwnProperty|to\w*String|valueOf)$/.test(name) ? "own" : "plain";
  return kind === "map" ? "map" : kind === "json" || kind === "opaque" ? "plain" : "list";
}

/** Interprets `self[key](...args)`. A promise is modelled as the value that it resolves to. */
export function callMethod(analysis: Analysis, self: Value, key: Value, args: Arguments): Value {
  const name = constantText(key);
  if (name === "then" || name === "finally") {
    const [next = BOTTOM, failed] = args;
    const result = failed
      ? analysis.flow.fork(0n, [() => analysis.invoke(next, [self]), () => analysis.invoke(failed, [untracked()])])
      : analysis.invoke(next, [self]);
    return name === "then" ? result : self;
  }
  analysis.spend(self.atoms.size);
  const groups = Map.groupBy(self.atoms, (atom) => receiverKind(atom, name));
  const branches = Array.from(groups, ([receiver, atoms]) => () => {
    const part = { ...self, atoms: new Set(atoms) };
    if (receiver === "own" || name === undefined) {
      const method = getMember(analysis, part, key);
      if (without(method, NULLISH).atoms.size > 0) return invoke(analysis, method, args, part);
      return callUnknown(analysis, "a method", [part, ...allArguments(args)]);
    }
    if (receiver === "function") return functionMethod(analysis, part, name, args);
    const model = { map: mapMethod, list: listMethod, plain: undefined }[receiver];
    return model?.(analysis, part, name, args) ?? plainMethod(analysis, part, name, args);
  });
  return forkOn(analysis, self, branches);
}

function functionMethod(analysis: Analysis, callee: Value, name: string, args: Arguments): Value {
  const [self, ...rest] = args;
  if (name === "call") return invoke(analysis, callee, Object.assign(rest, { more: args.more }), self);
  if (name !== "apply") return callUnknown(analysis, `a function's ${name}`, [callee, ...allArguments(args)]);
  const list = argumentAt(args, 1);
  return invoke(analysis, callee, tupleItems(list) ?? Object.assign([], { more: anyItem(analysis, list) }), self);
}

/** Models a method of a string, number, date or the like. The result depends on the receiver and the arguments. */
function plainMethod(analysis: Analysis, self: Value, name: string, args: Arguments): Value {
  if (name === "hasOwnProperty") return hasKey(analysis, self, argumentAt(args, 0));
  const [text, separator] = [self, argumentAt(args, 0)].map(constantText);
  const isShortConstant = text !== undefined && text.length <= LINEAGE_LIMITS.keyLength;
  if (name === "split" && isShortConstant && separator && args.length === 1) {
    const pieces = text.split(separator).map((piece) => exactly(piece));
    return withReads(makeTuple(analysis, pieces), readAll(analysis, [self, ...args]));
  }

  let reads = readDeep(analysis, self) | readAll(analysis, allArguments(args));
  // An argument may be a callback, as in `replace`.
  for (const argument of args) if (mayBe(argument, "callable")) reads = runCallback(analysis, argument, reads, "whole");

  const opaque = containersOf(self).filter(({ kind }) => kind === "opaque");
  if (/^(set|append|delete)/.test(name)) for (const { others } of opaque) analysis.flow.add(others, readsOnly(reads));
  // An invalid date throws when it is formatted.
  const dates = name === "toISOString" ? opaque : /^format/.test(name) ? containersOf(join(args)) : [];
  for (const { others } of dates) analysis.requirePresent(others.value.needs);

  if (name === "split") return makeList(analysis, untracked(reads), reads);
  if (/^(indexOf|lastIndexOf|search|get[A-Z]\w*)$/.test(name)) return exactly(NUMBER, reads);
  const result = exactly(UNTRACKED, reads, name === "match" || name === "exec" ? chosenBy(reads) : 0n);
  // Edited JSON may be parsed again.
  return join([result, ...containersOf(self).flatMap((one) => (one.kind === "json" ? [exactly(one)] : []))]);
}
