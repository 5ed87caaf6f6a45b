// Servers written in Go or .NET match a field's name in any case. To them {"amount": 1, "Amount": 9000} is 9000, which
// terms on `amount` would never see. So a name that differs from a limited one only in case is refused.
import type { Terms } from "../catalog/grants.ts";
import { flatten } from "../connectors/json-schema.ts";
import { asArray, asObject, isObject, type JsonObject } from "../platform/json.ts";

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
    ];
    for (const each of flatten(inner, defs)) found.add(each);
  }
  return [...found];
}

/** Says which field of the input has the name of a fixed or narrowed one in another case, if any has. */
export function whyOtherCase({ fixed, narrow }: Terms, input: JsonObject): string | undefined {
  const defs = asObject(narrow?.$defs);

  function inValue(value: unknown, schemas: JsonObject[], fixedHere: unknown, path: string): string | undefined {
    if (Array.isArray(value)) {
      const ofItems = schemas.flatMap(({ items, prefixItems, contains }) => [items, contains, ...asArray(prefixItems)]);
      const itemSchemas = schemasIn(ofItems, defs);
      return value
        .values()
        .map((item) => inValue(item, itemSchemas, undefined, path))
        .find(Boolean);
    }
    if (!isObject(value)) return undefined;
    const named = [asObject(fixedHere), ...schemas.map(({ properties }) => asObject(properties))];
    const names = [...named.flatMap(Object.keys), ...schemas.flatMap(({ required }) => asArray(required).map(String))];
    const byFolded = new Map(names.map((name) => [folded(name), name]));
    for (const [key, member] of Object.entries(value)) {
      const limited = byFolded.get(folded(key));
      if (limited === undefined) continue;
      if (!names.includes(key)) return `${path}${key} could be taken for ${path}${limited}, so spell it that way`;
      const ofMember = schemasIn(
        schemas.map(({ properties }) => asObject(properties)[key]),
        defs,
      );
      const why = inValue(member, ofMember, asObject(fixedHere)[key], `${path}${key}.`);
      if (why) return why;
    }
    return undefined;
  }
  return fixed || narrow ? inValue(input, schemasIn([narrow], defs), fixed, "") : undefined;
}
