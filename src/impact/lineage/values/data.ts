import type { Reads } from "../ledger.ts";
import { ANY_KEY, isWildcard, LENGTH, type Place, type Use } from "../lineage.ts";
import type { Analysis, Site } from "./analysis.ts";
import {
  baseOf,
  type Container,
  containersOf,
  createContainer,
  NOTHING,
  NULLISH,
  only,
  SCALAR,
  scalar,
  type Value,
} from "./value.ts";

/** A response, the input, or a copy of part of one. Made twice at one site, it stands for many. */
export function makeData(a: Analysis, { source, path }: Place, site: Site = a.site): Container {
  const data = site.container ?? createContainer("data", { source, path, children: new Map() });
  site.container = data;
  if (data.exists.value === NOTHING) a.flow.set(data.exists, scalar());
  else data.many = true;
  a.atHand.add(data);
  return data;
}

/** One step into a response or the input, without reading it yet. */
export function descend(a: Analysis, parent: Container, step: string): Value {
  const { origin } = parent;
  if (!origin) return scalar();
  const known = origin.children.get(step);
  if (known) return dataValue(a, known);

  const { site } = a;
  const place = { source: origin.source, path: [...origin.path, step] };
  let repeats = 0;
  for (let above = parent.origin; above; above = above.parent?.origin)
    if (above.site === site && above.path.at(-1) === step) repeats++;
  a.spend(4 + place.path.length);
  if (repeats >= (isWildcard(step) ? 2 : 1)) {
    a.ledger.unfollowed(a.line, "A value is walked to a depth that only the data decides.");
    const read = a.read(place, "unknown");
    return only(SCALAR, read, read);
  }
  const child = createContainer("data", { ...place, parent, site, children: new Map() });
  child.many = parent.many || isWildcard(step);
  origin.children.set(step, child);
  return dataValue(a, child);
}

/** An element of a list and a function's result are never missing, but either may be null. */
export const dataValue = (a: Analysis, data: Container): Value =>
  only(data, 0n, a.forNulls && data.origin ? a.read(data.origin, "value") : 0n);

/** Those of a value's needs that are the value itself: `due` for `invoice.due`, but not for `invoice.due?.trim()`. */
export function ownNeeds(a: Analysis, value: Value): Reads {
  if (!a.forNulls || value.needs === 0n) return 0n;
  const places = containersOf(value).flatMap(({ origin }) => (origin && !origin.isPart ? [origin] : []));
  return value.needs & places.reduce((reads, place) => reads | a.read(place, "value"), 0n);
}

/** The same, unless the code itself makes the value null at times, as `due ?? null` does. */
export const bareNeeds = (a: Analysis, value: Value): Reads => (value.atoms.has(NULLISH) ? 0n : ownNeeds(a, value));

/** The reads behind looking at a value, as a condition does, but not inside it. */
export function glance(a: Analysis, value: Value): Reads {
  a.spend(value.atoms.size / 4);
  return containersOf(value).reduce((reads, container) => {
    if (container.origin) return reads | a.read(container.origin, "value");
    return container.kind === "json" ? reads | consume(a, only(container)) : reads;
  }, value.from);
}

/** The reads behind a value's length, or its set of keys. */
export function sizeOf(a: Analysis, value: Value): Reads {
  return containersOf(value).reduce((reads, container) => {
    const { kind, keys, base } = container;
    if (kind === "json" || kind === "opaque") return reads | consume(a, only(container));
    const own = keys.value.from | base.value.from;
    const places = containersOf(baseOf(container)).flatMap((data) => data.origin ?? []);
    return places.reduce((all, { source, path }) => {
      return all | a.read({ source, path: a.ledger.isResponse(source) ? path : [...path, LENGTH] }, "value");
    }, reads | own);
  }, value.from);
}

/** Every container that a value holds, at any depth, with what each holds directly. */
export function* reach(a: Analysis, value: Value): Generator<[Container, Value[]]> {
  const found = new Set(containersOf(value));
  for (const container of found) {
    const { fields, others, base, keys, origin } = container;
    const held = [others, base, keys, ...fields.values()].map((cell) => cell.value);
    for (const inner of held) {
      a.spend(1 + inner.atoms.size / 4);
      for (const next of containersOf(inner)) found.add(next);
    }
    if (origin?.changed) for (const child of origin.children.values()) if (child.origin?.changed) found.add(child);
    yield [container, held];
  }
}

/** The reads behind all that a value holds. */
export function consume(a: Analysis, value: Value, use: Use = "whole"): Reads {
  const behind = (each: Value) => each.from | a.relyOn(bareNeeds(a, each), "passed");
  let reads = behind(value);
  for (const [{ origin }, held] of reach(a, value)) {
    if (origin) reads |= a.read(origin, use);
    if (origin && a.forNulls && !a.ledger.isResponse(origin.source))
      reads |= a.read({ source: origin.source, path: [...origin.path, ANY_KEY] }, "passed");
    for (const each of held) reads |= behind(each);
  }
  return reads;
}

export const consumeAll = (a: Analysis, values: Value[]): Reads =>
  values.reduce((reads, value) => reads | consume(a, value), 0n);

export function markChanged(container: Container): void {
  for (let origin = container.origin; origin; origin = origin.parent?.origin) origin.changed = true;
}
