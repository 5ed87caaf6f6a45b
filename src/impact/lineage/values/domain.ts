// The abstract domain: the types and constants that stand for run-time values during the analysis.

import type { AccessPath } from "../lineage.ts";
import type { ReadSet } from "../recorder.ts";

/** An abstract value: everything that an expression may evaluate to, and the reads that it depends on. */
export interface Value {
  readonly atoms: ReadonlySet<Atom>;
  /** The reads that the value is computed from or chosen by. */
  readonly from: ReadSet;
  /** The reads without which the value is null or undefined. */
  readonly needs: ReadSet;
  /** The `needs` that are known to be present when the value is truthy, and when it is falsy. */
  readonly ifTrue?: ReadSet;
  readonly ifFalse?: ReadSet;
  /** The fields inside the value that are known not to be null, such as those that a filter has checked. */
  readonly notNull?: ReadSet | undefined;
}

/** One thing that a value may be. A string atom is a string constant. */
export type Atom = string | Simple | Container | Callable | Global;

interface AtomBase {
  /** The cached set of only this atom. Most values are one atom, and comparing such sets by identity is fast. */
  asSet?: ReadonlySet<Atom>;
}

interface Simple extends AtomBase {
  readonly kind: "scalar" | "number" | "key" | "nullish" | "unset" | "deleted";
  readonly index?: number;
}

export interface Callable extends AtomBase {
  readonly kind: "callable";
  call(args: Arguments, self?: Value): Value;
}

/** The arguments of a call. `more` stands for any number of further arguments. */
export type Arguments = Value[] & { more?: Value };

/** A name that the source does not declare, with the members taken from it, such as `api.finance` or `Math.max`. */
export interface Global extends AtomBase {
  readonly kind: "global";
  readonly names: string[];
}

/** A mutable location: a variable, or a slot of an object. Only `Flow` changes a cell. */
export interface Cell {
  value: Value;
  /** For a slot, a cell that holds BOTTOM on the paths where the slot's object was never allocated. */
  readonly exists?: Cell;
}

/** An abstract object on the heap. */
export interface Container extends AtomBase {
  /** "data" is part of a response or of the input, "json" is the JSON text of `others`, "opaque" a date or the like. */
  readonly kind: "data" | "object" | "list" | "set" | "map" | "json" | "opaque";
  readonly exists: Cell;
  readonly fields: Map<string, Cell>;
  /** Elements, and values under computed keys. */
  readonly others: Cell;
  /** The data that was spread into the container. */
  readonly base: Cell;
  /** The computed keys, with the reads that decide the container's size. */
  readonly keys: Cell;
  /** The container stands for several run-time objects, so a write to it is a weak update. */
  isSummary: boolean;
  /** The length of a list literal. */
  length?: number;
  /** The `needs` that a filter has checked for every element. */
  checked?: ReadSet;
  /** Code that the analysis cannot follow may have added fields. */
  hasUnknownFields?: boolean | undefined;
  readonly origin?: Origin;
}

/** The position of a "data" container in a response or in the input. */
export interface Origin extends AccessPath {
  readonly parent?: Container;
  readonly children: Map<string, Container>;
  /** The site that first reached the container. */
  readonly site?: object;
  /** The container is a slice of the list at this path. */
  readonly isSlice?: boolean;
  /** The code has written to the container, or to something inside it. */
  changed?: boolean;
}

/** A value whose contents the analysis does not track. It may be an object. */
export const UNTRACKED: Simple = { kind: "scalar" };
/** A string or a boolean, which has no fields. */
export const PRIMITIVE: Simple = { kind: "scalar" };
export const NUMBER: Simple = { kind: "number" };
/** A key that came from listing the keys of an object. */
export const KEY: Simple = { kind: "key" };
export const NULLISH: Simple = { kind: "nullish" };
/** Marks a field that the code may not have set, so a read falls through to the container's base. */
export const UNSET: Simple = { kind: "unset" };
export const DELETED: Simple = { kind: "deleted" };

const INDEXES = Array.from({ length: 64 }, (_, index): Simple => ({ kind: "number", index }));
/** Returns the atom for a number. Small integers are tracked exactly, since they may be list indexes. */
export const numberAtom = (number: number) => INDEXES[number] ?? NUMBER;

/** The least value, which has no atoms: the result of code that is never reached. */
export const BOTTOM: Value = { atoms: new Set(), from: 0n, needs: 0n };
