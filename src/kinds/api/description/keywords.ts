// Converts the schema keywords that contain no other schema. A keyword that no value could satisfy as written is fixed
// or dropped, which is safe because the system still checks its own input.
import { asArray, type JsonObject } from "../../../platform/json.ts";

const TYPES = new Set(["string", "number", "integer", "boolean", "array", "object", "null"]);
const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];

/** Whether a flag is true. Descriptions often write flags and numbers as strings. */
export const isTrue = (flag: unknown): boolean => flag === true || flag === "true";

const toNumber = (value: unknown): number =>
  typeof value === "number" || (typeof value === "string" && value.trim()) ? Number(value) : Number.NaN;

export function isUsablePattern(pattern: unknown): pattern is string {
  try {
    // A pattern between slashes is a programming language's regex literal, and would not match the intended text.
    return typeof pattern === "string" && !/^\/.*\/[a-z]*$/s.test(pattern) && Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/** Converts enum values to the schema's type. They are often written in another type, such as 1 for "1". */
function coerceChoices(listed: unknown[], type: unknown): unknown[] {
  const coerced = listed.flatMap((choice): unknown[] => {
    if (choice === null) return [choice];
    if (type === "string") return typeof choice === "object" ? [] : [String(choice)];
    if (type === "integer" || type === "number") return [toNumber(choice)].filter(Number.isFinite);
    if (type === "boolean") return [isTrue(choice)];
    return (type === "array" || type === "object") && typeof choice !== "object" ? [] : [choice];
  });
  return [...new Set(coerced)];
}

/** Returns a schema's `type` in JSON Schema's terms, or an empty object if it names no known type. */
export function typeKeyword({ type }: JsonObject): JsonObject {
  if (typeof type === "string" && TYPES.has(type)) return { type };
  const written = (Array.isArray(type) ? type : [type ?? ""]).map((name) => String(name).toLowerCase());
  const types = [...new Set(written.map((name) => (name === "file" ? "string" : name)))].filter((name) =>
    TYPES.has(name),
  );
  return types.length === 0 ? {} : { type: types.length === 1 ? types[0] : types };
}

/** Returns a schema's valid keywords, apart from those that contain other schemas. */
export function plainKeywords(source: JsonObject): JsonObject {
  const schema = typeKeyword(source);
  for (const [keyword, value] of Object.entries(source)) {
    if (keyword === "title" || keyword === "description" || keyword === "format") {
      if (typeof value === "string") schema[keyword] = value;
    } else if (keyword === "const" || keyword === "default") schema[keyword] = value;
    else if (keyword === "contentEncoding" && /^base64(url)?$/i.test(String(value)))
      schema[keyword] = String(value).toLowerCase();
    else if (keyword === "uniqueItems" || keyword === "deprecated") schema[keyword] = isTrue(value);
    else if (keyword === "pattern" && isUsablePattern(value)) schema.pattern = value;
    else if (keyword === "example" && value !== undefined && typeof value !== "object") schema.examples = [value];
    else if (BOUNDS.includes(keyword) && Number.isFinite(toNumber(value))) schema[keyword] = toNumber(value);
    else if (COUNTS.includes(keyword) && /^\d+$/.test(String(value))) schema[keyword] = toNumber(value);
    // A fractional multipleOf is dropped, because in floating point 0.07 is not a multiple of 0.01.
    else if (keyword === "multipleOf" && /^[1-9]\d*$/.test(String(value))) schema[keyword] = toNumber(value);
  }
  const choices = Array.isArray(source.enum) ? coerceChoices(source.enum, schema.type) : [];
  if (choices.length > 0) schema.enum = choices;
  // Before OpenAPI 3.1, these two keywords are flags that modify `minimum` and `maximum`.
  if (isTrue(source.exclusiveMinimum) && "minimum" in schema) schema.exclusiveMinimum = schema.minimum;
  if (isTrue(source.exclusiveMaximum) && "maximum" in schema) schema.exclusiveMaximum = schema.maximum;
  return schema;
}

/** Whether a schema describes a file's bytes. */
export const isBinary = ({ type, format, contentMediaType, contentEncoding }: JsonObject): boolean =>
  type === "file" ||
  (type !== "array" &&
    (format === "binary" || (contentMediaType !== undefined && !contentEncoding && type !== "object")));

/** Widens a schema to accept null. */
export function orNull(schema: JsonObject): JsonObject {
  if (["$ref", "const", "allOf", "anyOf", "oneOf"].some((keyword) => keyword in schema))
    return { anyOf: [schema, { type: "null" }] };
  const widened = { ...schema };
  if (schema.type) widened.type = [...new Set([schema.type, "null"].flat())];
  if (schema.enum) widened.enum = [...new Set([...asArray(schema.enum), null])];
  return widened;
}
