// Replaces each $ref in a `narrow` schema by what it refers to, so that any part of the schema can be checked alone.
import { asArray, asObject, isObject, type JsonObject, mapValues } from "../../platform/json.ts";

const MAX_SCHEMAS = 10_000;

const ONE_SCHEMA = ["items", "contains", "additionalProperties", "unevaluatedProperties", "unevaluatedItems"].concat(
  "propertyNames",
  "not",
  "if",
  "then",
  "else",
);
const LISTS = ["allOf", "anyOf", "oneOf", "prefixItems"];
const BY_NAME = ["properties", "patternProperties", "dependentSchemas", "dependencies"];

/** Stands where a schema refers to itself. It accepts everything, and does not read as a schema left empty by mistake. */
const RECURSION = { not: false };

function referredTo(root: JsonObject, reference: unknown): unknown {
  const [start, ...steps] = String(reference).split("/");
  const keys = steps.map((step) => decodeURIComponent(step).replaceAll("~1", "/").replaceAll("~0", "~"));
  const found = keys.reduce<unknown>(
    (node, key) => (Array.isArray(node) ? node[Number(key)] : asObject(node)[key]),
    root,
  );
  if (start !== "#" || found === undefined) throw new Error(`write the reference ${reference} as #/$defs/NAME`);
  return found;
}

/** Throws for a reference that cannot be followed. */
export function withoutReferences(root: JsonObject): unknown {
  let count = 0;
  function inline(schema: unknown, inside: unknown[]): unknown {
    if (!isObject(schema)) return schema;
    if (inside.includes(schema)) return RECURSION;
    if (++count > MAX_SCHEMAS) throw new Error(`with its references it has more than ${MAX_SCHEMAS} parts`);
    const inner = (part: unknown) => inline(part, [...inside, schema]);
    const { $ref, $defs: _defs, definitions: _definitions, $id: _id, $schema: _schema, ...own } = schema;
    const inlined = mapValues(own, (value, keyword) => {
      if (LISTS.includes(keyword)) return asArray(value).map(inner);
      if (BY_NAME.includes(keyword)) return mapValues(asObject(value), inner);
      return ONE_SCHEMA.includes(keyword) ? inner(value) : value;
    });
    if ($ref === undefined) return inlined;
    return { ...inlined, allOf: [...asArray(inlined.allOf), inner(referredTo(root, $ref))] };
  }
  return inline(root, []);
}
