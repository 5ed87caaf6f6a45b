// Checks that a grant's fixed arguments exist, and that they can pass both the operation's schema and the grant's own
// `narrow`.

import { flatten } from "../../kinds/json-schema.ts";
import { appendKey } from "../../platform/field-paths.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../platform/json.ts";
import { compileNarrowing } from "../narrowing.ts";
import {
  declaredTypes,
  type Field,
  issuesInWords,
  itemField,
  memberField,
  propertySchemas,
  unlistedNameWarning,
  whyInvalid,
  whyUnknown,
} from "./field.ts";

/** Returns what is wrong with a value according to one schema, or undefined if it is valid. */
type Check = (schema: JsonObject, value: unknown) => string | undefined;

export const whyNarrowRefuses: Check = (schema, value) =>
  issuesInWords(compileNarrowing({ properties: { value: schema } })({ value }));

function unknownNames(field: Field, value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => unknownNames(itemField(field, index), item));
  return Object.entries(asObject(value)).flatMap(
    ([key, inner]) => whyUnknown(field, key) ?? unknownNames(memberField(field, key), inner),
  );
}

export const findUnlistedNames = (field: Field, fixed: unknown): string[] =>
  Object.entries(asObject(fixed)).flatMap(([key, inner]) => [
    ...unlistedNameWarning(field, key),
    ...findUnlistedNames(memberField(field, key), inner),
  ]);

const emptyObjects = (field: Field, value: unknown): string[] =>
  Object.entries(asObject(value)).flatMap(([key, inner]) => {
    const member = memberField(field, key);
    return isObject(inner) && Object.keys(inner).length === 0
      ? `has ${member.path} fixed at {}, which binds nothing, because the caller's fields are added to a fixed object`
      : emptyObjects(member, inner);
  });

/**
 * Returns the reason why no input with this fixed value can meet the schema, if there is one. A caller may add fields
 * to a fixed object, so only its fixed fields are checked. Any other value is checked as a whole.
 */
function whyImpossible(
  schema: unknown,
  fixed: unknown,
  path: string,
  defs: JsonObject,
  check: Check,
): string | undefined {
  if (schema === false) return `${path} must be left out`;
  if (!isObject(schema)) return undefined;
  if (!isObject(fixed)) {
    const reason = check(schema, fixed);
    return reason && `${path} is fixed at ${JSON.stringify(fixed)}, but ${reason}`;
  }
  for (const part of flatten([schema], defs, ["allOf"])) {
    const reason = whyObjectImpossible(part, fixed, path, defs, check);
    if (reason) return reason;
  }
  return undefined;
}

function whyObjectImpossible(schema: JsonObject, fixed: JsonObject, path: string, defs: JsonObject, check: Check) {
  const types = declaredTypes([schema]);
  if (types.length > 0 && !types.includes("object"))
    return `${path} is fixed at an object, but must be ${types.join(" or ")}`;
  const { required: forbidden, ...otherwise } = asObject(schema.not);
  const isForbidden = Array.isArray(forbidden) && forbidden.every((key) => Object.hasOwn(fixed, key));
  if (isForbidden && Object.keys(otherwise).length === 0) return `${forbidden.join(" with ")} must be left out`;
  const memberReasons = Object.entries(fixed).map(([key, value]) => {
    const [inner = schema.patternProperties ? true : schema.additionalProperties] = propertySchemas([schema], key);
    return whyImpossible(inner, value, appendKey(path, key), defs, check);
  });
  const alternativeReasons = [schema.anyOf, schema.oneOf].map((alternatives) => {
    const reasons = asArray(alternatives).map((alternative) => whyImpossible(alternative, fixed, path, defs, check));
    return reasons.every(Boolean) ? reasons[0] : undefined;
  });
  return [...memberReasons, ...alternativeReasons].find(Boolean);
}

/** Finds the faults in a grant's fixed arguments. The references in `narrow` must be inlined already. */
export function findFixedFaults(input: Field, fixed: JsonObject, narrow: unknown): string[] {
  const misnamed = [...unknownNames(input, fixed), ...emptyObjects(input, fixed)];
  if (misnamed.length > 0) return misnamed;
  const { defs, certain } = input;
  const invalid = whyImpossible(certain[0], fixed, "", defs, (schema, value) => whyInvalid(schema, defs, value));
  if (invalid) return [`would refuse every call: ${invalid}`];
  const refused = whyImpossible(narrow, fixed, "", {}, whyNarrowRefuses);
  return refused ? [`would refuse every call, because its fixed arguments break its own narrow: ${refused}`] : [];
}
