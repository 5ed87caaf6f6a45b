// Replaces each $ref in a `narrow` schema with its target, so that any part of the schema can be read on its own.
import { unescape as percentDecoded } from "node:querystring";
import { asArray, asObject, isObject, type JsonObject, mapValues } from "../platform/json.ts";

const MAX_SCHEMAS = 10_000;

const ONE_SCHEMA = [
  ...["items", "contains", "unevaluatedItems", "additionalProperties", "unevaluatedProperties", "propertyNames"],
  ...["not", "if", "then", "else"],
];
const LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"];
const BY_NAME = ["properties", "patternProperties", "dependentSchemas", "dependencies"];
const ABOUT_REFERENCES = ["$ref", "$dynamicRef", "$defs", "definitions", "$id", "$schema", "$anchor", "$dynamicAnchor"];

/**
 * Replaces a recursive reference. It accepts everything, but unlike `{}` is not taken for a schema left empty by
 * mistake.
 */
const RECURSION = { not: false };

function referredTo(root: JsonObject, reference: string): unknown {
  if (!/^#(\/|$)/.test(reference)) return undefined;
  return percentDecoded(reference)
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"))
    .reduce<unknown>((node, key) => (Array.isArray(node) ? node[Number(key)] : asObject(node)[key]), root);
}

/** Returns the schema with its references inlined. If that fails, it returns the original schema and the `problem`. */
export function inlineReferences(root: JsonObject): { schema: unknown; problem?: string } {
  let count = 0;
  let problem: string | undefined;
  function inline(schema: unknown, inside: unknown[]): unknown {
    if (++count > MAX_SCHEMAS) problem ??= `with its references it has more than ${MAX_SCHEMAS} parts`;
    if (!isObject(schema) || problem) return schema;
    if (inside.includes(schema)) return RECURSION;
    const inner = (part: unknown) => inline(part, [...inside, schema]);
    const own = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !ABOUT_REFERENCES.includes(keyword)));
    const inlined = mapValues(own, (value, keyword) => {
      if (LISTS.includes(keyword)) return asArray(value).map(inner);
      if (BY_NAME.includes(keyword)) return mapValues(asObject(value), inner);
      return ONE_SCHEMA.includes(keyword) ? inner(value) : value;
    });
    const reference = schema.$ref ?? schema.$dynamicRef;
    if (reference === undefined) return inlined;
    const referred = referredTo(root, String(reference));
    if (referred === undefined) problem ??= `write the reference ${reference} as #/$defs/NAME`;
    return { ...inlined, allOf: [...asArray(inlined.allOf), inner(referred)] };
  }
  const schema = inline(root, []);
  return problem ? { schema: root, problem } : { schema };
}
