import { positionsOf, type Reads } from "../ledger.ts";
import { type Built, type Composite, isWildcard, type Sketch } from "../lineage.ts";
import type { Analysis } from "./analysis.ts";
import { consume } from "./data.ts";
import { baseOf, type Container, containersOf, join, only, UNSET, type Value, without } from "./value.ts";

/** Writes down a value as it is now, for the output or for the input of another function. */
export function sketchOf(a: Analysis, root: Value): Sketch {
  const positions = new Map<Container, number>();

  function list(reads: Reads): number[] {
    const found = reads === 0n ? [] : positionsOf(reads);
    a.spend(2 + found.length / 2 + (reads === 0n ? 0 : a.ledger.reads.length / 200));
    return found;
  }

  function build(value: Value, asBase = false): Built {
    let { from } = value;
    const is = [];
    const objects = [];
    for (const container of containersOf(value)) {
      a.spend(1);
      const { origin, kind } = container;
      if (origin && (asBase || !origin.changed)) is.push({ source: origin.source, path: origin.path });
      else if (kind === "json" || kind === "opaque") from |= consume(a, only(container));
      else {
        if (!positions.has(container)) positions.set(container, positions.size);
        objects.push(positions.get(container) ?? 0);
      }
    }
    const reads = list(from);
    return {
      ...(reads.length > 0 && { from: reads }),
      ...(is.length > 0 && { is }),
      ...(objects.length > 0 && { objects }),
    };
  }

  function describe(container: Container): Composite {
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
      value: build(value),
      ...(value.atoms.has(UNSET) && { open: true as const }),
    }));
    const others = build(join(elements));
    const base = build(baseOf(container), true);
    const size = list(container.keys.value.from);
    return {
      ...(fields.length > 0 && { fields }),
      ...(Object.keys(others).length > 0 && { others }),
      ...(base.is && { base }),
      ...(size.length > 0 && { size }),
    };
  }

  const value = build(root);
  const objects = [];
  for (const container of positions.keys()) objects.push(describe(container));
  return objects.length > 0 ? { value, objects } : { value };
}
