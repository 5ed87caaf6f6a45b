// Allocates, spreads and copies abstract objects.
import { ANY_KEY } from "../paths.ts";
import type { Analysis, Site } from "./analysis.ts";
import { baseOf, createContainer, fieldCell } from "./container.ts";
import { allocateData, reachableFrom, readShallow, readSize, stepInto } from "./data.ts";
import { BOTTOM, type Container, DELETED, KEY, UNSET, UNTRACKED, type Value } from "./domain.ts";
import {
  containersOf,
  exactly,
  hasKnownFields,
  isContainer,
  join,
  readsOnly,
  untracked,
  without,
  withReads,
} from "./value.ts";

/** The initial contents of a container. */
export interface Contents {
  fields?: Map<string, Value>;
  others?: Value;
  base?: Value;
  keys?: Value;
  hasUnknownFields?: boolean | undefined;
}

export type ObjectContents = Contents & { fields: Map<string, Value> };

export type Pair = { key: Value; value: Value };

/** Allocates a container at a site. If the site has allocated before, its container becomes a summary of both. */
export function allocate(analysis: Analysis, kind: Container["kind"], contents: Contents, at?: Site): Container {
  analysis.spend(4);
  const site = (at ?? analysis.site).at(kind);
  const container = site.container ?? createContainer(kind);
  site.container = container;
  const isRepeat = container.exists.value !== BOTTOM;
  container.isSummary ||= isRepeat;
  container.hasUnknownFields ||= contents.hasUnknownFields;
  analysis.recent.add(container);
  if (!isRepeat) analysis.flow.set(container.exists, untracked());

  for (const [key, cell] of container.fields)
    if (isRepeat && !contents.fields?.has(key)) analysis.flow.add(cell, exactly(UNSET));
  for (const [key, value] of contents.fields ?? []) {
    const cell = fieldCell(container, key);
    analysis.flow.set(cell, isRepeat ? join([cell.value, value]) : value);
  }
  for (const slot of ["others", "base", "keys"] as const)
    if (contents[slot]) analysis.flow.add(container[slot], contents[slot]);
  return container;
}

export const makeObject = (analysis: Analysis, fields: Record<string, Value>, at?: Site) =>
  exactly(allocate(analysis, "object", { fields: new Map(Object.entries(fields)) }, at));

/** Interprets `{ ...contents, ...source }`. Data becomes the base and is not copied, so no field counts as read. */
export function spread(analysis: Analysis, contents: ObjectContents, source: Value): void {
  const { fields } = contents;
  const containers = containersOf(source);
  const base = join(containers.map(baseOf));
  const hasBase = base.atoms.size > 0;
  const keys = new Set([...(hasBase ? fields.keys() : []), ...containers.flatMap((one) => [...one.fields.keys()])]);
  analysis.spend(3 * keys.size * source.atoms.size);
  contents.hasUnknownFields ||=
    ![...source.atoms].every(hasKnownFields) || containers.some(({ hasUnknownFields }) => hasUnknownFields);

  for (const key of keys) {
    const incoming = join(
      Array.from(source.atoms, (atom) => (isContainer(atom) && atom.fields.get(key)?.value) || exactly(UNSET)),
    );
    const unset = incoming.atoms.has(UNSET);
    const before = fields.get(key) ?? exactly(unset || contents.base?.atoms.size ? UNSET : DELETED);
    const kept = unset || incoming.atoms.has(DELETED) ? [before] : [];
    const copied = hasBase ? without(incoming, DELETED) : without(incoming, UNSET, DELETED);
    fields.set(key, withReads(join([copied, ...kept]), source.from));
  }
  const add = (held: Value | undefined, more: Value) =>
    more.atoms.size > 0 ? join([held ?? BOTTOM, withReads(more, source.from)]) : held;
  contents.base = add(contents.base, base);
  contents.others = add(contents.others, join(containers.map(({ others }) => others.value)));
  contents.keys = join([contents.keys ?? BOTTOM, readsOnly(source.from), ...containers.map((one) => one.keys.value)]);
}

/** Lists an object's keys with their values. All the keys that come from data are represented by one pair. */
export function listPairs(analysis: Analysis, object: Value): Pair[] {
  const size = readSize(analysis, object);
  const pairs = containersOf(object).flatMap((container) => {
    const { fields, others, keys, kind } = container;
    analysis.spend(fields.size);
    const named = Array.from(fields, ([name, { value }]) => ({
      key: exactly(name),
      value: without(value, UNSET, DELETED),
    }));
    const data = containersOf(baseOf(container)).map((parent) => stepInto(analysis, parent, ANY_KEY));
    // A key that the code computed is still unknown when it is listed.
    const computed =
      kind === "map" ? keys.value : exactly(keys.value.atoms.size > 0 && !keys.value.atoms.has(KEY) ? UNTRACKED : KEY);
    return [...named, { key: exactly(KEY), value: join(data) }, { key: computed, value: others.value }];
  });
  if (containersOf(object).length < object.atoms.size) pairs.push({ key: untracked(), value: untracked() });
  return pairs
    .filter(({ value }) => value.atoms.size > 0)
    .map(({ key, value }) => ({ key: withReads(key, size), value: withReads(value, object.from) }));
}

/**
 * Interprets a deep copy. Unchanged data gets a new container. Anything else is shared and becomes a summary, so that
 * no later write hides what it held.
 */
export function clone(analysis: Analysis, value: Value): Value {
  const copies = Array.from(value.atoms, (atom) => {
    if (!isContainer(atom)) return exactly(atom);
    if (atom.origin && !atom.origin.changed) {
      const site = analysis.site.at(`${atom.origin.source} ${atom.origin.path.join(".")}`);
      return exactly(allocateData(analysis, atom.origin, site));
    }
    const shared = new Set(Array.from(reachableFrom(analysis, exactly(atom)), ([container]) => container));
    for (const container of shared) {
      container.isSummary = true;
      analysis.recent.delete(container);
      for (const child of container.origin?.children.values() ?? []) shared.add(child);
    }
    return exactly(atom);
  });
  return withReads(join(copies), value.from, value.needs);
}

/** Interprets `{ ...contents, [key]: value }`. */
export function addProperty(analysis: Analysis, contents: ObjectContents, key: Value, value: Value): void {
  const chosen = readShallow(analysis, key);
  const names = Array.from(key.atoms, (atom) =>
    typeof atom === "string" ? atom : "index" in atom ? `${atom.index}` : undefined,
  );
  for (const name of names) {
    if (name === undefined) contents.others = join([contents.others ?? BOTTOM, withReads(value, chosen)]);
    else if (names.length === 1) contents.fields.set(name, chosen === 0n ? value : withReads(value, chosen));
    else contents.fields.set(name, join([contents.fields.get(name) ?? exactly(UNSET), withReads(value, chosen)]));
  }
  const computed = names.includes(undefined) ? { ...key, from: chosen, needs: 0n } : readsOnly(chosen);
  if (chosen !== 0n || computed.atoms.size > 0) contents.keys = join([contents.keys ?? BOTTOM, computed]);
}
