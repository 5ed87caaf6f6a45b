// The fast path, which runs on every call: one walk over a response says whether it matches the record. Nearly all
// responses match, and are only counted. Any other is compared with the stored record, so every node reaches the same
// result.

import { parentPath, splitPath, stepToKey } from "../platform/field-paths.ts";
import { isObject } from "../platform/json.ts";
import { isEmptyContainer, typeOfEmpty } from "./empty.ts";
import { isDataKey } from "./paths.ts";
import { ESTABLISHING_CALLS, type ShapeRecord, typeOf } from "./record.ts";

interface FieldNode {
  path: string;
  types: string[];
  /** The field is not established yet, so its count must be stored at once and the fast path does not apply. */
  isYoung: boolean;
  isRequired: boolean;
  /** The named fields, by key. */
  children: Map<string, FieldNode>;
  /** The named fields of the last object, in its order. The objects of one list mostly repeat that order. */
  lastKeys: string[];
  lastChildren: FieldNode[];
  /** The last type that was found among `types`. */
  lastType: string;
  element?: FieldNode;
  anyKey?: FieldNode;
  /** How many of the field's children have been present in every response. */
  requiredCount: number;
  lastWalk: number;
  newCalls: number;
}

export interface ShapeMatcher {
  /** Says whether a response adds nothing to the record. If so and `count` is set, its fields are counted. */
  matches(output: unknown, count: boolean): boolean;
  /** Returns the number of calls counted for each path, and resets the counts. */
  takeCounts(): Map<string, number>;
}

/** Says whether a value is `[]` where the record has a map, or `{}` where it has a list. */
function isEmptyOfOtherType(value: unknown, { types, requiredCount }: FieldNode): boolean {
  return requiredCount === 0 && isEmptyContainer(value) && types.includes(typeOfEmpty(typeOf(value), types));
}

function findChild(node: FieldNode, key: string, position: number): FieldNode | undefined {
  const child = node.children.get(key);
  if (!child) return isDataKey(key) ? node.anyKey : undefined;
  if (position < node.children.size) {
    node.lastKeys[position] = key;
    node.lastChildren[position] = child;
  }
  return child;
}

/** Builds the matcher for a record. `isFull` means that the record has reached its limit, so new paths are ignored. */
export function createShapeMatcher(record: ShapeRecord, isFull: boolean): ShapeMatcher {
  const nodes = new Map<string | undefined, FieldNode>();
  for (const [path, { types, calls, lacked }] of record) {
    const isRequired = !lacked && !/(\[\]|\*)$/.test(path);
    const isYoung = calls < ESTABLISHING_CALLS && (!lacked || types.includes("object"));
    const counters = { requiredCount: 0, lastWalk: 0, newCalls: 0 };
    const remembered = { lastKeys: [], lastChildren: [], lastType: "" };
    nodes.set(path, { path, types, isYoung, isRequired, children: new Map(), ...remembered, ...counters });
  }
  for (const node of nodes.values()) {
    const parent = nodes.get(parentPath(node.path));
    if (!parent) continue;
    const step = splitPath(node.path).at(-1) ?? "";
    if (step === "[]") parent.element = node;
    else if (step === "*") parent.anyKey = node;
    else parent.children.set(stepToKey(step), node);
    if (node.isRequired) parent.requiredCount++;
  }
  let walks = 0;
  let visited: FieldNode[] = [];

  function walk(value: unknown, node: FieldNode | undefined): boolean {
    if (!node) return isFull;
    if (node.isYoung) return false;
    const type = typeOf(value);
    if (type !== node.lastType) {
      if (node.types.includes(type)) node.lastType = type;
      else if (!isEmptyOfOtherType(value, node)) return false;
    }
    if (node.lastWalk !== walks) visited.push(node);
    node.lastWalk = walks;
    if (Array.isArray(value)) {
      for (let at = 0; at < value.length; at++) if (!walk(value[at], node.element)) return false;
      return true;
    }
    if (!isObject(value)) return true;
    let present = 0;
    let position = 0;
    for (const key in value) {
      const child = node.lastKeys[position] === key ? node.lastChildren[position] : findChild(node, key, position);
      position++;
      if (child?.isRequired) present++;
      if (!walk(value[key], child)) return false;
    }
    return present === node.requiredCount;
  }

  return {
    matches(output, count) {
      walks++;
      visited = [];
      const usual = walk(output, nodes.get(""));
      if (usual && count) for (const node of visited) node.newCalls++;
      return usual;
    },
    takeCounts() {
      const counts = new Map<string, number>();
      for (const node of nodes.values()) {
        if (node.newCalls > 0) counts.set(node.path, node.newCalls);
        node.newCalls = 0;
      }
      return counts;
    },
  };
}
