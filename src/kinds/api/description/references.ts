import { unescape as percentDecode } from "node:querystring";
import { isObject, type JsonObject } from "../../../platform/json.ts";
import { createGaps, type Gap } from "./gaps.ts";
import type { Parsed } from "./parse.ts";

/** The reason why one operation cannot be called. Other operations are not affected. */
export class Unsupported extends Error {}

export interface Description {
  root: JsonObject;
  /**
   * The files, keyed by the part of a `$ref` before "#" (empty for the root). A string says why a file was unreadable.
   */
  files: Map<string, Pick<Parsed, "value" | "anchors"> | string>;
  /** A cache of what each `$ref` points to. */
  found: Map<string, unknown>;
  gaps: ReturnType<typeof createGaps>;
}

export const toDescription = (root: JsonObject, anchors: Parsed["anchors"] = new Map()): Description => ({
  root,
  found: new Map(),
  gaps: createGaps(),
  files: new Map([["", { value: root, anchors }]]),
});

export function splitReference(reference: string): [file: string, fragment: string] {
  const at = reference.indexOf("#");
  return at < 0 ? [reference, ""] : [reference.slice(0, at), reference.slice(at + 1)];
}

const member = (node: unknown, key: string): unknown =>
  typeof node === "object" && node !== null && Object.hasOwn(node, key) ? Reflect.get(node, key) : undefined;

/** Returns the value that a `$ref` points to. Throws `Unsupported` if there is none. */
export function resolveRef(description: Description, reference: string, detours = true): unknown {
  if (description.found.has(reference)) return description.found.get(reference);
  const [location, fragment] = splitReference(reference);
  const file = description.files.get(location) ?? "It is not part of the description.";
  if (typeof file === "string") throw new Unsupported(`It refers to ${location}, which could not be read. ${file}`);
  const pointer = percentDecode(fragment).replace(/^\//, "");
  let node: unknown = file.value;
  for (const token of pointer ? pointer.split("/") : []) {
    const key = token.replaceAll("~1", "/").replaceAll("~0", "~");
    const onward = member(node, "$ref");
    // A description that is split into files may keep a whole section, such as its schemas, behind a `$ref`.
    if (member(node, key) === undefined && typeof onward === "string" && detours)
      node = resolveRef(description, onward, false);
    node = member(node, key);
  }
  node ??= file.anchors.get(pointer);
  if (node === undefined) throw new Unsupported(`It refers to ${reference}, which the description lacks.`);
  description.found.set(reference, node);
  return node;
}

/**
 * Resolves a parameter, body, response or path item that may be a `$ref`. Keys beside the `$ref` override the target's.
 */
export function follow(description: Description, node: unknown): unknown {
  const seen = new Set<string>();
  let current = node;
  while (isObject(current) && typeof current.$ref === "string") {
    const { $ref, ...beside } = current;
    if (seen.has($ref)) throw new Unsupported(`${$ref} refers only to itself.`);
    seen.add($ref);
    const target = resolveRef(description, $ref);
    current = isObject(target) && Object.keys(beside).length > 0 ? { ...target, ...beside } : target;
  }
  return current;
}

/** Like `follow`, but a broken reference gives undefined, and is noted as a gap in the operation that is being read. */
export function followOrSkip(description: Description, node: unknown, gap: Gap): unknown {
  try {
    return follow(description, node);
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    description.gaps.add(gap, error.message);
    return undefined;
  }
}
