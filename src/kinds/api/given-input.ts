// Settles what an input means for its request: a required value that is left out takes the description's default, and a
// null is left out wherever there is no way to send it.
import { asArray, asObject, isObject, type JsonObject } from "../../platform/json.ts";
import type { Definition } from "../definition.ts";
import { flatten, typesOf } from "../json-schema.ts";
import { type ApiCall, type Content, isJsonMediaType, isSuffix, type Serialization } from "./call.ts";

const hasFields = (body: Content | null): body is Content => body?.format === "form" || body?.format === "multipart";

/** Returns a schema's default in the schema's own type. Descriptions often write 10 as "10", or the reverse. */
function defaultOf(schema: unknown, defs: JsonObject): unknown {
  const parts = flatten([schema], defs, ["allOf"]);
  const value = parts.find((part) => "default" in part)?.default ?? undefined;
  const types = typesOf(flatten([schema], defs));
  if (typeof value === "object" || value === undefined || types.length === 0 || types.includes(typeof value))
    return value;
  const [text, isNumeric] = [String(value), types.includes("integer") || types.includes("number")];
  if (isNumeric && String(Number(text)) === text) return Number(text);
  if (types.includes("boolean") && /^(true|false)$/.test(text)) return text === "true";
  if (types.includes("array") && text !== "") return [value];
  return types.includes("string") ? text : undefined;
}

/** Generators write "" where there is no default, so it counts only for the keys that `mayBeEmpty` accepts. */
function requiredDefaults(schema: unknown, defs: JsonObject, mayBeEmpty = (_key: string) => false) {
  const { required, properties } = asObject(schema);
  return asArray(required)
    .map(String)
    .map((key): [string, unknown] => [key, defaultOf(asObject(properties)[key], defs)])
    .filter(([key, value]) => value !== undefined && (value !== "" || mayBeEmpty(key)));
}

const defaultsByDefinition = new WeakMap<Definition<ApiCall>, { parameters: JsonObject; fields: JsonObject }>();

/** Returns the defaults of the required parameters, and of a form's required fields, which Swagger calls parameters too. */
function defaultsOf(definition: Definition<ApiCall>) {
  const known = defaultsByDefinition.get(definition);
  if (known) return known;
  const { inputSchema, call } = definition;
  const defs = asObject(inputSchema.$defs);
  const endsSegment = (key: string) =>
    call.parameters.some((each) => each.key === key && each.in === "path" && isSuffix(call.path, each.name));
  const defaults = {
    parameters: Object.fromEntries(requiredDefaults(inputSchema, defs, endsSegment).filter(([key]) => key !== "body")),
    fields: Object.fromEntries(
      hasFields(call.body) ? requiredDefaults(asObject(inputSchema.properties).body, defs) : [],
    ),
  };
  defaultsByDefinition.set(definition, defaults);
  return defaults;
}

/** Returns the input schema with nothing required that has a default. Without defaults, it is the same object. */
export function withDefaultsOptional(definition: Definition<ApiCall>): JsonObject {
  const { inputSchema } = definition;
  const { parameters, fields } = defaultsOf(definition);
  const optional = (schema: JsonObject, defaults: JsonObject): JsonObject => {
    const required = asArray(schema.required);
    const left = required.filter((key) => !Object.hasOwn(defaults, String(key)));
    return left.length < required.length ? { ...schema, required: left } : schema;
  };
  const schema = optional(inputSchema, parameters);
  if (Object.keys(fields).length === 0) return schema;
  const properties = asObject(schema.properties);
  return { ...schema, properties: { ...properties, body: optional(asObject(properties.body), fields) } };
}

/** Fills in the defaults. `supplied` holds the keys of the parameters that the connection itself fixes. */
export function withDefaults(definition: Definition<ApiCall>, given: JsonObject, supplied: string[]): JsonObject {
  const { parameters, fields } = defaultsOf(definition);
  const filled = (own: JsonObject, defaults: JsonObject, skipped: string[] = []) => {
    const missing = Object.entries(defaults).filter(([key]) => !Object.hasOwn(own, key) && !skipped.includes(key));
    return missing.length > 0 ? { ...own, ...Object.fromEntries(missing) } : own;
  };
  const input = filled(given, parameters, supplied);
  return isObject(input.body) && hasFields(definition.call.body)
    ? { ...input, body: filled(input.body, fields) }
    : input;
}

const mapMembers = (value: JsonObject, convert: (member: unknown, key: string) => unknown): JsonObject =>
  Object.fromEntries(
    Object.entries(value).flatMap(([key, member]) => (member === null ? [] : [[key, convert(member, key)]])),
  );

function dropNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(dropNulls);
  return isObject(value) ? mapMembers(value, dropNulls) : value;
}

/** Inside a value that is sent as JSON, a null can be written, and so it stays. */
const asSpelled = (value: unknown, spelling: Serialization | undefined) =>
  spelling?.style === "json" ? value : dropNulls(value);

function formWithoutNulls({ format, fields }: Content, form: unknown): unknown {
  if (!isObject(form)) return form;
  return mapMembers(form, (member, name) => {
    const { spelling, contentType = "" } = fields?.[name] ?? {};
    if (format === "form" || spelling) return asSpelled(member, spelling);
    // Each item of a list is a part of its own, unless the whole list is one part of JSON.
    return Array.isArray(member) && !isJsonMediaType(contentType) ? member.filter((item) => item !== null) : member;
  });
}

/** Returns the input as its request carries it. In a URL, a header or a form, a null could only be sent as empty text. */
export function withoutNulls({ parameters, body }: ApiCall, input: JsonObject): JsonObject {
  // Most reads have only plain values, and need no copy.
  if (Object.values(input).every((value) => typeof value !== "object")) return input;
  const sent = mapMembers(input, (value, key) => {
    if (key === "body") return hasFields(body) ? formWithoutNulls(body, value) : value;
    const parameter = typeof value === "object" ? parameters.find((each) => each.key === key) : undefined;
    if (parameter?.whole) return hasFields(parameter.whole) ? formWithoutNulls(parameter.whole, value) : value;
    // The items of a list in a path are told apart by their position.
    return parameter && parameter.in !== "path" ? asSpelled(value, parameter) : value;
  });
  return input.body === null && body?.format === "json" ? { ...sent, body: null } : sent;
}
