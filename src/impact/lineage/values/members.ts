// Reads and writes the properties of abstract values.

import { keyToStep } from "../../../platform/field-paths.ts";
import { functionCallAt } from "../lineage.ts";
import { ANY_KEY, COMPUTED_KEY, ELEMENT, LENGTH } from "../paths.ts";
import { chosenBy, type ReadSet } from "../recorder.ts";
import type { Analysis } from "./analysis.ts";
import { baseOf, fieldCell } from "./container.ts";
import { markChanged, readAll, readDeep, readShallow, readSize, stepInto } from "./data.ts";
import {
  type Arguments,
  type Atom,
  type Container,
  DELETED,
  KEY,
  NULLISH,
  NUMBER,
  type Origin,
  UNSET,
  type Value,
} from "./domain.ts";
import {
  argumentAt,
  containersOf,
  exactly,
  isContainer,
  join,
  kindOf,
  knownNotNull,
  readsOnly,
  soleAtom,
  untracked,
  without,
  withReads,
} from "./value.ts";

/** A property key. `name` is set if the key is a constant, and `step` is the key as a step of a path into data. */
interface Key {
  name?: string;
  step: string;
}

function toKey(atom: Atom): Key {
  if (typeof atom === "string") return { name: atom, step: keyToStep(atom) };
  if (atom.kind === "number") return { name: atom.index?.toString(), step: ELEMENT };
  return { step: atom === KEY ? ANY_KEY : COMPUTED_KEY };
}

function possibleKeys(key: Value): Key[] {
  const keys = Array.from(without(key, NULLISH).atoms, toKey);
  return keys.length > 0 ? keys : [{ step: COMPUTED_KEY }];
}

/** Interprets `object[key]`. The caller must record that the object has to be present. */
export function getMember(analysis: Analysis, object: Value, key: Value | string): Value {
  const keyValue = typeof key === "string" ? exactly(key) : key;
  const chosen = typeof key === "string" ? 0n : readDeep(analysis, key);
  const found = possibleKeys(keyValue).flatMap((eachKey) => {
    const candidates = Array.from(object.atoms, (atom) => {
      analysis.spend(1);
      if (isContainer(atom)) return lookUp(analysis, atom, eachKey, chosen);
      if (typeof atom !== "string" && atom.kind === "global") return globalMember(analysis, atom.names, eachKey);
      return atom === NULLISH ? exactly(NULLISH) : eachKey.name === LENGTH ? exactly(NUMBER) : untracked();
    });
    if (eachKey.name !== undefined) noteNamed(analysis, join(candidates));
    return candidates;
  });
  const value = knownNotNull(withReads(join(found), object.from | chosen), object.notNull);
  // A list that is known not to be empty has a first element.
  return key === LENGTH ? { ...value, ifTrue: value.needs | chosenBy(value.from) } : value;
}

/**
 * Marks a field as named if it has only one source. `{ ...one, ...other }.due` may come from either object, so it names
 * a field of neither. Two calls of the same function count as one source.
 */
function noteNamed(analysis: Analysis, field: Value): void {
  const places = containersOf(field).flatMap(({ origin }) => origin ?? []);
  if (places.length === 0 || places.length < without(field, NULLISH).atoms.size) return;
  const names = places.map(({ source, path }) => {
    const call = functionCallAt(analysis.recorder.calls, source);
    return `${call ? `functions.${call.function}` : source} ${path.join(".")}`;
  });
  if (new Set(names).size === 1)
    for (const place of places) analysis.recorder.markNamed(place, { line: analysis.line });
}

function globalMember(analysis: Analysis, names: string[], { name }: Key): Value {
  if (names.length > 4) return untracked();
  if (names[0] === "globalThis" && name !== undefined) return analysis.global([name]);
  return analysis.global([...names, name ?? COMPUTED_KEY]);
}

/** How many arguments are read by each of the methods that `Intl` binds, so that they can be passed as callbacks. */
const BOUND_METHODS = new Map([
  ["compare", 2],
  ["format", 1],
]);

function boundMethod(analysis: Analysis, container: Container, count: number): Value {
  const site = analysis.site.at(`bound ${count}`);
  const call = (args: Arguments) =>
    untracked(
      readAll(
        analysis,
        Array.from({ length: count }, (_, index) => argumentAt(args, index)),
      ),
    );
  site.callable ??= { kind: "callable", call };
  return exactly(site.callable, readDeep(analysis, exactly(container)));
}

function lookUp(analysis: Analysis, container: Container, key: Key, chosen: ReadSet): Value {
  const { kind } = container;
  // A change to a URL's parameters changes the URL.
  if (kind === "opaque" && key.name === "searchParams") return exactly(container);
  const count = kind === "opaque" && BOUND_METHODS.get(key.name ?? "");
  if (count) return boundMethod(analysis, container, count);
  if ((kind === "json" || kind === "opaque") && !container.fields.has(key.name ?? ""))
    return untracked(readDeep(analysis, exactly(container)));
  if (kind === "list" ? key.name === LENGTH : (kind === "set" || kind === "map") && key.name === "size")
    return exactly(NUMBER, readSize(analysis, exactly(container)));
  return readSlot(analysis, container, key, chosen);
}

/** Interprets `map.get(key)`. */
export function getEntry(analysis: Analysis, map: Container, key: Value): Value {
  const chosen = readShallow(analysis, key);
  return withReads(join(possibleKeys(key).map((eachKey) => readSlot(analysis, map, eachKey, chosen))), chosen);
}

function readSlot(analysis: Analysis, container: Container, key: Key, chosen: ReadSet): Value {
  const { kind, fields, others, base, keys, origin } = container;
  const own = key.name === undefined ? undefined : fields.get(key.name)?.value;
  const found = key.name === undefined ? Array.from(fields.values(), (cell) => cell.value) : own ? [own] : [];
  analysis.spend(found.length);
  const open = !own || own.atoms.has(UNSET);
  const isList = kind === "list" || kind === "data";
  if (!isList || key.name === undefined || key.step === ELEMENT) found.push(others.value);
  else if (kind === "data" && others.value.atoms.size > 0 && keys.value.atoms.size > 0) found.push(others.value);

  if (open) {
    const data = containersOf(baseOf(container));
    for (const parent of data) found.push(withReads(readField(analysis, parent, key.step, chosen), base.value.from));
    if (origin && key.name === LENGTH) found.push(exactly(NUMBER, keys.value.from));
    if (data.length === 0) {
      // A table that was filled under the same key that is looked up has an entry, whatever that key is.
      const filled =
        kind !== "list" && (chosen === 0n ? keys.value.atoms.size === 0 : (chosen & ~keys.value.from) === 0n);
      found.push(exactly(NULLISH, 0n, filled ? 0n : chosenBy(chosen | keys.value.from)));
      if (key.name === undefined || kind === "list") found.push(readsOnly(keys.value.from));
    }
  }
  const value = join(found);
  analysis.spend(value.atoms.size / 4);
  const visible = without(value, UNSET, DELETED);
  return value.atoms.has(DELETED) ? join([visible, exactly(NULLISH)]) : visible;
}

function readField(analysis: Analysis, parent: Container, step: string, chosen: ReadSet): Value {
  if (step === COMPUTED_KEY) analysis.recorder.warn(analysis.line, "A field is read by a computed key.");
  const child = stepInto(analysis, parent, step);
  const origin = containersOf(child)[0]?.origin;
  if (!origin) return child;
  const read = analysis.read(origin, step === COMPUTED_KEY ? "unknown" : "value");
  return withReads(child, read, read | chosenBy(chosen));
}

/** Interprets `object[key] = value`. */
export function setMember(analysis: Analysis, object: Value, key: Value, value: Value): void {
  const { flow } = analysis;
  const containers = containersOf(object);
  const keys = possibleKeys(key);
  const chosen = readShallow(analysis, key);
  // A strong update needs exactly one object and one key. Otherwise a read may decide which is written to.
  const isExact = containers.length === 1 && keys.length === 1;
  for (const container of containers) {
    const picked = containers.length > 1 || container.isSummary ? object.from : 0n;
    const written = withReads(value, chosen | picked);
    markChanged(container);
    for (const { name, step } of keys) {
      const isElement = step === ELEMENT && container.kind !== "object" && container.kind !== "map";
      if (container.kind === "list" && name === LENGTH) {
        container.length = undefined;
        flow.add(container.keys, readsOnly(written.from));
      } else if (name === undefined || isElement) {
        flow.add(container.others, written);
        flow.add(container.keys, isElement ? readsOnly(chosen) : { atoms: key.atoms, from: chosen, needs: 0n });
      } else {
        const cell = fieldCell(container, name);
        if (cell.value.atoms.has(UNSET) || value.atoms.has(DELETED)) flow.add(container.keys, readsOnly(chosen));
        if (isExact && !container.isSummary) flow.set(cell, written);
        else if (isExact && analysis.recent.has(container)) flow.set(cell, join([without(cell.value, UNSET), written]));
        else flow.add(cell, written);
        if (analysis.forNulls && isExact && container.origin && value.needs === 0n && !value.atoms.has(NULLISH))
          noteFilled(analysis, container.origin, step);
      }
    }
  }
}

/** Records that a field was given a value. After `invoice.due ??= "none"` it is not null on either path. */
function noteFilled(analysis: Analysis, { children }: Origin, step: string): void {
  const field = children.get(step)?.origin;
  if (field) analysis.flow.guarded |= analysis.read(field, "value");
}

/** Returns the string if the value is exactly one string constant. */
export function constantText(value: Value): string | undefined {
  const atom = soleAtom(value);
  return typeof atom === "string" ? atom : undefined;
}

export const isNumber = (value: Value) => [...value.atoms].every((atom) => kindOf(atom) === "number");
