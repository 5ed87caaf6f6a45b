// Infers schemas for a saved request's fields and body from its examples. The example values are discarded, because a
// collection often holds someone's keys and data.
import { asArray, asObject, isObject, type JsonObject, mapValues } from "../../../../platform/json.ts";

const RAW_TYPES: Record<string, string> = { json: "application/json", xml: "application/xml", html: "text/html" };

/** Returns the rows of a Postman table that have a key. */
export const keyedRows = (list: unknown): JsonObject[] =>
  asArray(list)
    .filter(isObject)
    .filter(({ key }) => key);

export const plainDescription = (description: unknown): unknown => asObject(description).content ?? description;

export const fieldSchema = ({ type, description }: JsonObject): JsonObject => ({
  type: type === "file" ? "file" : ["string", "number", "boolean"],
  description: plainDescription(description),
});

function inferSchema(example: unknown): JsonObject {
  if (Array.isArray(example)) return { type: "array", items: example.length === 1 ? inferSchema(example[0]) : {} };
  if (isObject(example)) return { type: "object", properties: mapValues(example, inferSchema) };
  const isPlaceholder = example === null || (typeof example === "string" && /^(<.*>|\{\{.*\}\})$/.test(example));
  return isPlaceholder ? {} : { type: [typeof example, "null"] };
}

function inferFromJson(raw: string): JsonObject {
  try {
    // Postman allows comments in JSON, and variables in place of values.
    const plain = raw.replace(
      /("(?:[^"\\]|\\.)*")|(\{\{[^{}]*\}\})|\/\/.*/g,
      (_match, text, variable) => text ?? (variable ? "null" : ""),
    );
    return inferSchema(JSON.parse(plain));
  } catch {
    return {};
  }
}

/** Translates a saved request's body into an OpenAPI `requestBody`. */
export function readBody(body: JsonObject, contentType: string | undefined): JsonObject | undefined {
  const content = (mediaType: string, schema: JsonObject) => ({ content: { [mediaType]: { schema } } });
  const form = (fields: unknown) => ({
    properties: Object.fromEntries(keyedRows(fields).map((field) => [field.key, fieldSchema(field)])),
  });
  const { mode, raw, options } = body;
  if (mode === "urlencoded") return content("application/x-www-form-urlencoded", form(body.urlencoded));
  if (mode === "formdata") return content("multipart/form-data", form(body.formdata));
  if (mode === "file") return content(contentType ?? "*/*", { type: "file" });
  if (mode === "graphql")
    return content("application/json", { ...inferSchema({ query: "", variables: {} }), required: ["query"] });
  if (typeof raw !== "string" || raw.trim() === "") return undefined;
  const language = asObject(asObject(options).raw).language ?? (/^\s*[[{]/.test(raw) && "json");
  const mediaType = contentType?.includes("/") ? contentType : (RAW_TYPES[String(language)] ?? "text/plain");
  return content(mediaType, inferFromJson(raw));
}
