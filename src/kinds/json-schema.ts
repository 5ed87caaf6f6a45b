// Helpers for reading a JSON Schema whose references point into its own `$defs`.
import { asArray, asObject, isObject, type JsonObject, mapValues } from "../platform/json.ts";
import { hasMembers, isLargeInteger, LongNumber } from "../platform/numbers.ts";

export const DEFS_PREFIX = "#/$defs/";

/** Keywords whose values are data, even if they look like a schema. */
export const DATA_KEYWORDS = new Set(["const", "default", "enum", "examples"]);
/** Keywords whose values are schemas under names that are no keywords. */
export const SCHEMAS_BY_NAME = new Set(["properties", "patternProperties", "$defs", "definitions"]);

/** Returns every type that the schemas name. */
export const typesOf = (schemas: JsonObject[]): string[] => [
  ...new Set(
    schemas.flatMap(({ type }) => (Array.isArray(type) ? type : [type]).filter((name) => typeof name === "string")),
  ),
];

/** Returns the schemas, and every schema that they reach through `$ref` or the given keywords. */
export function flatten(schemas: unknown[], defs: JsonObject, keywords = ["allOf", "anyOf", "oneOf"]): JsonObject[] {
  const found = new Set(schemas.filter(isObject));
  for (const schema of found) {
    const referred = typeof schema.$ref === "string" ? defs[schema.$ref.slice(DEFS_PREFIX.length)] : undefined;
    if (isObject(referred)) found.add(referred);
    for (const keyword of keywords) for (const part of asArray(schema[keyword])) if (isObject(part)) found.add(part);
  }
  return [...found];
}

const isLarge = (value: unknown) =>
  (typeof value === "string" || value instanceof LongNumber) && isLargeInteger(String(value));

const holdsLargeInteger = (value: unknown): boolean =>
  hasMembers(value) ? Object.values(value).some(holdsLargeInteger) : isLarge(value);

/**
 * Converts each integer beyond 2^53 to the type that the schema names. A caller may give such an integer as a number or
 * as a string of digits. Where the schema names no type, the value is left unchanged.
 */
export function withIntegersTyped(input: JsonObject, schema: JsonObject): JsonObject {
  if (!holdsLargeInteger(input)) return input;
  const defs = asObject(schema.$defs);

  function walk(value: unknown, candidates: unknown[]): unknown {
    const schemas = flatten(candidates, defs);
    if (Array.isArray(value)) {
      return value.map((item, index) =>
        walk(
          item,
          schemas.map(({ prefixItems, items }) => asArray(prefixItems)[index] ?? items),
        ),
      );
    }
    if (isObject(value)) {
      return mapValues(value, (child, key) =>
        walk(
          child,
          schemas.map(({ properties, additionalProperties }) => asObject(properties)[key] ?? additionalProperties),
        ),
      );
    }
    if (!isLarge(value)) return value;
    const types = typesOf(schemas);
    if (types.includes("string")) return String(value);
    const isNumber = types.includes("integer") || types.includes("number");
    return isNumber ? new LongNumber(String(value)) : value;
  }

  return asObject(walk(input, [schema]));
}
