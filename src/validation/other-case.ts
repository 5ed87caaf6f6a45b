// Servers written in Go or .NET match field names case-insensitively. They read {"amount": 1, "Amount": 9000} as 9000,
// which would bypass a limit on `amount`. So a field whose name differs only in case from a restricted field's is
// refused.

import type { Terms } from "../catalog/grants.ts";
import { inlineReferences } from "../catalog/inline-references.ts";
import { flatten } from "../kinds/json-schema.ts";
import { appendKey } from "../platform/field-paths.ts";
import { asArray, asObject, isObject, type JsonObject } from "../platform/json.ts";
import { withPatternTimeout } from "./patterns.ts";

/** Converting to upper case first also folds the long s and the Kelvin sign, as Go does. */
const foldCase = (name: string) => name.toUpperCase().toLowerCase();

/** Collects every schema that applies to one value, including conditional ones. */
function collectSchemas(roots: unknown[], defs: JsonObject): JsonObject[] {
  const found = new Set(flatten(roots, defs));
  for (const schema of found) {
    const dependent = [schema.dependentSchemas, schema.dependencies].flatMap((each) => Object.values(asObject(each)));
    const inner = [schema.if, schema.then, schema.else, schema.not, ...dependent];
    for (const each of flatten(inner, defs)) found.add(each);
  }
  return [...found];
}

/** The field names that these schemas mention. `nameSchemas` are their `propertyNames` schemas. */
function mentionedNames(schemas: JsonObject[], nameSchemas: JsonObject[]): string[] {
  const asKeys = schemas.flatMap((each) => [
    each.properties,
    each.dependentRequired,
    each.dependentSchemas,
    each.dependencies,
  ]);
  return [
    ...asKeys.flatMap((keyed) => Object.keys(asObject(keyed))),
    ...schemas.flatMap(({ required }) => asArray(required)),
    ...nameSchemas.flatMap((each) => [each.const, ...asArray(each.enum)]),
  ].filter((name) => typeof name === "string");
}

function matchesInOtherCase(pattern: string, keys: string[]): boolean {
  const [exact, anyCase] = [new RegExp(pattern, "u"), new RegExp(pattern, "iu")];
  return keys.some((key) => anyCase.test(key) && !exact.test(key));
}

const inlined = new WeakMap<JsonObject, unknown>();

/**
 * Returns `narrow` both as written and with its references inlined. Inlining follows every kind of reference, and the
 * written form covers a schema in `$defs` that refers to itself, at any depth.
 */
function writtenAndInlined(narrow: JsonObject): unknown[] {
  if (!inlined.has(narrow)) inlined.set(narrow, inlineReferences(narrow).schema);
  return [narrow, inlined.get(narrow)];
}

/** Returns a message if an input field's name differs only in case from a fixed or narrowed field's name. */
export function findCaseMismatch({ fixed, narrow }: Terms, input: JsonObject): string | undefined {
  if (!fixed && !narrow) return undefined;
  const defs = asObject(narrow?.$defs);
  // Patterns are matched after the walk, so that one timeout covers them all.
  const toMatch: { pattern: string; keys: string[]; path: string }[] = [];

  function checkValue(value: unknown, schemas: JsonObject[], fixedHere: unknown, path: string): string | undefined {
    if (Array.isArray(value)) {
      const itemRoots = schemas.flatMap((each) => [
        each.items,
        each.contains,
        each.unevaluatedItems,
        ...asArray(each.prefixItems),
      ]);
      const itemSchemas = collectSchemas(itemRoots, defs);
      return value
        .values()
        .map((item) => checkValue(item, itemSchemas, undefined, path))
        .find(Boolean);
    }
    if (!isObject(value)) return undefined;
    const nameSchemas = collectSchemas(
      schemas.map(({ propertyNames }) => propertyNames),
      defs,
    );
    const names = new Set([...Object.keys(asObject(fixedHere)), ...mentionedNames(schemas, nameSchemas)]);
    const byFolded = new Map(names.values().map((name) => [foldCase(name), name]));
    const byPattern = schemas.flatMap(({ patternProperties }) => Object.entries(asObject(patternProperties)));
    const patterns = [
      ...byPattern.map(([pattern]) => pattern),
      ...nameSchemas.flatMap(({ pattern }) => (typeof pattern === "string" ? pattern : [])),
    ];
    const unnamed = Object.keys(value).filter((key) => !names.has(key));
    for (const pattern of patterns) toMatch.push({ pattern, keys: unnamed, path });
    const wildcardSchemas = [
      ...schemas.flatMap((each) => [each.additionalProperties, each.unevaluatedProperties]),
      ...byPattern.map(([, schema]) => schema),
    ];
    for (const [key, member] of Object.entries(value)) {
      const limited = names.has(key) ? key : byFolded.get(foldCase(key));
      if (limited !== undefined && limited !== key)
        return `${appendKey(path, key)} could be taken for ${appendKey(path, limited)}, so spell it that way`;
      const namedSchemas = schemas.map(({ properties }) => asObject(properties)[key]);
      const memberSchemas = collectSchemas([...namedSchemas, ...wildcardSchemas], defs);
      if (limited === undefined && memberSchemas.length === 0) continue;
      const message = checkValue(member, memberSchemas, asObject(fixedHere)[key], appendKey(path, key));
      if (message) return message;
    }
    return undefined;
  }
  const byName = checkValue(input, collectSchemas(narrow ? writtenAndInlined(narrow) : [], defs), fixed, "");
  if (byName || toMatch.length === 0) return byName;
  const matched = withPatternTimeout(() => toMatch.find(({ pattern, keys }) => matchesInOtherCase(pattern, keys)));
  return (
    matched &&
    `a field of ${matched.path || "the input"} could be taken for a limited one whose name differs only in case`
  );
}
