// The check on every call's path: one walk that tells whether a response says anything new. Nearly all say nothing new,
// and are only counted. Any other is judged against the stored record, so every node judges alike.

import { hasMembers } from "../platform/numbers.ts";
import { isEmptyContainer, typeOfEmpty } from "./empty.ts";
import { isDataKey, parentOf, stepsOf } from "./paths.ts";
import { ESTABLISHING_CALLS, type ShapeRecord, typeOf } from "./record.ts";

interface Node {
  path: string;
  types: string[];
  /** Still short of being established, so its count must be stored at once. */
  young: boolean;
  always: boolean;
  children: Map<string, Node>;
  /** How many of its children have always been there. */
  expected: number;
  lastWalk: number;
  uncounted: number;
}

export interface Usual {
  /** With `count`, a usual response is counted. */
  matches(output: unknown, count: boolean): boolean;
  /** The calls counted since this was last asked, by path. */
  takeCounts(): Map<string, number>;
}

/** `[]` for a map, or `{}` for a list. */
function isEmptyOfOtherType(value: unknown, { types, expected }: Node): boolean {
  return expected === 0 && isEmptyContainer(value) && types.includes(typeOfEmpty(typeOf(value), types));
}

export function usualOf(record: ShapeRecord, isFull: boolean): Usual {
  const nodes = new Map<string | undefined, Node>();
  for (const [path, { types, calls, lacked }] of record) {
    const always = !lacked && !/(\[\]|\*)$/.test(path);
    const young = calls < ESTABLISHING_CALLS && (!lacked || types.includes("object"));
    nodes.set(path, { path, types, young, always, children: new Map(), expected: 0, lastWalk: 0, uncounted: 0 });
  }
  for (const node of nodes.values()) {
    const parent = nodes.get(parentOf(node.path));
    parent?.children.set(stepsOf(node.path).at(-1) ?? "", node);
    if (parent && node.always) parent.expected++;
  }
  let walks = 0;
  let met: Node[] = [];

  function walk(value: unknown, node: Node | undefined): boolean {
    if (!node) return isFull;
    if (node.young || !(node.types.includes(typeOf(value)) || isEmptyOfOtherType(value, node))) return false;
    if (node.lastWalk !== walks) met.push(node);
    node.lastWalk = walks;
    if (!hasMembers(value)) return true;
    if (Array.isArray(value)) {
      const element = node.children.get("[]");
      return value.every((item) => walk(item, element));
    }
    let present = 0;
    for (const key in value) {
      const child =
        (key === "[]" ? undefined : node.children.get(key)) ?? (isDataKey(key) ? node.children.get("*") : undefined);
      if (child?.always) present++;
      if (!walk(Reflect.get(value, key), child)) return false;
    }
    return present === node.expected;
  }

  return {
    matches(output, count) {
      walks++;
      met = [];
      const usual = walk(output, nodes.get(""));
      if (usual && count) for (const node of met) node.uncounted++;
      return usual;
    },
    takeCounts() {
      const counts = new Map<string, number>();
      for (const node of nodes.values()) {
        if (node.uncounted > 0) counts.set(node.path, node.uncounted);
        node.uncounted = 0;
      }
      return counts;
    },
  };
}
