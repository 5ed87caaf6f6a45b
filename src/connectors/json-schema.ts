// Reading a JSON Schema whose references point into its own `$defs`.
import { asArray, asObject, isLargeInteger, isObject, type JsonObject, mapValues } from "../platform/json.ts";

export const DEFS_PREFIX = "#/$defs/";

export const typesOf = (schemas: JsonObject[]): string[] => [
  ...new Set(
    schemas.flatMap(({ type }) => (Array.isArray(type) ? type : [type]).filter((name) => typeof name === "string")),
  ),
];

/** The schemas themselves, with all that they refer to or are combined from by the given keywords. */
export function flatten(schemas: unknown[], defs: JsonObject, keywords = ["allOf", "anyOf", "oneOf"]): JsonObject[] {
  const found = new Set(schemas.filter(isObject));
  for (const schema of found) {
    const referred = typeof schema.$ref === "string" ? defs[schema.$ref.slice(DEFS_PREFIX.length)] : undefined;
    if (isObject(referred)) found.add(referred);
    for (const keyword of keywords) for (const part of asArray(schema[keyword])) if (isObject(part)) found.add(part);
  }
  return [...found];
}

function holdsLargeInteger(value: unknown): boolean {
  if (typeof value === "string") return isLargeInteger(value);
  return typeof value === "object" && value !== null && Object.values(value).some(holdsLargeInteger);
}

/** An integer beyond 2^53 travels as a string of its digits. Replaces each one that stands where the schema wants a number. */
export function mapLargeIntegers(
  input: JsonObject,
  schema: JsonObject,
  replace: (digits: string) => unknown,
): JsonObject {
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
    if (typeof value !== "string" || !isLargeInteger(value)) return value;
    const types = typesOf(schemas);
    return !types.includes("string") && (types.includes("integer") || types.includes("number"))
      ? replace(value)
      : value;
  }

  return asObject(walk(input, [schema]));
}
