// One place in an operation's input, such as body.amount, and what the operation's schema says about it.
import { flatten, typesOf } from "../../kinds/json-schema.ts";
import { CountersignError } from "../../platform/errors.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../platform/json.ts";
import { didYouMean } from "../../platform/spelling.ts";
import { checkInput } from "../input.ts";

const LISTED_NAMES = 30;

export interface Field {
  path: string;
  /** Every schema that may apply here, with the alternatives of anyOf and oneOf. */
  possible: JsonObject[];
  /** The schemas that always apply here. */
  certain: JsonObject[];
  defs: JsonObject;
}

function fieldOf(path: string, possible: unknown[], certain: unknown[], defs: JsonObject): Field {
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

export const wholeInput = (schema: JsonObject): Field => fieldOf("", [schema], [schema], asObject(schema.$defs));

export const nameOf = ({ path }: Field): string => path || "the input";

export const namesIn = ({ possible }: Field): string[] => [
  ...new Set(possible.flatMap(({ properties }) => Object.keys(asObject(properties)))),
];

/** The schemas that `properties` of these schemas give for one key. */
export const propertyIn = (schemas: JsonObject[], key: string): unknown[] =>
  schemas.map(({ properties }) => asObject(properties)).flatMap((all) => (Object.hasOwn(all, key) ? [all[key]] : []));

export function memberOf(field: Field, key: string): Field {
  const { path, possible, certain, defs } = field;
  const named = propertyIn(possible, key);
  const schemas = named.length > 0 ? named : possible.map(({ additionalProperties }) => additionalProperties);
  return fieldOf(path ? `${path}.${key}` : key, schemas, propertyIn(certain, key), defs);
}

/** The item at `index` of a list, or without one any item. */
export function itemOf({ path, possible, certain, defs }: Field, index?: number): Field {
  const at = ({ prefixItems, items }: JsonObject) =>
    index === undefined ? [...asArray(prefixItems), items] : [asArray(prefixItems)[index] ?? items];
  const always = certain.filter(({ prefixItems }) => index !== undefined || !prefixItems);
  return fieldOf(`${path}[${index ?? ""}]`, possible.flatMap(at), always.flatMap(at), defs);
}

/** Why `key` is no argument here. An object that lists its fields has only those, unless it says that it takes more. */
export function whyUnknown(field: Field, key: string): string | undefined {
  const names = namesIn(field);
  if (names.includes(key)) return undefined;
  const near = didYouMean(key, names);
  const takesMore = field.possible.some((schema) => schema.additionalProperties || schema.patternProperties);
  const isClosed = field.certain.some((schema) => schema.additionalProperties === false);
  if (names.length > 0 ? takesMore && !near : takesMore || !isClosed) return undefined;
  const listed = names.slice(0, LISTED_NAMES).join(", ") + (names.length > LISTED_NAMES ? " and more" : "");
  return `has no argument ${memberOf(field, key).path}.${near} ${field.path || "It"} has ${listed || "none"}`;
}

/** A warning for a name that the operation accepts without listing it, since a misspelling would go unnoticed. */
export const whyUnchecked = (field: Field, key: string): string[] =>
  namesIn(field).includes(key) || field.possible.length === 0
    ? []
    : [`does not list ${memberOf(field, key).path} among its arguments, so check its spelling yourself`];

function typeOfValue(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  if (isObject(value)) return "object";
  return typeof value === "string" || typeof value === "boolean" ? typeof value : "number";
}

export const valuesIn = (schema: JsonObject): unknown[] | undefined =>
  "const" in schema ? [schema.const] : Array.isArray(schema.enum) ? schema.enum : undefined;

/** The JSON types that these schemas name, with integers as numbers. It is empty when they name none. */
export function typesIn(schemas: JsonObject[]): string[] {
  const listed = schemas.flatMap((schema) => valuesIn(schema) ?? []).map(typeOfValue);
  return [...new Set([...typesOf(schemas).map((type) => (type === "integer" ? "number" : type)), ...listed])];
}

/** For the issues of a value that was checked as `{ value }`. */
export const issuesInWords = (issues: unknown): string | undefined =>
  asArray(issues)
    .map(asObject)
    .map(({ path, message }) => `${String(path).replace(/^value\.?/, "")} ${message}`.trim())
    .join("; ") || undefined;

/** What is wrong with this value by one of the operation's schemas. It is the check that a call meets. */
export function whyInvalid(schema: JsonObject, defs: JsonObject, value: unknown): string | undefined {
  try {
    checkInput({ properties: { value: schema }, $defs: defs }, { value });
    return undefined;
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    // A schema that cannot be compiled, or is too slow, has no issues and says nothing against the value.
    return issuesInWords(error.data.issues);
  }
}
