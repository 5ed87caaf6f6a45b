// Servers written in Go or .NET match field names case-insensitively. They read {"amount": 1, "Amount": 9000} as 9000,
// which would bypass a limit on `amount`. So a field whose name differs only in case from a restricted field's is
// refused. So is `payment[amount]` beside a restricted `payment`, because a form sends both under one name.

import type { Terms } from "../catalog/grants.ts";
import { appendKey } from "../platform/field-paths.ts";
import { asArray, asObject, isObject, type JsonObject } from "../platform/json.ts";
import { collectSchemas, writtenAndInlined } from "./narrow-parts.ts";
import { withPatternTimeout } from "./patterns.ts";

/** Converting to upper case first also folds the long s and the Kelvin sign, as Go does. */
const foldCase = (name: string) => name.toUpperCase().toLowerCase();

/** Splits a key into the names that a system may read in it, outermost first. */
type Reading = (key: string) => string[];

const byCase: Reading = (key) => [foldCase(key)];
const byBrackets: Reading = (key) => foldCase(key).match(/[^[\]]+/g) ?? [];
/** Systems also nest by dots, trim names, end them at a NUL, and take `account_id` for `accountId`. */
const byLetters: Reading = (key) =>
  foldCase(key)
    .replace(/\0.*|[\s_-]/gs, "")
    .match(/[^.[\]]+/g) ?? [];

/** Returns a function that finds the name which a key could be taken for. */
function createMatcher(names: Set<string>, read: Reading) {
  const readings = names.values().map((name) => ({ name, parts: read(name) }));
  const byFirstPart = Map.groupBy(readings, ({ parts }) => parts[0]);
  return (key: string) => {
    if (names.has(key)) return key;
    const own = read(key);
    // A form sends the members of a key without a name as if they stood beside it.
    if (own.length === 0) return names.values().next().value;
    return byFirstPart.get(own[0])?.find(({ parts }) => parts.every((part, at) => part === (own[at] ?? part)))?.name;
  };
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

/** Returns a message if a system could take a field of the input for a fixed or narrowed field. */
export const findCaseMismatch = (terms: Terms, input: JsonObject) => findMismatch(terms, input, byBrackets);

/** Like `findCaseMismatch`, but wary of more spellings, for a body whose keys no description has checked. */
export const findLookalike = (terms: Terms, input: JsonObject) => findMismatch(terms, input, byLetters);

function findMismatch({ fixed, narrow }: Terms, input: JsonObject, read: Reading): string | undefined {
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
    // The keys of the input itself are the operation's parameters.
    const limitedName = createMatcher(names, path === "" ? byCase : read);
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
      const limited = limitedName(key);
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
