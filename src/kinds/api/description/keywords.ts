// The keywords of a schema that hold no other schema. What no value could satisfy as written is mended or left out:
// the system itself still checks its input.
import { asArray, type JsonObject } from "../../../platform/json.ts";

const TYPES = new Set(["string", "number", "integer", "boolean", "array", "object", "null"]);
const BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];

/** Descriptions quote their flags and numbers often enough. */
export const isSet = (flag: unknown): boolean => flag === true || flag === "true";

const numberOf = (value: unknown): number =>
  typeof value === "number" || (typeof value === "string" && value.trim()) ? Number(value) : Number.NaN;

export function isUsablePattern(pattern: unknown): pattern is string {
  try {
    // Between slashes it is a literal of some language, and would match nothing that was meant.
    return typeof pattern === "string" && !/^\/.*\/[a-z]*$/s.test(pattern) && Boolean(new RegExp(pattern, "u"));
  } catch {
    return false;
  }
}

/** Choices are often written in another type than their schema's, such as 1 for "1". */
function choicesOf(listed: unknown[], type: unknown): unknown[] {
  const mended = listed.flatMap((choice): unknown[] => {
    if (choice === null) return [choice];
    if (type === "string") return typeof choice === "object" ? [] : [String(choice)];
    if (type === "integer" || type === "number") return [numberOf(choice)].filter(Number.isFinite);
    if (type === "boolean") return [isSet(choice)];
    return (type === "array" || type === "object") && typeof choice !== "object" ? [] : [choice];
  });
  return [...new Set(mended)];
}

export function typeKeyword({ type }: JsonObject): JsonObject {
  if (typeof type === "string" && TYPES.has(type)) return { type };
  const written = (Array.isArray(type) ? type : [type ?? ""]).map((name) => String(name).toLowerCase());
  const types = [...new Set(written.map((name) => (name === "file" ? "string" : name)))].filter((name) =>
    TYPES.has(name),
  );
  return types.length === 0 ? {} : { type: types.length === 1 ? types[0] : types };
}

export function plainKeywords(source: JsonObject): JsonObject {
  const schema = typeKeyword(source);
  for (const [keyword, value] of Object.entries(source)) {
    if (keyword === "title" || keyword === "description" || keyword === "format") {
      if (typeof value === "string") schema[keyword] = value;
    } else if (keyword === "const" || keyword === "default") schema[keyword] = value;
    else if (keyword === "uniqueItems" || keyword === "deprecated") schema[keyword] = isSet(value);
    else if (keyword === "pattern" && isUsablePattern(value)) schema.pattern = value;
    else if (keyword === "example" && value !== undefined && typeof value !== "object") schema.examples = [value];
    else if (BOUNDS.includes(keyword) && Number.isFinite(numberOf(value))) schema[keyword] = numberOf(value);
    else if (COUNTS.includes(keyword) && /^\d+$/.test(String(value))) schema[keyword] = numberOf(value);
    // Floating point would find 0.07 no multiple of 0.01.
    else if (keyword === "multipleOf" && /^[1-9]\d*$/.test(String(value))) schema[keyword] = numberOf(value);
  }
  const choices = Array.isArray(source.enum) ? choicesOf(source.enum, schema.type) : [];
  if (choices.length > 0) schema.enum = choices;
  // Before 3.1 these two are flags on the bound beside them.
  if (isSet(source.exclusiveMinimum) && "minimum" in schema) schema.exclusiveMinimum = schema.minimum;
  if (isSet(source.exclusiveMaximum) && "maximum" in schema) schema.exclusiveMaximum = schema.maximum;
  return schema;
}

export const isBinary = ({ type, format, contentMediaType, contentEncoding }: JsonObject): boolean =>
  type === "file" ||
  (type !== "array" &&
    (format === "binary" || (contentMediaType !== undefined && !contentEncoding && type !== "object")));

export function orNull(schema: JsonObject): JsonObject {
  if (["$ref", "const", "allOf", "anyOf", "oneOf"].some((keyword) => keyword in schema))
    return { anyOf: [schema, { type: "null" }] };
  const widened = { ...schema };
  if (schema.type) widened.type = [...new Set([schema.type, "null"].flat())];
  if (schema.enum) widened.enum = [...new Set([...asArray(schema.enum), null])];
  return widened;
}
