// Reads what a JSON Schema says about one value as a list of alternatives, with no $ref, allOf or list of types.
//
// The alternatives accept every value that the schema accepts. Where they cannot say the same, they accept more.
import { DEFS_PREFIX, typesOf } from "../../kinds/json-schema.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../platform/json.ts";
import { isNumber } from "../../platform/numbers.ts";

/** One alternative. The schemas of its members are left as they were written, so that a recursive schema has an end. */
export interface Branch {
  /** Undefined if every type is accepted. */
  type?: string;
  /** The only values that are accepted, if the schema lists them. */
  values?: unknown[];
  /** The schema's keywords, for those that hold no other schema, such as `description` and `maximum`. */
  keywords: JsonObject;
  properties: Map<string, unknown>;
  required: string[];
  /** The schema of the values under other keys. Undefined if the schema does not speak of other keys. */
  others?: unknown;
  items?: unknown;
  /** The schema has rules that a branch cannot hold, such as `if`. */
  hasMoreRules: boolean;
}

export const ANYTHING: Branch = { keywords: {}, properties: new Map(), required: [], hasMoreRules: false };

const MAX_BRANCHES = 32;
const MORE_RULES = ["if", "not", "dependentSchemas", "dependentRequired", "dependencies", "contains", "prefixItems"];

function typeOfValue(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return isNumber(value) ? "number" : typeof value;
}

const allOf = (a: unknown, b: unknown) => (a === undefined || b === undefined ? (a ?? b) : { allOf: [a, b] });

/** A schema that accepts what any of these accepts. An undefined one accepts everything. */
export function anyOf(schemas: unknown[]): unknown {
  const distinct = [...new Set(schemas.map((schema) => schema ?? true))].filter((schema) => schema !== false);
  return distinct.length > 1 ? { anyOf: distinct } : (distinct[0] ?? false);
}

/** The schema that a branch has for the value under a key. */
export const memberOf = (branch: Branch, key: string): unknown => branch.properties.get(key) ?? branch.others;

export const mayBe = (type: string) => (branch: Branch) => branch.type === undefined || branch.type === type;

/** The branches that a schema's own keywords make, one for each type. */
function ownBranches(schema: JsonObject): Branch[] {
  const { prefixItems, items, patternProperties, additionalProperties } = schema;
  const values = "const" in schema ? [schema.const] : Array.isArray(schema.enum) ? schema.enum : undefined;
  const branch: Branch = {
    keywords: schema,
    properties: new Map(Object.entries(asObject(schema.properties))),
    required: asArray(schema.required).map(String),
    others: patternProperties ? true : additionalProperties,
    items: Array.isArray(prefixItems) ? anyOf([...prefixItems, items]) : items,
    hasMoreRules: MORE_RULES.some((keyword) => keyword in schema),
  };
  const named = [...typesOf([schema]), ...(schema.type && schema.nullable === true ? ["null"] : [])];
  const types = named.length > 0 ? named : [...new Set(values?.map(typeOfValue))];
  if (types.length === 0) return [branch];
  return types
    .map((type) => {
      const wider = type === "integer" ? "number" : type;
      return { ...branch, type, values: values?.filter((value) => typeOfValue(value) === wider) };
    })
    .filter((each) => each.values?.length !== 0);
}

/** The branch for values that meet both, or none if their types differ. The first one's description wins. */
function intersect(a: Branch, b: Branch): Branch[] {
  const types = [...new Set([a.type, b.type])].filter(Boolean).toSorted();
  if (types.length > 1 && types.join() !== "integer,number") return [];
  const keys = new Set([...a.properties.keys(), ...b.properties.keys()]);
  const isAlsoInB = (value: unknown) => typeof value !== "string" || !b.values || b.values.includes(value);
  const values = a.values?.filter(isAlsoInB) ?? b.values;
  if (values?.length === 0) return [];
  return [
    {
      type: types[0],
      values,
      keywords: { ...b.keywords, ...a.keywords },
      properties: new Map([...keys].map((key) => [key, allOf(a.properties.get(key), b.properties.get(key))])),
      required: [...new Set([...a.required, ...b.required])],
      others: a.others ?? b.others,
      items: allOf(a.items, b.items),
      hasMoreRules: a.hasMoreRules || b.hasMoreRules,
    },
  ];
}

/** One branch that accepts what any of these accepts. They must have the same type. */
export function merge(branches: Branch[]): Branch {
  const [first = ANYTHING] = branches;
  if (branches.length < 2) return first;
  const keys = new Set(branches.flatMap(({ properties }) => [...properties.keys()]));
  const others = branches.map((branch) => branch.others);
  const isShared = ([keyword, value]: [string, unknown]) =>
    keyword === "description" || branches.every(({ keywords }) => keywords[keyword] === value);
  return {
    type: first.type,
    values: branches.every(({ values }) => values) ? branches.flatMap(({ values = [] }) => values) : undefined,
    keywords: Object.fromEntries(Object.entries(first.keywords).filter(isShared)),
    properties: new Map([...keys].map((key) => [key, anyOf(branches.map((branch) => memberOf(branch, key)))])),
    required: first.required.filter((key) => branches.every(({ required }) => required.includes(key))),
    others: others.some(Boolean) || !others.includes(undefined) ? anyOf(others) : undefined,
    items: anyOf(branches.map(({ items }) => items)),
    hasMoreRules: branches.some(({ hasMoreRules }) => hasMoreRules),
  };
}

const limited = (branches: Branch[]) =>
  branches.length > MAX_BRANCHES ? [...Map.groupBy(branches, ({ type }) => type).values()].map(merge) : branches;

export type BranchReader = (schema: unknown) => Branch[];

/** Returns a function that gives the branches of any part of `root`. A schema that accepts nothing has none. */
export function createBranchReader(root: JsonObject): BranchReader {
  const known = new WeakMap<JsonObject, Branch[]>();
  const referredTo = (reference: unknown) =>
    reference === "#" ? root : asObject(root.$defs)[String(reference).slice(DEFS_PREFIX.length)];

  return function branchesOf(schema: unknown): Branch[] {
    if (!isObject(schema)) return schema === false ? [] : [ANYTHING];
    const cached = known.get(schema);
    if (cached) return cached;
    // This stands in while the schema is being read, in case it refers to itself.
    known.set(schema, [ANYTHING]);
    const parts = [
      ...(schema.$ref ? [referredTo(schema.$ref)] : []).concat(asArray(schema.allOf)).map(branchesOf),
      ...[schema.anyOf, schema.oneOf].filter(Array.isArray).map((choices) => limited(choices.flatMap(branchesOf))),
    ];
    const branches = parts.reduce(
      (soFar, part) => limited(soFar.flatMap((a) => part.flatMap((b) => intersect(a, b)))),
      ownBranches(schema),
    );
    known.set(schema, branches);
    return branches;
  };
}
