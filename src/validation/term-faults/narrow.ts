// Walks a `narrow` schema alongside the operation's input schema, and finds each part that restricts nothing or can
// never be met.
import { ANNOTATIONS } from "../../catalog/compare-terms.ts";
import { flatten } from "../../kinds/json-schema.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../platform/json.ts";
import {
  ANY_VALUE,
  declaredTypes,
  type Field,
  fieldLabel,
  itemField,
  memberField,
  propertyNames,
  propertySchemas,
  unlistedNameWarning,
  whyInvalid,
  whyUnknown,
} from "./field.ts";
import { remainingTypes, typeSpecificKeywords, typesInWords, whyNeverMet } from "./keywords.ts";

export interface Findings {
  /** Terms that restrict nothing, or that no call can meet. */
  faults: string[];
  /** Terms that work, but that a caller can avoid by leaving a field out or giving it another type. */
  gaps: string[];
}

/** The state of the walk at one field. */
interface Position {
  field: Field;
  /** The types that the field can have here. Undefined means any type. */
  types: string[] | undefined;
  /** The fields of this object that every call has, because something requires or fixes them. */
  present: unknown[];
  fixed: unknown;
  /** Under `if`, `not` and `contains`, a schema is a condition and not a requirement, so a value need not meet it. */
  isCondition: boolean;
  found: Findings;
}

const requiredNames = (schemas: JsonObject[]) => schemas.flatMap(({ required }) => asArray(required));

function positionAt(field: Field, fixed: unknown, { isCondition, found }: Pick<Position, "isCondition" | "found">) {
  const types = declaredTypes(field.possible);
  const present = [...requiredNames(field.certain), ...Object.keys(asObject(fixed))];
  return { field, types: types.length > 0 ? types : undefined, present, fixed, isCondition, found };
}

export const restricts = (schema: JsonObject) =>
  Object.entries(schema).some(([keyword, value]) => {
    const isEmpty = JSON.stringify(value) === "{}" && keyword === "properties";
    return !ANNOTATIONS.includes(keyword) && keyword !== "allOf" && !isEmpty;
  });

/**
 * Reports keywords that do not apply to the field's type. Returns false if one never applies, so that its subschemas
 * are skipped.
 */
function checkTypes({ field, types, isCondition, fixed, found }: Position, parts: JsonObject[]): boolean {
  const name = fieldLabel(field);
  const typed = typeSpecificKeywords(parts);
  const others = types?.filter((type) => !typed.some((each) => each.type === type));
  for (const { type, keyword } of typed) {
    const applies = `has ${keyword} on ${name}, which applies only to ${typesInWords([type])}`;
    const advice = `Add "type": "${type}" beside it`;
    if (types && !types.includes(type)) {
      found.faults.push(`${applies}. It binds nothing, because ${name} is ${typesInWords(types)}`);
      return false;
    }
    if (isCondition || fixed !== undefined || others?.length === 0) continue;
    // In a relaxed body, the gate itself holds a limited field to the limit's type.
    if (field.possible.includes(ANY_VALUE)) continue;
    const evasion = `${applies}, and a caller can send ${others ? typesInWords(others) : "another type"} instead. ${advice}`;
    // If the operation accepts both a number and text, the caller can avoid the limit just by sending the other.
    const isScalar = (each: string) => each === "string" || each === "number";
    (isScalar(type) && others?.some(isScalar) ? found.faults : found.gaps).push(evasion);
  }
  return true;
}

const namedByDependencies = (part: JsonObject) =>
  [part.dependentRequired, part.dependentSchemas, part.dependencies]
    .flatMap((dependencies) => Object.entries(asObject(dependencies)))
    .flatMap(([key, needs]) => [key, ...asArray(needs)]);

/** Reports a required or fixed field that `additionalProperties: false` forbids. */
function checkClosed({ field, present, found }: Position, part: JsonObject): void {
  if (part.additionalProperties !== false || part.patternProperties) return;
  const forbidden = present.find((key) => !Object.hasOwn(asObject(part.properties), String(key)));
  if (forbidden !== undefined)
    found.faults.push(
      `would refuse every call: it needs ${memberField(field, String(forbidden)).path}, which additionalProperties forbids`,
    );
}

function checkMember(position: Position, key: string, schemas: unknown[]): void {
  const { field, present, isCondition, found } = position;
  const member = memberField(field, key);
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
  check(positionAt(member, asObject(position.fixed)[key], position), schemas);
}

function checkMembers(position: Position, parts: JsonObject[]): void {
  const { field, isCondition, found } = position;
  const described = new Set(parts.flatMap(({ properties }) => Object.keys(asObject(properties))));
  const listed = [...requiredNames(parts), ...parts.flatMap(namedByDependencies)].map(String);
  // An empty schema is useful if it names a field for `required` or `additionalProperties`.
  const namesMatter = parts.some((part) => "additionalProperties" in part || "unevaluatedProperties" in part);
  for (const key of new Set([...described, ...listed])) {
    const unknown = whyUnknown(field, key);
    const schemas = propertySchemas(parts, key);
    if (!unknown) found.gaps.push(...unlistedNameWarning(field, key));
    if (unknown) found.faults.push(unknown);
    else if (!namesMatter && !listed.includes(key) && restrictsNothing(schemas))
      found.faults.push(emptySchemaFault(memberField(field, key)));
    else checkMember(position, key, schemas);
  }
  for (const part of parts) {
    if (!isCondition) checkClosed(position, part);
    checkUnnamedMembers(position, part);
  }
}

/** `patternProperties` and `additionalProperties` apply to fields that the schema does not name. */
function checkUnnamedMembers(position: Position, part: JsonObject): void {
  const { field, found } = position;
  const names = propertyNames(field);
  const checkEach = (keys: string[], schema: unknown) => {
    for (const key of keys) checkMember({ ...position, isCondition: true }, key, [schema]);
  };
  for (const [pattern, schema] of Object.entries(asObject(part.patternProperties))) {
    const matching = names.filter((name) => !whyInvalid({ pattern }, {}, name));
    if (matching.length === 0 && whyUnknown(field, pattern))
      found.faults.push(`has no argument in ${fieldLabel(field)} whose name matches ${pattern}`);
    checkEach(matching, schema);
  }
  if (!part.patternProperties && isObject(part.additionalProperties))
    checkEach(
      names.filter((name) => propertySchemas([part], name).length === 0),
      part.additionalProperties,
    );
}

function checkItems(position: Position, parts: JsonObject[]): void {
  const item = (index?: number) => positionAt(itemField(position.field, index), undefined, position);
  const every = parts.flatMap(({ items, unevaluatedItems }) => [items, unevaluatedItems]).filter(isObject);
  if (every.length > 0) check(item(), every);
  for (const { prefixItems, contains } of parts) {
    for (const [index, schema] of asArray(prefixItems).entries())
      if (!restrictsNothing([schema])) check(item(index), [schema]);
    if (isObject(contains)) check({ ...item(), isCondition: true }, [contains]);
  }
}

function checkBranches(position: Position, part: JsonObject): void {
  const dependent = [part.dependentSchemas, part.dependencies].flatMap((each) => Object.values(asObject(each)));
  for (const branch of [...asArray(part.anyOf), ...asArray(part.oneOf)]) check(position, [branch]);
  for (const branch of [part.then, part.else, ...dependent].filter(isObject)) check(position, [branch]);
  if (part.not !== undefined && restrictsNothing([part.not]) && !position.isCondition)
    position.found.faults.push(
      `has a limit on ${fieldLabel(position.field)} that can never hold: "not" excludes every value`,
    );
  else
    for (const condition of [part.if, part.not].filter(isObject))
      check({ ...position, isCondition: true }, [condition]);
}

const restrictsNothing = (schemas: unknown[]) =>
  !schemas.includes(false) && !flatten(schemas, {}, ["allOf"]).some(restricts);

const emptySchemaFault = (field: Field) =>
  `has a schema for ${fieldLabel(field)} that restricts nothing. Give it a limit, or remove it`;

/** Checks the schemas that all apply to one field, and then their subschemas. */
function check(outer: Position, schemas: unknown[]): void {
  const { field, found } = outer;
  const parts = flatten(schemas, {}, ["allOf"]);
  const fault = restrictsNothing(schemas) ? emptySchemaFault(field) : whyNeverMet(field, outer.types, parts);
  if (fault) {
    found.faults.push(fault);
    return;
  }
  const present = [...outer.present, ...requiredNames(parts)];
  const position = { ...outer, types: remainingTypes(outer.types, parts), present };
  if (!checkTypes(position, parts)) return;
  checkMembers(position, parts);
  checkItems(position, parts);
  for (const part of parts) checkBranches(position, part);
}

/** Finds the faults and gaps in `narrow`, whose references must be inlined already. */
export function checkNarrow(input: Field, narrow: unknown, fixed: JsonObject | undefined): Findings {
  const found: Findings = { faults: [], gaps: [] };
  check({ ...positionAt(input, fixed, { isCondition: false, found }), types: ["object"] }, [narrow]);
  return found;
}
