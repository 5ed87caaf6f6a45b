// Walks a `narrow` schema beside the operation's input schema, and finds each part that binds nothing or can never hold.
import { ANNOTATIONS } from "../../catalog/compare-terms.ts";
import { flatten } from "../../kinds/json-schema.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../platform/json.ts";
import {
  type Field,
  itemOf,
  memberOf,
  nameOf,
  namesIn,
  propertyIn,
  typesIn,
  whyInvalid,
  whyUnchecked,
  whyUnknown,
} from "./field.ts";
import { typedKeywordsIn, typesInWords, typesLeft, whyNeverMet } from "./keywords.ts";

export interface Findings {
  /** Terms that bind nothing or can never hold. */
  faults: string[];
  /** Terms that bind, but that a caller can avoid by leaving a field out or giving it another type. */
  gaps: string[];
}

interface Place {
  field: Field;
  /** The types that the field can have here. Undefined means any type. */
  types: string[] | undefined;
  /** The fields of this object that every call has, because something requires or fixes them. */
  present: unknown[];
  fixed: unknown;
  /** Under `if`, `not` and `contains` a schema describes a case, so a value may avoid it. */
  isCondition: boolean;
  found: Findings;
}

const requiredIn = (schemas: JsonObject[]) => schemas.flatMap(({ required }) => asArray(required));

function placeOf(field: Field, fixed: unknown, { isCondition, found }: Pick<Place, "isCondition" | "found">): Place {
  const types = typesIn(field.possible);
  const present = [...requiredIn(field.certain), ...Object.keys(asObject(fixed))];
  return { field, types: types.length > 0 ? types : undefined, present, fixed, isCondition, found };
}

const restricts = (schema: JsonObject) =>
  Object.entries(schema).some(([keyword, value]) => {
    const isEmpty = JSON.stringify(value) === "{}" && keyword === "properties";
    return !ANNOTATIONS.includes(keyword) && keyword !== "allOf" && !isEmpty;
  });

/** Returns false if a keyword does not fit, since the fields below it then mean nothing. */
function checkTypes({ field, types, isCondition, fixed, found }: Place, parts: JsonObject[]): boolean {
  const name = nameOf(field);
  const typed = typedKeywordsIn(parts);
  const others = types?.filter((type) => !typed.some((each) => each.type === type));
  for (const { type, keyword } of typed) {
    const applies = `has ${keyword} on ${name}, which applies only to ${typesInWords([type])}`;
    const advice = `Add "type": "${type}" beside it`;
    if (types && !types.includes(type)) {
      found.faults.push(`${applies}. It binds nothing, because ${name} is ${typesInWords(types)}`);
      return false;
    }
    if (isCondition || fixed !== undefined || others?.length === 0) continue;
    const evasion = `${applies}, and a caller can send ${others ? typesInWords(others) : "another type"} instead. ${advice}`;
    // Where the operation takes a value as a number or as text, the limit holds only if the caller chooses so.
    const isScalar = (each: string) => each === "string" || each === "number";
    (isScalar(type) && others?.some(isScalar) ? found.faults : found.gaps).push(evasion);
  }
  return true;
}

const namedByDependencies = (part: JsonObject) =>
  [part.dependentRequired, part.dependentSchemas, part.dependencies]
    .flatMap((dependencies) => Object.entries(asObject(dependencies)))
    .flatMap(([key, needs]) => [key, ...asArray(needs)]);

function checkClosed({ field, present, found }: Place, part: JsonObject): void {
  if (part.additionalProperties !== false || part.patternProperties) return;
  const shut = present.find((key) => !Object.hasOwn(asObject(part.properties), String(key)));
  if (shut !== undefined)
    found.faults.push(
      `would refuse every call: it needs ${memberOf(field, String(shut)).path}, which additionalProperties forbids`,
    );
}

function checkMember(place: Place, key: string, schemas: unknown[]): void {
  const { field, present, isCondition, found } = place;
  const member = memberOf(field, key);
  const isPresent = present.includes(key);
  if (schemas.includes(false)) {
    if (isPresent && !isCondition)
      found.faults.push(`would refuse every call: it both needs and forbids ${member.path}`);
    return;
  }
  const isLimited = flatten(schemas, {}, ["allOf"]).some(restricts);
  if (!isLimited) return;
  if (!isPresent && !isCondition)
    found.gaps.push(
      `has a limit on ${member.path}, which a caller can avoid by leaving it out. List ${key} under required`,
    );
  check(placeOf(member, asObject(place.fixed)[key], place), schemas);
}

function checkMembers(place: Place, parts: JsonObject[]): void {
  const { field, isCondition, found } = place;
  const described = new Set(parts.flatMap(({ properties }) => Object.keys(asObject(properties))));
  const listed = [...requiredIn(parts), ...parts.flatMap(namedByDependencies)].map(String);
  // An empty schema has a use where it names a field for `required` or `additionalProperties`.
  const namesMatter = parts.some((part) => "additionalProperties" in part || "unevaluatedProperties" in part);
  for (const key of new Set([...described, ...listed])) {
    const unknown = whyUnknown(field, key);
    const schemas = propertyIn(parts, key);
    if (!unknown) found.gaps.push(...whyUnchecked(field, key));
    if (unknown) found.faults.push(unknown);
    else if (!namesMatter && !listed.includes(key) && saysNothing(schemas))
      found.faults.push(emptyAt(memberOf(field, key)));
    else checkMember(place, key, schemas);
  }
  for (const part of parts) {
    if (!isCondition) checkClosed(place, part);
    checkUnnamedMembers(place, part);
  }
}

/** `patternProperties` and `additionalProperties` apply to fields that the schema does not name. */
function checkUnnamedMembers(place: Place, part: JsonObject): void {
  const { field, found } = place;
  const names = namesIn(field);
  const checkEach = (keys: string[], schema: unknown) => {
    for (const key of keys) checkMember({ ...place, isCondition: true }, key, [schema]);
  };
  for (const [pattern, schema] of Object.entries(asObject(part.patternProperties))) {
    const matching = names.filter((name) => !whyInvalid({ pattern }, {}, name));
    if (matching.length === 0 && whyUnknown(field, pattern))
      found.faults.push(`has no argument in ${nameOf(field)} whose name matches ${pattern}`);
    checkEach(matching, schema);
  }
  if (!part.patternProperties && isObject(part.additionalProperties))
    checkEach(
      names.filter((name) => propertyIn([part], name).length === 0),
      part.additionalProperties,
    );
}

function checkItems(place: Place, parts: JsonObject[]): void {
  const item = (index?: number) => placeOf(itemOf(place.field, index), undefined, place);
  const every = parts.flatMap(({ items, unevaluatedItems }) => [items, unevaluatedItems]).filter(isObject);
  if (every.length > 0) check(item(), every);
  for (const { prefixItems, contains } of parts) {
    for (const [index, schema] of asArray(prefixItems).entries())
      if (!saysNothing([schema])) check(item(index), [schema]);
    if (isObject(contains)) check({ ...item(), isCondition: true }, [contains]);
  }
}

function checkBranches(place: Place, part: JsonObject): void {
  const dependent = [part.dependentSchemas, part.dependencies].flatMap((each) => Object.values(asObject(each)));
  for (const branch of [...asArray(part.anyOf), ...asArray(part.oneOf)]) check(place, [branch]);
  for (const branch of [part.then, part.else, ...dependent].filter(isObject)) check(place, [branch]);
  if (part.not !== undefined && saysNothing([part.not]) && !place.isCondition)
    place.found.faults.push(`has a limit on ${nameOf(place.field)} that can never hold: "not" excludes every value`);
  else
    for (const condition of [part.if, part.not].filter(isObject)) check({ ...place, isCondition: true }, [condition]);
}

const saysNothing = (schemas: unknown[]) =>
  !schemas.includes(false) && !flatten(schemas, {}, ["allOf"]).some(restricts);

const emptyAt = (field: Field) =>
  `has a schema for ${nameOf(field)} that restricts nothing. Give it a limit, or remove it`;

/** `schemas` all apply to the field. */
function check(outer: Place, schemas: unknown[]): void {
  const { field, found } = outer;
  const parts = flatten(schemas, {}, ["allOf"]);
  const fault = saysNothing(schemas) ? emptyAt(field) : whyNeverMet(field, outer.types, parts);
  if (fault) {
    found.faults.push(fault);
    return;
  }
  const place = { ...outer, types: typesLeft(outer.types, parts), present: [...outer.present, ...requiredIn(parts)] };
  if (!checkTypes(place, parts)) return;
  checkMembers(place, parts);
  checkItems(place, parts);
  for (const part of parts) checkBranches(place, part);
}

/** `narrow` has no references. */
export function findingsOnNarrow(input: Field, narrow: unknown, fixed: JsonObject | undefined): Findings {
  const found: Findings = { faults: [], gaps: [] };
  check({ ...placeOf(input, fixed, { isCondition: false, found }), types: ["object"] }, [narrow]);
  return found;
}
