import type { Reads } from "../ledger.ts";
import type { Place } from "../lineage.ts";

/** All that an expression may come to, and the reads behind it. */
export interface Value {
  readonly atoms: ReadonlySet<Atom>;
  /** The reads that it is computed from or chosen by. */
  readonly from: Reads;
  /** The reads without which it is null or undefined. */
  readonly needs: Reads;
  /** The `needs` that are known to be met when it is truthy, and when it is falsy. */
  readonly ifTrue?: Reads;
  readonly ifFalse?: Reads;
  /** The fields inside it that are known not to be null, such as those that a filter has checked. */
  readonly notNull?: Reads | undefined;
}

/** A string is a literal's own text. */
export type Atom = string | Simple | Container | Callable | Global;

interface Shared {
  /** The set of just this atom. Most values are one atom, and comparing such sets by identity is quick. */
  alone?: ReadonlySet<Atom>;
}

interface Simple extends Shared {
  readonly kind: "scalar" | "number" | "key" | "nullish" | "unset" | "deleted";
  readonly index?: number;
}

export interface Callable extends Shared {
  readonly kind: "callable";
  call(args: Arguments, self?: Value): Value;
}

/** `more` stands for any number of further arguments. */
export type Arguments = Value[] & { more?: Value };

/** A name that the source does not declare, and the members taken from it: `api.finance`, `Math.max`. */
export interface Global extends Shared {
  readonly kind: "global";
  readonly names: string[];
}

/** A variable or a slot of an object. Only `Flow` changes it. */
export interface Cell {
  value: Value;
  /** Empty on the paths where the slot's object was never made. */
  readonly exists?: Cell;
}

export interface Container extends Shared {
  /** "data" is part of a response or of the input, "json" the text of `others`, "opaque" a date or the like. */
  readonly kind: "data" | "object" | "list" | "set" | "map" | "json" | "opaque";
  readonly exists: Cell;
  readonly fields: Map<string, Cell>;
  /** Elements, and values under computed keys. */
  readonly others: Cell;
  /** The data that was spread into it. */
  readonly base: Cell;
  /** Its computed keys, with the reads that decide its size. */
  readonly keys: Cell;
  /** It stands for several objects, so a write to one leaves the others as they were. */
  many: boolean;
  /** The length of a list that was written out item by item. */
  length?: number;
  /** The `needs` that a filter has checked for every element. */
  checked?: Reads;
  /** Something that the analysis cannot see into may have given it more fields. */
  hasUnknownFields?: boolean | undefined;
  readonly origin?: Origin;
}

export interface Origin extends Place {
  readonly parent?: Container;
  readonly children: Map<string, Container>;
  /** The spot in the code that first reached it. */
  readonly site?: object;
  /** It is a slice of the list at this place. */
  readonly isPart?: boolean;
  /** The code wrote to it, or to something in it. */
  changed?: boolean;
}

/** A value that is not followed. It may be an object. */
export const SCALAR: Simple = { kind: "scalar" };
/** Text or a boolean, which has no fields. */
export const PRIMITIVE: Simple = { kind: "scalar" };
export const NUMBER: Simple = { kind: "number" };
/** A key that came from listing the keys of an object. */
export const KEY: Simple = { kind: "key" };
export const NULLISH: Simple = { kind: "nullish" };
/** In a field: the code may not have set it, so the data underneath shows through. */
export const UNSET: Simple = { kind: "unset" };
export const DELETED: Simple = { kind: "deleted" };

const INDEXES = Array.from({ length: 64 }, (_, index): Simple => ({ kind: "number", index }));
export const numberAtom = (number: number) => INDEXES[number] ?? NUMBER;

export const NOTHING: Value = { atoms: new Set(), from: 0n, needs: 0n };

/** Every constructor gives a new object, since `Flow` tells by identity whether two paths hold the same value. */
export function only(atom: Atom, from: Reads = 0n, needs: Reads = 0n): Value {
  if (typeof atom === "string") return { atoms: new Set([atom]), from, needs };
  atom.alone ??= new Set([atom]);
  return { atoms: atom.alone, from, needs };
}

export const scalar = (from: Reads = 0n) => only(SCALAR, from);
export const primitive = (from: Reads = 0n) => only(PRIMITIVE, from);

export const plus = (value: Value, from: Reads, needs: Reads = 0n): Value => ({
  atoms: value.atoms,
  from: value.from | from,
  needs: value.needs | needs,
  notNull: value.notNull,
});

/** The value, given that these fields are not null. */
export const knownNotNull = (value: Value, notNull: Reads | undefined): Value =>
  notNull ? { ...value, needs: value.needs & ~notNull, notNull: (value.notNull ?? 0n) | notNull } : value;

function notNullInAll(values: Value[]): Reads | undefined {
  if (!values.some(({ notNull }) => notNull)) return undefined;
  const objects = values.filter((value) => containersOf(value).length > 0);
  return objects.reduce((all, { notNull = 0n }) => all & notNull, objects[0]?.notNull ?? 0n);
}

export function join(values: Value[]): Value {
  let { atoms, from, needs } = NOTHING;
  let own: Set<Atom> | undefined;
  for (const value of values) {
    from |= value.from;
    needs |= value.needs;
    if (atoms.size === 0) atoms = value.atoms;
    else if (value.atoms !== atoms)
      for (const atom of value.atoms) {
        if (atoms.has(atom)) continue;
        own ??= new Set(atoms);
        atoms = own.add(atom);
      }
  }
  return { atoms, from, needs, notNull: notNullInAll(values) };
}

export const without = (value: Value, ...unwanted: Atom[]): Value =>
  unwanted.some((atom) => value.atoms.has(atom))
    ? { ...value, atoms: new Set([...value.atoms].filter((atom) => !unwanted.includes(atom))) }
    : value;

/** The value, once it is known to be there. */
export const present = (value: Value): Value => ({ ...plus(without(value, NULLISH), 0n), needs: 0n });

export const covers = (wide: Value, narrow: Value) =>
  (wide.from | narrow.from) === wide.from &&
  (wide.needs | narrow.needs) === wide.needs &&
  (!wide.notNull || containersOf(narrow).length === 0 || (wide.notNull & ~(narrow.notNull ?? 0n)) === 0n) &&
  (wide.atoms === narrow.atoms || [...narrow.atoms].every((atom) => wide.atoms.has(atom)));

export const metIfTrue = (value: Value) => value.ifTrue ?? value.needs;
export const metIfFalse = (value: Value) => value.ifFalse ?? 0n;

/** Whether the analysis knows which fields it has. A date, a set and a map are written out in ways of their own. */
export const hasKnownFields = (atom: Atom): boolean =>
  atom !== SCALAR && !["global", "json", "opaque", "set", "map"].includes(kindOf(atom));

export const kindOf = (atom: Atom) => (typeof atom === "string" ? "text" : atom.kind);
export const isContainer = (atom: Atom): atom is Container => typeof atom !== "string" && "fields" in atom;

export function containersOf(value: Value): Container[] {
  const containers = [];
  for (const atom of value.atoms) if (isContainer(atom)) containers.push(atom);
  return containers;
}

export const soleAtom = (value: Value) => (value.atoms.size === 1 ? value.atoms.values().next().value : undefined);
export const argumentAt = (args: Arguments, at: number) => args[at] ?? args.more ?? only(NULLISH);
export const allOf = (args: Arguments): Value[] => (args.more ? [...args, args.more] : args);

export function createContainer(kind: Container["kind"], origin?: Origin): Container {
  const exists = origin?.parent?.exists ?? { value: NOTHING };
  const cell = () => ({ value: NOTHING, exists });
  return { kind, exists, origin, fields: new Map(), others: cell(), base: cell(), keys: cell(), many: false };
}

/** The data that shows through where the code has set no field. */
export const baseOf = (container: Container): Value =>
  container.origin ? join([only(container), container.base.value]) : container.base.value;

export function fieldOf(container: Container, key: string): Cell {
  const cell = container.fields.get(key) ?? { value: only(UNSET), exists: container.exists };
  container.fields.set(key, cell);
  return cell;
}

/** No value at all, only the reads that bear on one. */
export const influence = (from: Reads): Value => ({ ...NOTHING, from });
