// Builds the type of a JSON Schema.
import { isFileSchema } from "../../../kinds/files/schema.ts";
import { flatten, typesOf } from "../../../kinds/json-schema.ts";
import { asArray, asObject, digestOf, isObject, type JsonObject } from "../../../platform/json.ts";
import { onlyRepeats } from "./comments.ts";
import { areFieldsOfFile, FILE, type Groups, groupFor, type Member, type Type } from "./type.ts";

/** A union with more alternatives than this is a group, so that it can be named or shortened. */
const SHORT_UNION = 6;
/** Bounds the work on one field, since lists and unions can contain themselves with no object in between. */
const MAX_NESTING = 8;
const MAX_STEPS = 5000;

const WORDS = new Set(["string", "number", "boolean", "null"]);

const alternativesOf = (parts: JsonObject[]) =>
  parts.flatMap((part) => [...asArray(part.anyOf), ...asArray(part.oneOf)]);

const propertiesOf = (parts: JsonObject[]) => parts.flatMap((part) => Object.entries(asObject(part.properties)));

/** The types that the schemas name, or else the one that their keywords imply. */
function impliedTypes(parts: JsonObject[]): string[] {
  const named = typesOf(parts);
  if (named.length > 0) return named;
  if (parts.some((part) => part.properties)) return ["object"];
  return parts.some((part) => part.items) ? ["array"] : [];
}

export function typeOfSchema(root: JsonObject, side: "input" | "output", groups: Groups): Type {
  const defs = asObject(root.$defs);
  const partsOf = (schema: unknown) => flatten([schema], defs, ["allOf"]);
  let defsDigest: string | undefined;

  /** A reference means the same in two operations only if their definitions are the same. */
  function keyOf(parts: unknown[]): string {
    const text = JSON.stringify(parts);
    if (!text.includes('"$ref"')) return text;
    defsDigest ??= digestOf(defs);
    return defsDigest + text;
  }

  /** An object's own fields, and as optional ones those that only some of its alternatives have. */
  function membersOf(parts: JsonObject[]): Member[] {
    const required = new Set(parts.flatMap((part) => asArray(part.required)));
    const own = Map.groupBy(propertiesOf(parts), ([key]) => key);
    const all = Map.groupBy(propertiesOf(flatten(parts, defs)), ([key]) => key);
    const siblings = new Set(all.keys());
    const named = [...all].flatMap(([key, entries]): Member[] => {
      const schemas = (own.get(key) ?? entries).map(([, schema]) => schema);
      if (schemas.every((schema) => schema === false)) return [];
      const type = typeOf(schemas.length === 1 ? schemas[0] : { [own.has(key) ? "allOf" : "anyOf"]: schemas });
      const description = schemas
        .map((schema) => asObject(schema).description)
        .find((text) => typeof text === "string");
      const isTelling = description && !onlyRepeats(description, key, siblings);
      return [{ key, type, optional: !required.has(key), description: isTelling ? description : undefined }];
    });
    const others = parts.flatMap((part) => [
      part.additionalProperties,
      ...Object.values(asObject(part.patternProperties)),
    ]);
    const values = others.filter(isObject).flatMap((schema) => typeOf(schema));
    return values.length > 0 ? [...named, { type: values }] : named;
  }

  function objectType(parts: JsonObject[]): Type {
    const isDescribed = flatten(parts, defs).some(
      (part) => propertiesOf([part]).length > 0 || isObject(part.additionalProperties) || part.patternProperties,
    );
    if (!isDescribed) return [{ word: side === "input" && parts.includes(root) ? "{}" : "object" }];
    if (side === "output" && areFieldsOfFile(propertiesOf(parts).map(([key]) => key))) return [{ word: FILE }];
    // The same object is the same type, whichever field refers to it and however that field describes it.
    const said = parts
      .map(({ $ref: _ref, $defs: _defs, description: _description, ...rest }) => rest)
      .filter((part) => Object.keys(part).length > 0);
    return [{ group: groupFor(groups, keyOf(said), { members: () => membersOf(parts) }) }];
  }

  function union(options: Type, sources: unknown[]): Type {
    if (options.length <= SHORT_UNION) return options;
    const members = () => options.map((option) => ({ type: [option] }));
    return [{ group: groupFor(groups, `union ${keyOf(sources)}`, { isUnion: true, members }) }];
  }

  function typeOf(schema: unknown, nesting = 0, work = { steps: 0 }): Type {
    if (nesting > MAX_NESTING || work.steps++ > MAX_STEPS) return [];
    const inner = (each: unknown) => typeOf(each, nesting + 1, work);
    const parts = partsOf(schema);
    if (parts.some(isFileSchema)) return [{ word: FILE }];
    const choices = parts.flatMap((part) => ("const" in part ? [part.const] : asArray(part.enum)));
    const literals = choices.map((choice) => ({ word: JSON.stringify(choice) }));
    if (choices.length > 0) return union(literals, choices);

    const types = impliedTypes(parts);
    const alternatives = propertiesOf(parts).length > 0 ? [] : alternativesOf(parts);
    const options = alternatives.map(inner);
    // Alternatives that name no type only narrow the schema's own, as `required` or `pattern` do.
    if (options.length > 0 && (types.length === 0 || options.every(({ length }) => length > 0))) {
      const flat = options.flatMap((option) => (option.length > 0 ? option : [{ word: "unknown" }]));
      return union(flat, alternatives);
    }
    return types.flatMap((type): Type => {
      if (type === "object") return objectType(parts);
      const format = side === "input" && type === "string" && parts.find((part) => part.format)?.format;
      if (format === "date" || format === "date-time") return [{ word: type, note: format }];
      if (type !== "array") return [{ word: type === "integer" ? "number" : WORDS.has(type) ? type : "unknown" }];
      const items = flatten(parts, defs).flatMap((part) => [...asArray(part.prefixItems), part.items]);
      return [{ item: items.filter(isObject).flatMap(inner) }];
    });
  }
  return typeOf(root);
}
