// A grant's terms bind even where the operation's body check is relaxed.
//
// JSON Schema ignores `properties` on a list, `pattern` on a number, and every limit on a field that is left out. An
// Admin who writes `narrow` relies on the description to rule those out. So in a body that does not meet the
// description, each field that `narrow` limits is still held to as much of the description as the limit rests on.
import type { Terms } from "../catalog/grants.ts";
import { asArray, asObject, isObject, type JsonObject } from "../platform/json.ts";
import { collectSchemas, writtenAndInlined } from "./narrow-parts.ts";
import { findLookalike } from "./other-case.ts";
import { withPatternTimeout } from "./patterns.ts";
import {
  allowedValues,
  declaredTypes,
  type Field,
  itemField,
  memberField,
  propertySchemas,
  rootField,
  typeOfValue,
  whyInvalid,
} from "./term-faults/field.ts";
import { typeSpecificKeywords, typesInWords } from "./term-faults/keywords.ts";
import { restricts } from "./term-faults/narrow.ts";

/** One field of the input, with the parts of `narrow` that apply to it. */
interface Limited {
  field: Field;
  parts: JsonObject[];
  /** The field may be tested by a condition, which a value can avoid just by not matching it. */
  isTested: boolean;
  defs: JsonObject;
}

const hasCondition = (part: JsonObject) => ["if", "not", "oneOf", "maxContains"].some((keyword) => keyword in part);

const inner = ({ isTested, defs }: Limited, field: Field, schemas: unknown[]): Limited => {
  const parts = collectSchemas(schemas, defs);
  return { field, parts, isTested: isTested || parts.some(hasCondition), defs };
};

function isAsDescribed({ certain, possible, defs }: Field, value: unknown): boolean {
  const meets = (schema: JsonObject) => !whyInvalid(schema, defs, value);
  const choices = possible.filter((schema) => schema.type ?? allowedValues(schema));
  return certain.every(meets) && (choices.length === 0 || choices.some(meets));
}

function whyValueEvades({ field, parts, isTested }: Limited, value: unknown): string | undefined {
  const [type, needed] = [typeOfValue(value), new Set(typeSpecificKeywords(parts).map((each) => each.type))];
  if (needed.values().some((each) => each !== type) && !declaredTypes(field.possible).includes(type))
    return `${field.path} has a limit, so it must be ${typesInWords([...needed])}`;
  const isLookedInto = needed.has(type) && (type === "object" || type === "array");
  if (!isTested || isLookedInto || isAsDescribed(field, value)) return undefined;
  return `${field.path} has a limit, so it must be as the description says`;
}

function memberSchemas(parts: JsonObject[], key: string): unknown[] {
  return parts.flatMap((part) => {
    const matching = Object.entries(asObject(part.patternProperties))
      .filter(([pattern]) => withPatternTimeout(() => new RegExp(pattern, "u").test(key)))
      .map(([, schema]) => schema);
    const own = [...propertySchemas([part], key), ...matching];
    return own.length > 0 ? own : [part.additionalProperties, part.unevaluatedProperties];
  });
}

function* evasionsInObject(limited: Limited, value: JsonObject): Generator<string> {
  const { field, parts } = limited;
  const required = field.possible.flatMap((schema) => asArray(schema.required)).map(String);
  for (const key of required.filter((each) => !Object.hasOwn(value, each))) {
    const member = inner(limited, memberField(field, key), propertySchemas(parts, key));
    if (member.parts.some(restricts)) yield `${member.field.path} has a limit, so it is required`;
  }
  for (const [key, member] of Object.entries(value))
    yield* evasions(inner(limited, memberField(field, key), memberSchemas(parts, key)), member);
}

function* evasions(limited: Limited, value: unknown): Generator<string> {
  const { field, parts } = limited;
  if (!parts.some(restricts)) return;
  const evasion = whyValueEvades(limited, value);
  if (evasion) yield evasion;
  if (isObject(value)) yield* evasionsInObject(limited, value);
  for (const [index, item] of asArray(value).entries()) {
    const schemas = parts.flatMap(({ prefixItems, items, unevaluatedItems, contains }) => [
      asArray(prefixItems)[index] ?? items ?? unevaluatedItems,
      contains,
    ]);
    yield* evasions(inner(limited, itemField(field, index), schemas), item);
  }
}

/** Says how an input that does not meet the `described` schema could get round the terms, if it could. */
export function findEvasion(terms: Terms, described: JsonObject, input: JsonObject): string | undefined {
  const lookalike = findLookalike(terms, input);
  if (lookalike || !terms.narrow) return lookalike;
  const root = { field: rootField(described), parts: [], isTested: false, defs: asObject(terms.narrow.$defs) };
  const [first] = evasions(inner(root, root.field, writtenAndInlined(terms.narrow)), input);
  return first;
}
