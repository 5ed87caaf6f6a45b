// Until a reference has its value, a placeholder stands in its place in the input. The rest of that input is checked at
// once, against a schema in which a placeholder passes wherever some string or number could. The input is checked against
// the real schema when the value is known, so a text that only looks like a placeholder gains nothing.
import { flatten, typesOf } from "../kinds/json-schema.ts";
import { keysOfPath } from "../platform/field-paths.ts";
import { asArray, asObject, isObject, type JsonObject, mapValues } from "../platform/json.ts";
import { hasMembers } from "../platform/numbers.ts";

const SHOWN_OF_PATH = 60;

/** Such as `~number~from~wr_123~`. A URL, a header and a form all carry these characters unchanged. */
export function placeholderFor(path: string, source: string): string {
  const field = keysOfPath(path).join(".").slice(0, SHOWN_OF_PATH) || "output";
  return `~${field}~from~${source}~`.replace(/[^\w.~-]/g, "_");
}

/** Whether some text in the value contains the placeholder of a stored write's reference. */
export const holdsPlaceholder = (value: unknown): boolean =>
  typeof value === "string"
    ? /~from~wr_[0-9a-f]{24}~/.test(value)
    : hasMembers(value) && Object.values(value).some(holdsPlaceholder);

const PLACEHOLDER = { type: "string", pattern: "^~[\\w.~-]*~$" };

const ABOUT_THE_VALUE = new Set([
  ...["type", "nullable", "const", "enum", "not", "pattern", "minLength", "maxLength"],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
]);
const HOLD_A_SCHEMA = ["items", "additionalProperties", "unevaluatedProperties", "contains", "then", "else"];
const HOLD_A_LIST = ["allOf", "anyOf", "oneOf", "prefixItems"];
const HOLD_A_MAP = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];

function loosenKeyword(value: unknown, keyword: string): unknown {
  if (HOLD_A_LIST.includes(keyword)) return asArray(value).map(loosen);
  if (HOLD_A_MAP.includes(keyword)) return mapValues(asObject(value), loosen);
  return HOLD_A_SCHEMA.includes(keyword) ? loosen(value) : value;
}

function loosen(schema: unknown): unknown {
  if (!isObject(schema)) return schema;
  const types = typesOf([schema]);
  const takesValue = types.length === 0 || types.some((type) => ["string", "number", "integer"].includes(type));
  const { oneOf, allOf, ...rest } = mapValues(schema, loosenKeyword);
  const { deferred, kept = [] } = Object.groupBy(Object.entries(rest), ([keyword]) =>
    takesValue && ABOUT_THE_VALUE.has(keyword) ? "deferred" : "kept",
  );
  const parts = [
    ...asArray(allOf),
    // A placeholder may pass several branches, of which its value will pass only one.
    ...(oneOf ? [{ anyOf: oneOf }] : []),
    ...(deferred ? [{ if: PLACEHOLDER, else: Object.fromEntries(deferred) }] : []),
  ];
  return { ...Object.fromEntries(kept), ...(parts.length > 0 && { allOf: parts }) };
}

const loosened = new WeakMap<JsonObject, JsonObject>();

/** Returns the schema for an input with placeholders. It is the same object each time, so it is compiled only once. */
export function allowingPlaceholders(schema: JsonObject): JsonObject {
  const known = loosened.get(schema) ?? asObject(loosen(schema));
  loosened.set(schema, known);
  return known;
}

/** Returns the types that a schema names for the value at these keys and indexes. */
export function typesAt(schema: JsonObject, at: (string | number)[]): string[] {
  const defs = asObject(schema.$defs);
  const inside = (outer: JsonObject, key: string | number) =>
    typeof key === "number"
      ? (asArray(outer.prefixItems)[key] ?? outer.items)
      : (asObject(outer.properties)[key] ?? outer.additionalProperties);
  const candidates = at.reduce<unknown[]>(
    (outers, key) => flatten(outers, defs).map((outer) => inside(outer, key)),
    [schema],
  );
  return typesOf(flatten(candidates, defs));
}
