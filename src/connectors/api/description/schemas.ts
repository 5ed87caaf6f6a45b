// Turns a description's schemas, in any OpenAPI dialect, into JSON Schema 2020-12. References stay references, gathered
// under `$defs`, so a circular one costs nothing and an operation carries only the schemas that it reaches.
import { asArray, asObject, isObject, type JsonObject, mapValues } from "../../../platform/json.ts";
import { DEFS_PREFIX } from "../../json-schema.ts";
import { lookUp, Unsupported } from "./references.ts";

const TYPES = new Set(["string", "number", "integer", "boolean", "array", "object", "null"]);
const COPIED: Record<string, string[]> = {
  string: ["title", "description", "format"],
  number: [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
  ],
  boolean: ["uniqueItems", "deprecated"],
};
const ONE_SCHEMA = ["items", "additionalProperties", "not", "contains", "propertyNames", "if", "then", "else"];
const SCHEMA_LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"];

function compiles(pattern: unknown): pattern is string {
  try {
    return typeof pattern === "string" && Boolean(new RegExp(pattern, "u"));
  } catch {
    // Written for another language's engine. The system itself still checks it.
    return false;
  }
}

function plainKeywords(source: JsonObject): JsonObject {
  const schema: JsonObject = {};
  for (const [type, keywords] of Object.entries(COPIED)) {
    for (const keyword of keywords) if (typeof source[keyword] === type) schema[keyword] = source[keyword];
  }
  for (const keyword of ["const", "default"]) if (keyword in source) schema[keyword] = source[keyword];
  if (asArray(source.enum).length > 0) schema.enum = source.enum;
  if (compiles(source.pattern)) schema.pattern = source.pattern;
  if (source.example !== undefined && typeof source.example !== "object") schema.examples = [source.example];

  const types = [source.type].flat().filter((type) => typeof type === "string" && TYPES.has(type));
  if (types.length > 0) schema.type = types.length === 1 ? types[0] : types;
  // Before 3.1 these two are flags on the bound beside them.
  for (const [flag, bound] of Object.entries({ exclusiveMinimum: "minimum", exclusiveMaximum: "maximum" })) {
    if (source[flag] === true && bound in schema) [schema[flag], schema[bound]] = [schema[bound], undefined];
  }
  return schema;
}

function orNull(schema: JsonObject): JsonObject {
  if (["$ref", "const", ...SCHEMA_LISTS].some((keyword) => keyword in schema))
    return { anyOf: [schema, { type: "null" }] };
  const widened = { ...schema };
  if (schema.type) widened.type = [...new Set([schema.type, "null"].flat())];
  if (schema.enum) widened.enum = [...new Set([...asArray(schema.enum), null])];
  return widened;
}

export interface SchemaReader {
  /** The schema, and everything that it refers to by the name that its `$ref`s now use. */
  read(schema: unknown): { schema: JsonObject; defs: JsonObject };
}

/** `omitted` marks the properties that do not travel in this direction: `readOnly` for input, `writeOnly` for output. */
export function schemaReader(
  description: JsonObject,
  omitted: "readOnly" | "writeOnly",
  maxDepth: number,
): SchemaReader {
  const names = new Map<string, string>();
  const taken = new Set<string>();
  const converted = new Map<string, { schema: unknown; refers: Set<string> }>();

  function nameOf(reference: string): string {
    let name = names.get(reference);
    if (name === undefined) {
      name = reference.slice(reference.lastIndexOf("/") + 1).replace(/[^\w.-]/g, "_");
      while (taken.has(name) || name in Object.prototype) name += "_";
      taken.add(name);
      names.set(reference, name);
    }
    return name;
  }

  function convert(source: unknown, refers: Set<string>, depth: number): unknown {
    if (typeof source === "boolean") return source;
    if (!isObject(source)) return {};
    if (depth > maxDepth) throw new Unsupported(`A schema is nested more than ${maxDepth} levels deep.`);
    const child = (schema: unknown) => convert(schema, refers, depth + 1);

    const schema = plainKeywords(source);
    if (typeof source.$ref === "string") {
      refers.add(source.$ref);
      schema.$ref = DEFS_PREFIX + nameOf(source.$ref);
    }
    for (const keyword of ONE_SCHEMA) if (keyword in source) schema[keyword] = child(source[keyword]);
    for (const keyword of SCHEMA_LISTS) {
      // Real `oneOf` branches overlap and lean on a discriminator, so "exactly one" would refuse valid input.
      const as = keyword === "oneOf" && !source.anyOf ? "anyOf" : keyword;
      if (asArray(source[keyword]).length > 0) schema[as] = asArray(source[keyword]).map(child);
    }
    if (isObject(source.properties)) schema.properties = mapValues(source.properties, child);
    if (isObject(source.patternProperties)) {
      const usable = Object.entries(source.patternProperties).filter(([pattern]) => compiles(pattern));
      schema.patternProperties = mapValues(Object.fromEntries(usable), child);
    }
    const travels = (name: unknown) =>
      typeof name === "string" && asObject(asObject(source.properties)[name])[omitted] !== true;
    const required = [...new Set(asArray(source.required).filter(travels))];
    if (required.length > 0) schema.required = required;
    return source.nullable === true || source["x-nullable"] === true ? orNull(schema) : schema;
  }

  return {
    read(source) {
      const reached = new Set<string>();
      const schema = asObject(convert(source, reached, 0));
      const defs: JsonObject = {};
      for (const reference of reached) {
        let entry = converted.get(reference);
        if (!entry) {
          const refers = new Set<string>();
          entry = { schema: convert(lookUp(description, reference), refers, 0), refers };
          converted.set(reference, entry);
        }
        defs[nameOf(reference)] = entry.schema;
        for (const next of entry.refers) reached.add(next);
      }
      return { schema, defs };
    },
  };
}
