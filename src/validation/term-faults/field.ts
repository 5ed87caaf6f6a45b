// A `Field` is one position in an operation's input, such as body.amount, with the parts of the operation's schema that
// apply to it.

import { flatten, typesOf } from "../../kinds/json-schema.ts";
import { appendKey } from "../../platform/field-paths.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../platform/json.ts";
import { didYouMean } from "../../platform/spelling.ts";
import { whyInputIsInvalid } from "../input.ts";

const LISTED_NAMES = 30;

/** Stands beside the described schema of a relaxed body, and of every field inside it. */
export const ANY_VALUE = {
  type: ["object", "array", "string", "number", "boolean", "null"],
  additionalProperties: true,
};

const anyValueIn = (possible: JsonObject[]) => possible.filter((schema) => schema === ANY_VALUE);

export interface Field {
  path: string;
  /** Every schema that may apply here, including the alternatives of anyOf and oneOf. */
  possible: JsonObject[];
  /** The schemas that always apply here. */
  certain: JsonObject[];
  defs: JsonObject;
}

function createField(path: string, possible: unknown[], certain: unknown[], defs: JsonObject): Field {
  const direct = flatten(possible, defs);
  const conditional = direct.flatMap((schema) => [
    schema.then,
    schema.else,
    ...Object.values(asObject(schema.dependentSchemas)),
  ]);
  return {
    path,
    possible: flatten([...direct, ...conditional], defs),
    certain: flatten(certain, defs, ["allOf"]),
    defs,
  };
}

export const rootField = (schema: JsonObject): Field => createField("", [schema], [schema], asObject(schema.$defs));

export const fieldLabel = ({ path }: Field): string => path || "the input";

export const propertyNames = ({ possible }: Field): string[] => [
  ...new Set(possible.flatMap(({ properties }) => Object.keys(asObject(properties)))),
];

/** The schemas listed for `key` under `properties` in any of these schemas. */
export const propertySchemas = (schemas: JsonObject[], key: string): unknown[] =>
  schemas.map(({ properties }) => asObject(properties)).flatMap((all) => (Object.hasOwn(all, key) ? [all[key]] : []));

export function memberField(field: Field, key: string): Field {
  const { path, possible, certain, defs } = field;
  const named = propertySchemas(possible, key);
  const schemas = named.length > 0 ? named : possible.map(({ additionalProperties }) => additionalProperties);
  return createField(appendKey(path, key), [...schemas, ...anyValueIn(possible)], propertySchemas(certain, key), defs);
}

/** The field for a list's item at `index`, or for any item if `index` is omitted. */
export function itemField({ path, possible, certain, defs }: Field, index?: number): Field {
  const at = ({ prefixItems, items }: JsonObject) =>
    index === undefined ? [...asArray(prefixItems), items] : [asArray(prefixItems)[index] ?? items];
  const always = certain.filter(({ prefixItems }) => index !== undefined || !prefixItems);
  return createField(
    `${path}[${index ?? ""}]`,
    [...possible.flatMap(at), ...anyValueIn(possible)],
    always.flatMap(at),
    defs,
  );
}

/**
 * Returns a fault if the object has no argument `key`. An object that lists its fields is taken to have only those,
 * unless its schema explicitly allows more.
 */
export function whyUnknown(field: Field, key: string): string | undefined {
  const names = propertyNames(field);
  if (names.includes(key)) return undefined;
  const suggestion = didYouMean(key, names);
  const takesMore = field.possible.some((schema) => schema.additionalProperties || schema.patternProperties);
  const isClosed = field.certain.some((schema) => schema.additionalProperties === false);
  if (names.length > 0 ? takesMore && !suggestion : takesMore || !isClosed) return undefined;
  const listed = names.slice(0, LISTED_NAMES).join(", ") + (names.length > LISTED_NAMES ? " and more" : "");
  return `has no argument ${memberField(field, key).path}.${suggestion} ${field.path || "It"} has ${listed || "none"}`;
}

/** A warning for a name that the operation accepts without listing it, since a misspelling would go unnoticed. */
export const unlistedNameWarning = (field: Field, key: string): string[] =>
  propertyNames(field).includes(key) || field.possible.length === 0
    ? []
    : [`does not list ${memberField(field, key).path} among its arguments, so check its spelling yourself`];

export function typeOfValue(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  if (isObject(value)) return "object";
  return typeof value === "string" || typeof value === "boolean" ? typeof value : "number";
}

/** The values that a schema's `const` or `enum` allows, if it has either. */
export const allowedValues = (schema: JsonObject): unknown[] | undefined =>
  "const" in schema ? [schema.const] : Array.isArray(schema.enum) ? schema.enum : undefined;

/** The JSON types that these schemas name, with integers as numbers. It is empty when they name none. */
export function declaredTypes(schemas: JsonObject[]): string[] {
  const listed = schemas.flatMap((schema) => allowedValues(schema) ?? []).map(typeOfValue);
  return [...new Set([...typesOf(schemas).map((type) => (type === "integer" ? "number" : type)), ...listed])];
}

/** Joins into one message the issues of a value that was validated wrapped as `{ value }`. */
export const issuesInWords = (issues: unknown): string | undefined =>
  asArray(issues)
    .map(asObject)
    .map(({ path, message }) => `${String(path).replace(/^value\.?/, "")} ${message}`.trim())
    .join("; ") || undefined;

/** Kept so that a schema is compiled once, however many values it checks. */
const wrappers = new WeakMap<JsonObject, JsonObject>();

/** Validates a value against one of the operation's schemas exactly as a call would be, and returns what is wrong. */
export function whyInvalid(schema: JsonObject, defs: JsonObject, value: unknown): string | undefined {
  const wrapper = wrappers.get(schema) ?? { properties: { value: schema }, $defs: defs };
  wrappers.set(schema, wrapper);
  const refusal = whyInputIsInvalid(wrapper, { value });
  // If the schema does not compile or times out, the error lists no issues, and the value counts as valid.
  return issuesInWords(refusal?.data.issues);
}
