import { positionsOf, type Reads } from "../ledger.ts";
import { type Built, type Composite, ELEMENT, isWildcard, type Passed, type Place, type Sketch } from "../lineage.ts";
import type { Analysis } from "./analysis.ts";
import { bareNeeds, consume } from "./data.ts";
import {
  baseOf,
  type Container,
  containersOf,
  DELETED,
  hasKnownFields,
  join,
  knownNotNull,
  only,
  UNSET,
  type Value,
  without,
} from "./value.ts";

/** Writes down a value as it is now, for the output or for the input of another function. */
export function sketchOf(a: Analysis, root: Value): Sketch {
  const positions = new Map<Container, number>();
  /** What is known not to be null on every way to a container. */
  const notNullIn = new Map<Container, Reads>();

  function list(reads: Reads): number[] {
    const found = reads === 0n ? [] : positionsOf(reads);
    a.spend(2 + found.length / 2 + (reads === 0n ? 0 : a.ledger.reads.length / 200));
    return found;
  }

  function passed({ source, path }: Place, value: Value): Passed {
    if (!a.forNulls) return { source, path };
    const bare = bareNeeds(a, value) & a.read({ source, path }, "value");
    // Whoever receives the value decides what a null in it does.
    a.ledger.explained |= bare;
    const inside = list(a.ledger.direct(value.notNull ?? 0n))
      .flatMap((position) => a.ledger.reads[position] ?? [])
      .filter((read) => read.source === source && path.every((step, at) => step === read.path[at]))
      .map((read) => read.path.slice(path.length).join("."));
    return { source, path, notNull: [...new Set(bare === 0n ? ["", ...inside] : inside)] };
  }

  function build(value: Value, asBase = false): Built {
    let { from } = value;
    const is = [];
    const objects = [];
    let complete = value.atoms.size > 0 && [...value.atoms].every(hasKnownFields);
    for (const container of containersOf(value)) {
      a.spend(1);
      const { origin, kind } = container;
      complete &&= !container.hasUnknownFields;
      if (origin && (asBase || !origin.changed)) is.push(passed(origin, value));
      else if (kind === "json" || kind === "opaque") from |= consume(a, only(container));
      else {
        if (!positions.has(container)) positions.set(container, positions.size);
        objects.push(positions.get(container) ?? 0);
        const { notNull = 0n } = value;
        notNullIn.set(container, notNull & (notNullIn.get(container) ?? notNull));
      }
    }
    const reads = list(from);
    const nullWith = a.forNulls ? list(a.ledger.direct(value.needs)) : [];
    return {
      ...(reads.length > 0 && { from: reads }),
      ...(is.length > 0 && { is }),
      ...(objects.length > 0 && { objects }),
      ...(complete && { complete: true }),
      ...(nullWith.length > 0 && { nullWith }),
    };
  }

  function describe(container: Container): Composite {
    const inner = (value: Value, asBase = false) => build(knownNotNull(value, notNullIn.get(container)), asBase);
    const changed = [...(container.origin?.children ?? [])].filter(([, child]) => child.origin?.changed);
    const values = new Map(Array.from(container.fields, ([key, cell]) => [key, cell.value]));
    const elements = [container.others.value];
    for (const [step, child] of changed) {
      const own = values.get(step) ?? only(UNSET);
      if (isWildcard(step)) elements.push(only(child));
      else if (own.atoms.has(UNSET)) values.set(step, join([without(own, UNSET), only(child)]));
    }
    const fields = Array.from(values, ([key, value]) => ({
      key,
      value: inner(value),
      ...(value.atoms.has(UNSET) && { open: true as const }),
      ...(value.atoms.size > 0 && without(value, UNSET, DELETED).atoms.size === 0 && { removed: true as const }),
    }));
    const others = join(elements);
    const base = inner(baseOf(container), true);
    const size = list(container.keys.value.from);
    const hasComputedKeys =
      container.keys.value.atoms.size > 0 || changed.some(([step]) => isWildcard(step) && step !== ELEMENT);
    return {
      ...(fields.length > 0 && { fields }),
      ...((others.atoms.size > 0 || others.from !== 0n) && { others: inner(others) }),
      ...(base.is && { base }),
      ...(size.length > 0 && { size }),
      ...(!hasComputedKeys && !values.has("toJSON") && { closed: true }),
    };
  }

  const value = build(root);
  const objects = [];
  for (const container of positions.keys()) objects.push(describe(container));
  return objects.length > 0 ? { value, objects } : { value };
}
