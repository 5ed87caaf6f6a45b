// A tool's schemas, in any dialect of JSON Schema, as the 2020-12 that the gate checks. No reference is ever fetched.

import { asArray, asObject, isObject, type JsonObject, mapValues } from "../../../platform/json.ts";
import { declaredFields } from "../../api/description/output-fields.ts";
import { descriptionOf, Unsupported } from "../../api/description/references.ts";
import { schemaReader } from "../../api/description/schemas.ts";
import type { DeclaredField } from "../../connector.ts";
import { GATE_INPUTS } from "../../gate-inputs.ts";
import { renamedKey, renameKeys } from "../call.ts";

/** Their values are data, however much they look like a schema. */
export const DATA_KEYWORDS = new Set(["const", "default", "enum", "examples"]);
const SCHEMAS_BY_NAME = new Set(["properties", "patternProperties", "$defs", "definitions"]);

/** A tool's schema is a document of its own, so `#` is the schema itself. The reader wants it inside a description. */
function rebased(given: unknown): unknown {
  if (Array.isArray(given)) return given.map(rebased);
  if (!isObject(given)) return given;
  const node = mapValues(given, (child, keyword) => {
    if (SCHEMAS_BY_NAME.has(keyword)) return mapValues(asObject(child), rebased);
    return DATA_KEYWORDS.has(keyword) ? child : rebased(child);
  });
  const { $ref, items, additionalItems } = node;
  if (typeof $ref === "string" && !/^#(\/|$)/.test($ref))
    throw new Unsupported("Its schema has a $ref that is no pointer into the schema itself. Those are never fetched.");
  return {
    ...node,
    ...(typeof $ref === "string" && { $ref: `#/root${$ref.slice(1)}` }),
    // Before 2020-12 a tuple was a list under `items`.
    ...(Array.isArray(items) && { prefixItems: items, items: additionalItems ?? true }),
  };
}

function read(given: JsonObject, travels: "input" | "output", maxDepth: number) {
  const root = rebased(given);
  return schemaReader(descriptionOf({ root }), travels, maxDepth).read(root);
}

export function inputOf(given: JsonObject, maxDepth: number) {
  const { schema, defs } = read(given, "input", maxDepth);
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

/** A tool can be called whatever is wrong with its output's schema. */
export function outputFieldsOf(given: unknown, maxDepth: number): DeclaredField[] {
  if (!isObject(given)) return [];
  try {
    const { schema, defs } = read(given, "output", maxDepth);
    return declaredFields(schema, defs);
  } catch (error) {
    if (error instanceof Unsupported) return [];
    throw error;
  }
}
