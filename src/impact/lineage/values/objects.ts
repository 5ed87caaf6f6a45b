import { ANY_KEY } from "../lineage.ts";
import type { Analysis, Site } from "./analysis.ts";
import { descend, glance, makeData, reach, sizeOf } from "./data.ts";
import type { Container, Value } from "./value.ts";
import {
  baseOf,
  containersOf,
  createContainer,
  DELETED,
  fieldOf,
  hasKnownFields,
  influence,
  isContainer,
  join,
  KEY,
  NOTHING,
  only,
  plus,
  SCALAR,
  scalar,
  UNSET,
  without,
} from "./value.ts";

/** What a new container starts with. */
export interface Contents {
  fields?: Map<string, Value>;
  others?: Value;
  base?: Value;
  keys?: Value;
  hasUnknownFields?: boolean | undefined;
}

export function make(a: Analysis, kind: Container["kind"], contents: Contents, at: Site = a.site): Container {
  a.spend(4);
  const site = at.at(kind);
  const container = site.container ?? createContainer(kind);
  site.container = container;
  const again = container.exists.value !== NOTHING;
  container.many ||= again;
  container.hasUnknownFields ||= contents.hasUnknownFields;
  a.atHand.add(container);
  if (!again) a.flow.set(container.exists, scalar());

  for (const [key, cell] of container.fields) if (again && !contents.fields?.has(key)) a.flow.add(cell, only(UNSET));
  for (const [key, value] of contents.fields ?? []) {
    const cell = fieldOf(container, key);
    a.flow.set(cell, again ? join([cell.value, value]) : value);
  }
  for (const slot of ["others", "base", "keys"] as const)
    if (contents[slot]) a.flow.add(container[slot], contents[slot]);
  return container;
}

export const makeObject = (a: Analysis, fields: Record<string, Value>, at?: Site) =>
  only(make(a, "object", { fields: new Map(Object.entries(fields)) }, at));

/** `{ ...contents, ...source }`. Data is not copied but kept as a base, so that none of its fields counts as read. */
export function spread(a: Analysis, contents: Contents & { fields: Map<string, Value> }, source: Value): void {
  const { fields } = contents;
  const containers = containersOf(source);
  const base = join(containers.map(baseOf));
  const hasBase = base.atoms.size > 0;
  const keys = new Set([...(hasBase ? fields.keys() : []), ...containers.flatMap((one) => [...one.fields.keys()])]);
  a.spend(3 * keys.size * source.atoms.size);
  contents.hasUnknownFields ||=
    ![...source.atoms].every(hasKnownFields) || containers.some(({ hasUnknownFields }) => hasUnknownFields);

  for (const key of keys) {
    const given = join(
      Array.from(source.atoms, (atom) => (isContainer(atom) && atom.fields.get(key)?.value) || only(UNSET)),
    );
    const unset = given.atoms.has(UNSET);
    const before = fields.get(key) ?? only(unset || contents.base?.atoms.size ? UNSET : DELETED);
    const kept = unset || given.atoms.has(DELETED) ? [before] : [];
    fields.set(
      key,
      plus(join([hasBase ? without(given, DELETED) : without(given, UNSET, DELETED), ...kept]), source.from),
    );
  }
  const add = (held: Value | undefined, more: Value) =>
    more.atoms.size > 0 ? join([held ?? NOTHING, plus(more, source.from)]) : held;
  contents.base = add(contents.base, base);
  contents.others = add(contents.others, join(containers.map(({ others }) => others.value)));
  contents.keys = join([contents.keys ?? NOTHING, influence(source.from), ...containers.map((one) => one.keys.value)]);
}

/** An object's keys, each with its value. Keys that only the data knows come as one pair. */
export function pairsOf(a: Analysis, object: Value): { key: Value; value: Value }[] {
  const size = sizeOf(a, object);
  const pairs = containersOf(object).flatMap((container) => {
    const { fields, others, keys, kind } = container;
    a.spend(fields.size);
    const named = Array.from(fields, ([name, { value }]) => ({
      key: only(name),
      value: without(value, UNSET, DELETED),
    }));
    const data = containersOf(baseOf(container)).map((parent) => descend(a, parent, ANY_KEY));
    // Keys that the code computed are as unknown when they are listed as when they were stored.
    const computed =
      kind === "map" ? keys.value : only(keys.value.atoms.size > 0 && !keys.value.atoms.has(KEY) ? SCALAR : KEY);
    return [...named, { key: only(KEY), value: join(data) }, { key: computed, value: others.value }];
  });
  if (containersOf(object).length < object.atoms.size) pairs.push({ key: scalar(), value: scalar() });
  return pairs
    .filter(({ value }) => value.atoms.size > 0)
    .map(({ key, value }) => ({ key: plus(key, size), value: plus(value, object.from) }));
}

/** A deep copy. Untouched data gets a twin; anything else is shared, and no later write to it hides what it held. */
export function clone(a: Analysis, value: Value): Value {
  const copies = Array.from(value.atoms, (atom) => {
    if (!isContainer(atom)) return only(atom);
    if (atom.origin && !atom.origin.changed) {
      const site = a.site.at(`${atom.origin.source} ${atom.origin.path.join(".")}`);
      return only(makeData(a, atom.origin, site));
    }
    const shared = new Set(Array.from(reach(a, only(atom)), ([container]) => container));
    for (const container of shared) {
      container.many = true;
      a.atHand.delete(container);
      for (const child of container.origin?.children.values() ?? []) shared.add(child);
    }
    return only(atom);
  });
  return plus(join(copies), value.from, value.needs);
}

/** `{ ...contents, [key]: value }`. */
export function put(a: Analysis, contents: Contents & { fields: Map<string, Value> }, key: Value, value: Value): void {
  const chosen = glance(a, key);
  const names = Array.from(key.atoms, (atom) =>
    typeof atom === "string" ? atom : "index" in atom ? `${atom.index}` : undefined,
  );
  for (const name of names) {
    if (name === undefined) contents.others = join([contents.others ?? NOTHING, plus(value, chosen)]);
    else if (names.length === 1) contents.fields.set(name, chosen === 0n ? value : plus(value, chosen));
    else contents.fields.set(name, join([contents.fields.get(name) ?? only(UNSET), plus(value, chosen)]));
  }
  const computed = names.includes(undefined) ? { ...key, from: chosen, needs: 0n } : influence(chosen);
  if (chosen !== 0n || computed.atoms.size > 0) contents.keys = join([contents.keys ?? NOTHING, computed]);
}
