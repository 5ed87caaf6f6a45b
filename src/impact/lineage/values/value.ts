// Constructs and combines abstract values. `join` and `subsumes` are the lattice's least upper bound and its order.
import { intersect, type ReadSet } from "../recorder.ts";
import {
  type Arguments,
  type Atom,
  BOTTOM,
  type Container,
  NULLISH,
  PRIMITIVE,
  UNTRACKED,
  type Value,
} from "./domain.ts";

/**
 * Returns the value that is exactly this atom. Like every constructor here it returns a new object, because `Flow`
 * compares by identity to tell whether two paths hold the same value.
 */
export function exactly(atom: Atom, from: ReadSet = 0n, needs: ReadSet = 0n): Value {
  if (typeof atom === "string") return { atoms: new Set([atom]), from, needs };
  atom.asSet ??= new Set([atom]);
  return { atoms: atom.asSet, from, needs };
}

export const untracked = (from: ReadSet = 0n) => exactly(UNTRACKED, from);
export const primitive = (from: ReadSet = 0n) => exactly(PRIMITIVE, from);

/** Returns the value with more reads in its `from` and its `needs`. */
export const withReads = (value: Value, from: ReadSet, needs: ReadSet = 0n): Value => ({
  atoms: value.atoms,
  from: value.from | from,
  needs: value.needs | needs,
  notNull: value.notNull,
});

/** Narrows a value, given that these fields are not null. */
export const knownNotNull = (value: Value, notNull: ReadSet | undefined): Value =>
  notNull ? { ...value, needs: value.needs & ~notNull, notNull: (value.notNull ?? 0n) | notNull } : value;

function notNullInAll(values: Value[]): ReadSet | undefined {
  if (!values.some(({ notNull }) => notNull)) return undefined;
  return intersect(values.filter((value) => containersOf(value).length > 0).map(({ notNull }) => notNull ?? 0n));
}

/** Returns a value that may be any of these values. */
export function join(values: Value[]): Value {
  let { atoms, from, needs } = BOTTOM;
  let union: Set<Atom> | undefined;
  for (const value of values) {
    from |= value.from;
    needs |= value.needs;
    if (atoms.size === 0) atoms = value.atoms;
    else if (value.atoms !== atoms)
      for (const atom of value.atoms) {
        if (atoms.has(atom)) continue;
        union ??= new Set(atoms);
        atoms = union.add(atom);
      }
  }
  return { atoms, from, needs, notNull: notNullInAll(values) };
}

export const without = (value: Value, ...unwanted: Atom[]): Value =>
  unwanted.some((atom) => value.atoms.has(atom))
    ? { ...value, atoms: new Set([...value.atoms].filter((atom) => !unwanted.includes(atom))) }
    : value;

/** Narrows a value that is known not to be null or undefined. */
export const nonNullish = (value: Value): Value => ({ ...withReads(without(value, NULLISH), 0n), needs: 0n });

/** Says whether joining `narrow` into `wide` would add nothing. */
export const subsumes = (wide: Value, narrow: Value) =>
  (wide.from | narrow.from) === wide.from &&
  (wide.needs | narrow.needs) === wide.needs &&
  (!wide.notNull || containersOf(narrow).length === 0 || (wide.notNull & ~(narrow.notNull ?? 0n)) === 0n) &&
  (wide.atoms === narrow.atoms || [...narrow.atoms].every((atom) => wide.atoms.has(atom)));

/** Returns the fields that are known to be present when the value is truthy. */
export const guardedIfTrue = (value: Value) => value.ifTrue ?? value.needs;
export const guardedIfFalse = (value: Value) => value.ifFalse ?? 0n;

/** Says whether the analysis knows an atom's fields. Dates, sets and maps are serialized in ways of their own. */
export const hasKnownFields = (atom: Atom): boolean =>
  atom !== UNTRACKED && !["global", "json", "opaque", "set", "map"].includes(kindOf(atom));

export const kindOf = (atom: Atom) => (typeof atom === "string" ? "text" : atom.kind);
export const isContainer = (atom: Atom): atom is Container => typeof atom !== "string" && "fields" in atom;

export function containersOf(value: Value): Container[] {
  const containers = [];
  for (const atom of value.atoms) if (isContainer(atom)) containers.push(atom);
  return containers;
}

export const mayBe = (value: Value, kind: ReturnType<typeof kindOf>) =>
  [...value.atoms].some((atom) => kindOf(atom) === kind);

export const soleAtom = (value: Value) => (value.atoms.size === 1 ? value.atoms.values().next().value : undefined);
export const argumentAt = (args: Arguments, at: number) => args[at] ?? args.more ?? exactly(NULLISH);
export const allArguments = (args: Arguments): Value[] => (args.more ? [...args, args.more] : args);

/** Returns a value with no atoms, which only carries reads. */
export const readsOnly = (from: ReadSet): Value => ({ ...BOTTOM, from });
