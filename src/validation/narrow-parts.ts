// Finds the parts of a grant's `narrow` schema that apply to one value.
import { inlineReferences } from "../catalog/inline-references.ts";
import { flatten } from "../kinds/json-schema.ts";
import { asObject, type JsonObject } from "../platform/json.ts";

/** Collects every schema that applies to one value, including conditional ones. */
export function collectSchemas(roots: unknown[], defs: JsonObject): JsonObject[] {
  const found = new Set(flatten(roots, defs));
  for (const schema of found) {
    const dependent = [schema.dependentSchemas, schema.dependencies].flatMap((each) => Object.values(asObject(each)));
    const inner = [schema.if, schema.then, schema.else, schema.not, ...dependent];
    for (const each of flatten(inner, defs)) found.add(each);
  }
  return [...found];
}

const inlined = new WeakMap<JsonObject, unknown>();

/**
 * Returns `narrow` both as written and with its references inlined. Inlining follows every kind of reference, and the
 * written form covers a schema in `$defs` that refers to itself, at any depth.
 */
export function writtenAndInlined(narrow: JsonObject): unknown[] {
  if (!inlined.has(narrow)) inlined.set(narrow, inlineReferences(narrow).schema);
  return [narrow, inlined.get(narrow)];
}
