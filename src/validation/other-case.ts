// Servers written in Go or .NET match a field's name in any case. To them {"amount": 1, "Amount": 9000} is 9000, which
// terms on `amount` would never see. So a name that differs from a limited one only in case is refused.
import type { Terms } from "../catalog/grants.ts";
import { inlineReferences } from "../catalog/inline-references.ts";
import { flatten } from "../kinds/json-schema.ts";
import { asArray, asObject, isObject, type JsonObject } from "../platform/json.ts";
import { inTime } from "./patterns.ts";

/** Going through upper case also folds the long s and the Kelvin sign, as Go does. */
const folded = (name: string) => name.toUpperCase().toLowerCase();

/** Every schema that says something about one value, conditions included. */
function schemasIn(given: unknown[], defs: JsonObject): JsonObject[] {
  const found = new Set(flatten(given, defs));
  for (const schema of found) {
    const inner = [
      schema.if,
      schema.then,
      schema.else,
      schema.not,
      ...Object.values(asObject(schema.dependentSchemas)),
      ...Object.values(asObject(schema.dependencies)),
    ];
    for (const each of flatten(inner, defs)) found.add(each);
  }
  return [...found];
}

/** The names of fields that these schemas mention. `ofNames` are the schemas that they put on the names themselves. */
function namesIn(schemas: JsonObject[], ofNames: JsonObject[]): string[] {
  const asKeys = schemas.flatMap((each) => [
    each.properties,
    each.dependentRequired,
    each.dependentSchemas,
    each.dependencies,
  ]);
  return [
    ...asKeys.flatMap((keyed) => Object.keys(asObject(keyed))),
    ...schemas.flatMap(({ required }) => asArray(required)),
    ...ofNames.flatMap((each) => [each.const, ...asArray(each.enum)]),
  ].filter((name) => typeof name === "string");
}

function matchesInOtherCase(pattern: string, keys: string[]): boolean {
  const [exact, anyCase] = [new RegExp(pattern, "u"), new RegExp(pattern, "iu")];
  return keys.some((key) => anyCase.test(key) && !exact.test(key));
}

const inlined = new WeakMap<JsonObject, unknown>();

/** The inlined form follows every kind of reference. The written one lets a schema in `$defs` refer to itself at any depth. */
function formsOf(narrow: JsonObject): unknown[] {
  if (!inlined.has(narrow)) inlined.set(narrow, inlineReferences(narrow).schema);
  return [narrow, inlined.get(narrow)];
}

/** Says which field of the input has the name of a fixed or narrowed one in another case, if any has. */
export function whyOtherCase({ fixed, narrow }: Terms, input: JsonObject): string | undefined {
  if (!fixed && !narrow) return undefined;
  const defs = asObject(narrow?.$defs);
  // These are matched after the walk, so that one time limit covers them all.
  const toMatch: { pattern: string; keys: string[]; path: string }[] = [];

  function inValue(value: unknown, schemas: JsonObject[], fixedHere: unknown, path: string): string | undefined {
    if (Array.isArray(value)) {
      const ofItems = schemas.flatMap((each) => [
        each.items,
        each.contains,
        each.unevaluatedItems,
        ...asArray(each.prefixItems),
      ]);
      const itemSchemas = schemasIn(ofItems, defs);
      return value
        .values()
        .map((item) => inValue(item, itemSchemas, undefined, path))
        .find(Boolean);
    }
    if (!isObject(value)) return undefined;
    const ofNames = schemasIn(
      schemas.map(({ propertyNames }) => propertyNames),
      defs,
    );
    const names = new Set([...Object.keys(asObject(fixedHere)), ...namesIn(schemas, ofNames)]);
    const byFolded = new Map(names.values().map((name) => [folded(name), name]));
    const byPattern = schemas.flatMap(({ patternProperties }) => Object.entries(asObject(patternProperties)));
    const patterns = [
      ...byPattern.map(([pattern]) => pattern),
      ...ofNames.flatMap(({ pattern }) => (typeof pattern === "string" ? pattern : [])),
    ];
    const unnamed = Object.keys(value).filter((key) => !names.has(key));
    for (const pattern of patterns) toMatch.push({ pattern, keys: unnamed, path });
    const ofAny = [
      ...schemas.flatMap((each) => [each.additionalProperties, each.unevaluatedProperties]),
      ...byPattern.map(([, schema]) => schema),
    ];
    for (const [key, member] of Object.entries(value)) {
      const limited = names.has(key) ? key : byFolded.get(folded(key));
      if (limited !== undefined && limited !== key)
        return `${path}${key} could be taken for ${path}${limited}, so spell it that way`;
      const ofMember = schemasIn([...schemas.map(({ properties }) => asObject(properties)[key]), ...ofAny], defs);
      if (limited === undefined && ofMember.length === 0) continue;
      const why = inValue(member, ofMember, asObject(fixedHere)[key], `${path}${key}.`);
      if (why) return why;
    }
    return undefined;
  }
  const byName = inValue(input, schemasIn(narrow ? formsOf(narrow) : [], defs), fixed, "");
  if (byName || toMatch.length === 0) return byName;
  const matched = inTime(() => toMatch.find(({ pattern, keys }) => matchesInOtherCase(pattern, keys)));
  return (
    matched &&
    `a field of ${matched.path.slice(0, -1) || "the input"} could be taken for a limited one whose name differs only in case`
  );
}
