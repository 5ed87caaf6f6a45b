// Whether a grant's fixed arguments exist, and can ever pass the operation's schema and the grant's own `narrow`.
import { flatten } from "../../kinds/json-schema.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../platform/json.ts";
import { narrowingOf } from "../narrowing.ts";
import {
  type Field,
  issuesInWords,
  itemOf,
  memberOf,
  propertyIn,
  typesIn,
  whyInvalid,
  whyUnchecked,
  whyUnknown,
} from "./field.ts";

/** Says what is wrong with a whole value by one schema. */
type Check = (schema: JsonObject, value: unknown) => string | undefined;

export const whyNarrowRefuses: Check = (schema, value) =>
  issuesInWords(narrowingOf({ properties: { value: schema } })({ value }));

function unknownNames(field: Field, value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => unknownNames(itemOf(field, index), item));
  return Object.entries(asObject(value)).flatMap(
    ([key, inner]) => whyUnknown(field, key) ?? unknownNames(memberOf(field, key), inner),
  );
}

export const uncheckedNames = (field: Field, fixed: unknown): string[] =>
  Object.entries(asObject(fixed)).flatMap(([key, inner]) => [
    ...whyUnchecked(field, key),
    ...uncheckedNames(memberOf(field, key), inner),
  ]);

const emptyObjects = (field: Field, value: unknown): string[] =>
  Object.entries(asObject(value)).flatMap(([key, inner]) => {
    const member = memberOf(field, key);
    return isObject(inner) && Object.keys(inner).length === 0
      ? `has ${member.path} fixed at {}, which binds nothing, because the caller's fields are added to a fixed object`
      : emptyObjects(member, inner);
  });

/**
 * Why no input with this fixed value can meet the schema. The caller may add fields to a fixed object, so only the
 * fields that it has are judged. Any other value is judged whole.
 */
function whyNever(schema: unknown, fixed: unknown, path: string, defs: JsonObject, check: Check): string | undefined {
  if (schema === false) return `${path} must be left out`;
  if (!isObject(schema)) return undefined;
  if (!isObject(fixed)) {
    const why = check(schema, fixed);
    return why && `${path} is fixed at ${JSON.stringify(fixed)}, but ${why}`;
  }
  for (const part of flatten([schema], defs, ["allOf"])) {
    const why = whyNeverAsObject(part, fixed, path, defs, check);
    if (why) return why;
  }
  return undefined;
}

function whyNeverAsObject(schema: JsonObject, fixed: JsonObject, path: string, defs: JsonObject, check: Check) {
  const types = typesIn([schema]);
  if (types.length > 0 && !types.includes("object"))
    return `${path} is fixed at an object, but must be ${types.join(" or ")}`;
  const { required: forbidden, ...otherwise } = asObject(schema.not);
  const isForbidden = Array.isArray(forbidden) && forbidden.every((key) => Object.hasOwn(fixed, key));
  if (isForbidden && Object.keys(otherwise).length === 0) return `${forbidden.join(" with ")} must be left out`;
  const ofMembers = Object.entries(fixed).map(([key, value]) => {
    const [inner = schema.patternProperties ? true : schema.additionalProperties] = propertyIn([schema], key);
    return whyNever(inner, value, path ? `${path}.${key}` : key, defs, check);
  });
  const ofAlternatives = [schema.anyOf, schema.oneOf].map((alternatives) => {
    const reasons = asArray(alternatives).map((alternative) => whyNever(alternative, fixed, path, defs, check));
    return reasons.every(Boolean) ? reasons[0] : undefined;
  });
  return [...ofMembers, ...ofAlternatives].find(Boolean);
}

/** `narrow` has no references. */
export function faultsOfFixed(input: Field, fixed: JsonObject, narrow: unknown): string[] {
  const misnamed = [...unknownNames(input, fixed), ...emptyObjects(input, fixed)];
  if (misnamed.length > 0) return misnamed;
  const { defs, certain } = input;
  const invalid = whyNever(certain[0], fixed, "", defs, (schema, value) => whyInvalid(schema, defs, value));
  if (invalid) return [`would refuse every call: ${invalid}`];
  const refused = whyNever(narrow, fixed, "", {}, whyNarrowRefuses);
  return refused ? [`would refuse every call, because its fixed arguments break its own narrow: ${refused}`] : [];
}
