import type { AccessPath, Alias, ObjectNode, ValueGraph, ValueNode } from "../lineage.ts";
import { ELEMENT, isWildcard } from "../paths.ts";
import { type ReadSet, readIndexes } from "../recorder.ts";
import type { Analysis } from "./analysis.ts";
import { baseOf } from "./container.ts";
import { bareNeeds, readDeep } from "./data.ts";
import { type Container, DELETED, UNSET, type Value } from "./domain.ts";
import { containersOf, exactly, hasKnownFields, join, knownNotNull, without } from "./value.ts";

/** Converts an abstract value, as it is now, to the stored form of an output or of another function's input. */
export function serialize(analysis: Analysis, root: Value): ValueGraph {
  const positions = new Map<Container, number>();
  /** The fields that are known not to be null on every route to each container. */
  const notNullIn = new Map<Container, ReadSet>();

  function toIndexes(reads: ReadSet): number[] {
    const found = reads === 0n ? [] : readIndexes(reads);
    analysis.spend(2 + found.length / 2 + (reads === 0n ? 0 : analysis.recorder.reads.length / 200));
    return found;
  }

  function toAlias({ source, path }: AccessPath, value: Value): Alias {
    if (!analysis.forNulls) return { source, path };
    const bare = bareNeeds(analysis, value) & analysis.read({ source, path }, "value");
    // The receiver of the value decides what a null in it does.
    analysis.recorder.classified |= bare;
    const inside = toIndexes(analysis.recorder.direct(value.notNull ?? 0n))
      .flatMap((position) => analysis.recorder.reads[position] ?? [])
      .filter((read) => read.source === source && path.every((step, at) => step === read.path[at]))
      .map((read) => read.path.slice(path.length).join("."));
    return { source, path, notNull: [...new Set(bare === 0n ? ["", ...inside] : inside)] };
  }

  function toValueNode(value: Value, asBase = false): ValueNode {
    let { from } = value;
    const is = [];
    const objects = [];
    let complete = value.atoms.size > 0 && [...value.atoms].every(hasKnownFields);
    for (const container of containersOf(value)) {
      analysis.spend(1);
      const { origin, kind } = container;
      complete &&= !container.hasUnknownFields;
      if (origin && (asBase || !origin.changed)) is.push(toAlias(origin, value));
      else if (kind === "json" || kind === "opaque") from |= readDeep(analysis, exactly(container));
      else {
        if (!positions.has(container)) positions.set(container, positions.size);
        objects.push(positions.get(container) ?? 0);
        const { notNull = 0n } = value;
        notNullIn.set(container, notNull & (notNullIn.get(container) ?? notNull));
      }
    }
    const reads = toIndexes(from);
    const nullWith = analysis.forNulls ? toIndexes(analysis.recorder.direct(value.needs)) : [];
    return {
      ...(reads.length > 0 && { from: reads }),
      ...(is.length > 0 && { is }),
      ...(objects.length > 0 && { objects }),
      ...(complete && { complete: true }),
      ...(nullWith.length > 0 && { nullWith }),
    };
  }

  function toObjectNode(container: Container): ObjectNode {
    const inner = (value: Value, asBase = false) => toValueNode(knownNotNull(value, notNullIn.get(container)), asBase);
    const changed = [...(container.origin?.children ?? [])].filter(([, child]) => child.origin?.changed);
    const values = new Map(Array.from(container.fields, ([key, cell]) => [key, cell.value]));
    const elements = [container.others.value];
    for (const [step, child] of changed) {
      const own = values.get(step) ?? exactly(UNSET);
      if (isWildcard(step)) elements.push(exactly(child));
      else if (own.atoms.has(UNSET)) values.set(step, join([without(own, UNSET), exactly(child)]));
    }
    const fields = Array.from(values, ([key, value]) => ({
      key,
      value: inner(value),
      ...(value.atoms.has(UNSET) && { open: true as const }),
      ...(value.atoms.size > 0 && without(value, UNSET, DELETED).atoms.size === 0 && { removed: true as const }),
    }));
    const others = join(elements);
    const base = inner(baseOf(container), true);
    const size = toIndexes(container.keys.value.from);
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

  const value = toValueNode(root);
  const objects = [];
  for (const container of positions.keys()) objects.push(toObjectNode(container));
  return objects.length > 0 ? { value, objects } : { value };
}
