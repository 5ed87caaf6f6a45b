// Data is the part of the heap that comes from a response or from the input. Looking at it is what records a read.

import type { AccessPath, Use } from "../lineage.ts";
import { ANY_KEY, isWildcard, LENGTH } from "../paths.ts";
import type { ReadSet } from "../recorder.ts";
import type { Analysis, Site } from "./analysis.ts";
import { baseOf, createContainer } from "./container.ts";
import { BOTTOM, type Container, NULLISH, UNTRACKED, type Value } from "./domain.ts";
import { containersOf, exactly, untracked } from "./value.ts";

/** Allocates a response, the input, or a copy of part of one. A second allocation at a site makes it a summary. */
export function allocateData(analysis: Analysis, { source, path }: AccessPath, site: Site = analysis.site): Container {
  const data = site.container ?? createContainer("data", { source, path, children: new Map() });
  site.container = data;
  if (data.exists.value === BOTTOM) analysis.flow.set(data.exists, untracked());
  else data.isSummary = true;
  analysis.recent.add(data);
  return data;
}

/** Takes one step into data, without recording a read. A path that a loop keeps extending is cut off as unknown. */
export function stepInto(analysis: Analysis, parent: Container, step: string): Value {
  const { origin } = parent;
  if (!origin) return untracked();
  const known = origin.children.get(step);
  if (known) return dataValue(analysis, known);

  const { site } = analysis;
  const place = { source: origin.source, path: [...origin.path, step] };
  let repeats = 0;
  for (let ancestor = parent.origin; ancestor; ancestor = ancestor.parent?.origin)
    if (ancestor.site === site && ancestor.path.at(-1) === step) repeats++;
  analysis.spend(4 + place.path.length);
  if (repeats >= (isWildcard(step) ? 2 : 1)) {
    analysis.recorder.warn(analysis.line, "A value is walked to a depth that only the data decides.");
    const read = analysis.read(place, "unknown");
    return exactly(UNTRACKED, read, read);
  }
  const child = createContainer("data", { ...place, parent, site, children: new Map() });
  child.isSummary = parent.isSummary || isWildcard(step);
  origin.children.set(step, child);
  return dataValue(analysis, child);
}

/** Returns data as a value. A list's element and a function's result are never missing, but either may be null. */
export const dataValue = (analysis: Analysis, data: Container): Value =>
  exactly(data, 0n, analysis.forNulls && data.origin ? analysis.read(data.origin, "value") : 0n);

/** Returns the needs that are the value itself: `due` for `invoice.due`, but not for `invoice.due?.trim()`. */
export function ownNeeds(analysis: Analysis, value: Value): ReadSet {
  if (!analysis.forNulls || value.needs === 0n) return 0n;
  const places = containersOf(value).flatMap(({ origin }) => (origin && !origin.isSlice ? [origin] : []));
  return value.needs & places.reduce((reads, place) => reads | analysis.read(place, "value"), 0n);
}

/** Returns `ownNeeds`, or none if the code itself may make the value null, as `due ?? null` does. */
export const bareNeeds = (analysis: Analysis, value: Value): ReadSet =>
  value.atoms.has(NULLISH) ? 0n : ownNeeds(analysis, value);

/** Reads a value without looking inside it, as a condition does. Returns the reads that the result depends on. */
export function readShallow(analysis: Analysis, value: Value): ReadSet {
  analysis.spend(value.atoms.size / 4);
  return containersOf(value).reduce((reads, container) => {
    if (container.origin) return reads | analysis.read(container.origin, "value");
    return container.kind === "json" ? reads | readDeep(analysis, exactly(container)) : reads;
  }, value.from);
}

/** Reads a value's length or its set of keys. Returns the reads that the result depends on. */
export function readSize(analysis: Analysis, value: Value): ReadSet {
  return containersOf(value).reduce((reads, container) => {
    const { kind, keys, base } = container;
    if (kind === "json" || kind === "opaque") return reads | readDeep(analysis, exactly(container));
    const own = keys.value.from | base.value.from;
    const places = containersOf(baseOf(container)).flatMap((data) => data.origin ?? []);
    return places.reduce((all, { source, path }) => {
      return (
        all | analysis.read({ source, path: analysis.recorder.isResponse(source) ? path : [...path, LENGTH] }, "value")
      );
    }, reads | own);
  }, value.from);
}

/** Yields every container that is reachable from a value, with the values that it holds directly. */
export function* reachableFrom(analysis: Analysis, value: Value): Generator<[Container, Value[]]> {
  const found = new Set(containersOf(value));
  for (const container of found) {
    const { fields, others, base, keys, origin } = container;
    const held = [others, base, keys, ...fields.values()].map((cell) => cell.value);
    for (const inner of held) {
      analysis.spend(1 + inner.atoms.size / 4);
      for (const next of containersOf(inner)) found.add(next);
    }
    if (origin?.changed) for (const child of origin.children.values()) if (child.origin?.changed) found.add(child);
    yield [container, held];
  }
}

/** Reads a value and everything inside it. Returns the reads that the result depends on. */
export function readDeep(analysis: Analysis, value: Value, use: Use = "whole"): ReadSet {
  const readsOf = (each: Value) => each.from | analysis.assumeNonNull(bareNeeds(analysis, each), "passed");
  let reads = readsOf(value);
  for (const [{ origin }, held] of reachableFrom(analysis, value)) {
    if (origin) reads |= analysis.read(origin, use);
    if (origin && analysis.forNulls && !analysis.recorder.isResponse(origin.source))
      reads |= analysis.read({ source: origin.source, path: [...origin.path, ANY_KEY] }, "passed");
    for (const each of held) reads |= readsOf(each);
  }
  return reads;
}

export const readAll = (analysis: Analysis, values: Value[]): ReadSet =>
  values.reduce((reads, value) => reads | readDeep(analysis, value), 0n);

/** Records a write to a container, in the container and in the data that holds it. */
export function markChanged(container: Container): void {
  for (let origin = container.origin; origin; origin = origin.parent?.origin) origin.changed = true;
}
