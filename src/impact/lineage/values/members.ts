import { chosenBy, type Reads } from "../ledger.ts";
import { ANY_KEY, COMPUTED_KEY, ELEMENT, LENGTH, stepOf } from "../lineage.ts";
import type { Analysis } from "./analysis.ts";
import { consume, descend, glance, markChanged, sizeOf } from "./data.ts";
import type { Atom, Container, Origin, Value } from "./value.ts";
import {
  baseOf,
  containersOf,
  DELETED,
  fieldOf,
  influence,
  isContainer,
  join,
  KEY,
  kindOf,
  knownNotNull,
  NULLISH,
  NUMBER,
  only,
  plus,
  scalar,
  soleAtom,
  UNSET,
  without,
} from "./value.ts";

/** A key as the code's own objects know it, if it is a constant, and as a step into data. */
interface Key {
  name?: string;
  step: string;
}

function keyOf(atom: Atom): Key {
  if (typeof atom === "string") return { name: atom, step: stepOf(atom) };
  if (atom.kind === "number") return { name: atom.index?.toString(), step: ELEMENT };
  return { step: atom === KEY ? ANY_KEY : COMPUTED_KEY };
}

function keysOf(key: Value): Key[] {
  const keys = Array.from(without(key, NULLISH).atoms, keyOf);
  return keys.length > 0 ? keys : [{ step: COMPUTED_KEY }];
}

/** `object[key]`, leaving it to the caller to require that the object is there. */
export function member(a: Analysis, object: Value, key: Value | string): Value {
  const keyValue = typeof key === "string" ? only(key) : key;
  const chosen = typeof key === "string" ? 0n : consume(a, key);
  const found = keysOf(keyValue).flatMap((one) => {
    const candidates = Array.from(object.atoms, (atom) => {
      a.spend(1);
      if (isContainer(atom)) return lookUp(a, atom, one, chosen);
      if (typeof atom !== "string" && atom.kind === "global") return globalMember(a, atom.names, one);
      return atom === NULLISH ? only(NULLISH) : one.name === LENGTH ? only(NUMBER) : scalar();
    });
    if (one.name !== undefined) noteNamed(a, join(candidates));
    return candidates;
  });
  const value = knownNotNull(plus(join(found), object.from | chosen), object.notNull);
  // A list that is known not to be empty has a first element.
  return key === LENGTH ? { ...value, ifTrue: value.needs | chosenBy(value.from) } : value;
}

/** `{ ...one, ...other }.due` may come from either, so it names a field of neither. Two calls of one function count as one. */
function noteNamed(a: Analysis, field: Value): void {
  const places = containersOf(field).flatMap(({ origin }) => origin ?? []);
  if (places.length === 0 || places.length < without(field, NULLISH).atoms.size) return;
  const names = places.map(({ source, path }) => {
    const call = source === "input" ? undefined : a.ledger.calls[source];
    return `${call && "function" in call ? `functions.${call.function}` : source} ${path.join(".")}`;
  });
  if (new Set(names).size === 1) for (const place of places) a.ledger.name(place, { line: a.line });
}

function globalMember(a: Analysis, names: string[], { name }: Key): Value {
  if (names.length > 4) return scalar();
  if (names[0] === "globalThis" && name !== undefined) return a.global([name]);
  return a.global([...names, name ?? COMPUTED_KEY]);
}

function lookUp(a: Analysis, container: Container, key: Key, chosen: Reads): Value {
  const { kind } = container;
  if ((kind === "json" || kind === "opaque") && !container.fields.has(key.name ?? ""))
    return scalar(consume(a, only(container)));
  if (kind === "list" ? key.name === LENGTH : (kind === "set" || kind === "map") && key.name === "size")
    return only(NUMBER, sizeOf(a, only(container)));
  return stored(a, container, key, chosen);
}

/** `map.get(key)`. */
export function entry(a: Analysis, map: Container, key: Value): Value {
  const chosen = glance(a, key);
  return plus(join(keysOf(key).map((one) => stored(a, map, one, chosen))), chosen);
}

function stored(a: Analysis, container: Container, key: Key, chosen: Reads): Value {
  const { kind, fields, others, base, keys, origin } = container;
  const own = key.name === undefined ? undefined : fields.get(key.name)?.value;
  const found = key.name === undefined ? Array.from(fields.values(), (cell) => cell.value) : own ? [own] : [];
  a.spend(found.length);
  const open = !own || own.atoms.has(UNSET);
  const isList = kind === "list" || kind === "data";
  if (!isList || key.name === undefined || key.step === ELEMENT) found.push(others.value);
  else if (kind === "data" && others.value.atoms.size > 0 && keys.value.atoms.size > 0) found.push(others.value);

  if (open) {
    const data = containersOf(baseOf(container));
    for (const parent of data) found.push(plus(readField(a, parent, key.step, chosen), base.value.from));
    if (origin && key.name === LENGTH) found.push(only(NUMBER, keys.value.from));
    if (data.length === 0) {
      // A table that was filled under the very key that is looked up has an entry, whatever that key is.
      const filled =
        kind !== "list" && (chosen === 0n ? keys.value.atoms.size === 0 : (chosen & ~keys.value.from) === 0n);
      found.push(only(NULLISH, 0n, filled ? 0n : chosenBy(chosen | keys.value.from)));
      if (key.name === undefined || kind === "list") found.push(influence(keys.value.from));
    }
  }
  const value = join(found);
  a.spend(value.atoms.size / 4);
  const visible = without(value, UNSET, DELETED);
  return value.atoms.has(DELETED) ? join([visible, only(NULLISH)]) : visible;
}

function readField(a: Analysis, parent: Container, step: string, chosen: Reads): Value {
  if (step === COMPUTED_KEY) a.ledger.unfollowed(a.line, "A field is read by a computed key.");
  const child = descend(a, parent, step);
  const origin = containersOf(child)[0]?.origin;
  if (!origin) return child;
  const read = a.read(origin, step === COMPUTED_KEY ? "unknown" : "value");
  return plus(child, read, read | chosenBy(chosen));
}

/** `object[key] = value`. */
export function store(a: Analysis, object: Value, key: Value, value: Value): void {
  const containers = containersOf(object);
  const keys = keysOf(key);
  const chosen = glance(a, key);
  // Which object is written to may itself be decided by a read.
  const certain = containers.length === 1 && keys.length === 1;
  for (const container of containers) {
    const picked = containers.length > 1 || container.many ? object.from : 0n;
    const written = plus(value, chosen | picked);
    markChanged(container);
    for (const { name, step } of keys) {
      const isElement = step === ELEMENT && container.kind !== "object" && container.kind !== "map";
      if (container.kind === "list" && name === LENGTH) {
        container.length = undefined;
        a.flow.add(container.keys, influence(written.from));
      } else if (name === undefined || isElement) {
        a.flow.add(container.others, written);
        a.flow.add(container.keys, isElement ? influence(chosen) : { atoms: key.atoms, from: chosen, needs: 0n });
      } else {
        const cell = fieldOf(container, name);
        if (cell.value.atoms.has(UNSET) || value.atoms.has(DELETED)) a.flow.add(container.keys, influence(chosen));
        if (certain && !container.many) a.flow.set(cell, written);
        else if (certain && a.atHand.has(container)) a.flow.set(cell, join([without(cell.value, UNSET), written]));
        else a.flow.add(cell, written);
        if (a.forNulls && certain && container.origin && value.needs === 0n && !value.atoms.has(NULLISH))
          noteFilled(a, container.origin, step);
      }
    }
  }
}

/** After `invoice.due ??= "none"` the field is not null on either path. */
function noteFilled(a: Analysis, { children }: Origin, step: string): void {
  const field = children.get(step)?.origin;
  if (field) a.flow.met |= a.read(field, "value");
}

/** The text of a value that is one string literal. */
export function textOf(value: Value): string | undefined {
  const atom = soleAtom(value);
  return typeof atom === "string" ? atom : undefined;
}

export const isNumber = (value: Value) => [...value.atoms].every((atom) => kindOf(atom) === "number");
