// Converts a tool's schemas from any JSON Schema dialect to 2020-12, which the gate checks. No $ref is ever fetched.

import { asArray, asObject, isObject, type JsonObject, mapValues } from "../../../platform/json.ts";
import { declaredFields } from "../../api/description/output-fields.ts";
import { toDescription, Unsupported } from "../../api/description/references.ts";
import { schemaReader } from "../../api/description/schemas.ts";
import type { DeclaredField } from "../../definition.ts";
import { GATE_INPUTS } from "../../gate-inputs.ts";
import { DATA_KEYWORDS, SCHEMAS_BY_NAME } from "../../json-schema.ts";

const renamedKey = (key: string, names: Record<string, string>) => (Object.hasOwn(names, key) ? names[key] : key);

/** Copies an object, renaming the keys that appear in `names`. */
export const renameKeys = (object: JsonObject, names: Record<string, string>): JsonObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [renamedKey(key, names), value]));

/**
 * Rewrites references for the schema reader. In a tool's schema `#` is the schema itself, but the reader expects the
 * schema to sit inside an API description.
 */
function rebaseRefs(source: unknown): unknown {
  if (Array.isArray(source)) return source.map(rebaseRefs);
  if (!isObject(source)) return source;
  const node = mapValues(source, (child, keyword) => {
    if (SCHEMAS_BY_NAME.has(keyword)) return mapValues(asObject(child), rebaseRefs);
    return DATA_KEYWORDS.has(keyword) ? child : rebaseRefs(child);
  });
  const { $ref, items, additionalItems } = node;
  if (typeof $ref === "string" && !/^#(\/|$)/.test($ref))
    throw new Unsupported("Its schema has a $ref that is no pointer into the schema itself. Those are never fetched.");
  return {
    ...node,
    ...(typeof $ref === "string" && { $ref: `#/root${$ref.slice(1)}` }),
    // Before 2020-12, a tuple was written as a list under `items`.
    ...(Array.isArray(items) && { prefixItems: items, items: additionalItems ?? true }),
  };
}

function convertSchema(source: JsonObject, direction: "input" | "output", maxDepth: number) {
  const root = rebaseRefs(source);
  return schemaReader(toDescription({ root }), direction, maxDepth).read(root);
}

/** Converts a tool's input schema. An input whose name the gate reserves gets the prefix `argument_`. */
export function toolInputSchema(source: JsonObject, maxDepth: number) {
  const { schema, defs } = convertSchema(source, "input", maxDepth);
  const properties = asObject(schema.properties);
  const names = Object.fromEntries(
    GATE_INPUTS.filter((name) => name in properties).map((name) => [name, `argument_${name}`]),
  );
  const required = asArray(schema.required).map((name) => renamedKey(String(name), names));
  const inputSchema: JsonObject = {
    ...schema,
    type: "object",
    properties: renameKeys(properties, names),
    ...(required.length > 0 && { required }),
    ...(Object.keys(defs).length > 0 && { $defs: defs }),
  };
  return { inputSchema, renamed: Object.entries(names).map(([own, ours]) => [ours, own]) };
}

/**
 * Returns the fields of a tool's output schema. An unusable schema gives no fields, and the tool can still be called.
 */
export function toolOutputFields(source: unknown, maxDepth: number): DeclaredField[] {
  if (!isObject(source)) return [];
  try {
    const { schema, defs } = convertSchema(source, "output", maxDepth);
    return declaredFields(schema, defs);
  } catch (error) {
    if (error instanceof Unsupported) return [];
    throw error;
  }
}
