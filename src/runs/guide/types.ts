// Writes TypeScript types for a model or an editor to read: from an input's JSON Schema, or from an output's recorded
// shape.

import { flatten, typesOf } from "../../kinds/json-schema.ts";
import { parentPath, splitPath, stepToKey } from "../../platform/field-paths.ts";
import { asArray, asObject, type JsonObject } from "../../platform/json.ts";
import type { Field } from "../../shapes/shape.ts";

const MAX_CHOICES = 12;
const COMMENT_LENGTH = 90;

const propertyKey = (name: string) => (/^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name));
const union = (options: string[]) => [...new Set(options)].join(" | ") || "unknown";
const arrayType = (item: string) => (item.includes(" | ") ? `Array<${item}>` : `${item}[]`);

/** Formats text as a one-line doc comment. Text from an outside system cannot close the comment early. */
export function comment(text: unknown, length = COMMENT_LENGTH): string {
  const line =
    typeof text === "string"
      ? text
          .slice(0, length * 2)
          .replace(/\s+/g, " ")
          .replaceAll("*/", "* /")
          .trim()
      : "";
  return line && `/** ${line.length > length ? `${line.slice(0, length).toWellFormed()}…` : line} */ `;
}

/** The type for a JSON Schema. Beyond `depth` levels or `maxFields` fields, an object is written as just `object`. */
export function typeOfSchema(root: JsonObject, depth: number, maxFields: number): string {
  const defs = asObject(root.$defs);
  let fieldsLeft = maxFields;

  function objectType(parts: JsonObject[], level: number): string {
    const properties = Object.entries(Object.assign({}, ...parts.map((part) => part.properties)));
    if (level >= depth || fieldsLeft <= 0 || properties.length === 0) return level === 0 ? "{}" : "object";
    fieldsLeft -= properties.length;
    const required = parts.flatMap((part) => asArray(part.required));
    const fields = properties.map(
      ([name, schema]) =>
        `${comment(asObject(schema).description)}${propertyKey(name)}${required.includes(name) ? "" : "?"}: ${typeAt(schema, level + 1)}`,
    );
    return `{ ${fields.join("; ")} }`;
  }

  function typeAt(schema: unknown, level: number): string {
    const parts = flatten([schema], defs, ["allOf"]);
    const choices = parts.flatMap((part) => ("const" in part ? [part.const] : asArray(part.enum)));
    if (choices.length > 0 && choices.length <= MAX_CHOICES)
      return union(choices.map((choice) => JSON.stringify(choice)));
    const options = parts.flatMap((part) => [...asArray(part.anyOf), ...asArray(part.oneOf)]);
    const isObject = parts.some((part) => part.properties);
    if (options.length > 0 && !isObject)
      return fieldsLeft-- > 0 && level <= depth ? union(options.map((option) => typeAt(option, level + 1))) : "unknown";
    const types = typesOf(parts);
    return union(
      (types.length === 0 && isObject ? ["object"] : types).map((type) => {
        if (type === "object") return objectType(parts, level);
        if (type === "array")
          return arrayType(level > depth ? "unknown" : typeAt(parts.find((part) => part.items)?.items, level + 1));
        return type === "integer" ? "number" : type;
      }),
    );
  }
  return typeAt(root, 0);
}

/** The type for the fields that real responses had, down to `depth` levels. */
export function typeOfShape(fields: Field[], depth: number): string {
  const byPath = new Map(fields.map((field) => [field.path, field]));
  const named = fields.filter(({ path }) => path !== "" && !path.endsWith("[]"));
  const children = Map.groupBy(named, ({ path }) => parentPath(path));

  function objectType(path: string, level: number): string {
    const members = (level < depth ? (children.get(path) ?? []) : []).map((field) => {
      const step = splitPath(field.path).at(-1) ?? "";
      return `${step === "*" ? "[key: string]" : propertyKey(stepToKey(step)) + (field.optional ? "?" : "")}: ${typeAt(field.path, level + 1)}`;
    });
    return members.length === 0 ? "object" : `{ ${members.join("; ")} }`;
  }

  const typeAt = (path: string, level: number): string =>
    union(
      (byPath.get(path)?.types ?? []).map((type) =>
        type === "array" ? arrayType(typeAt(`${path}[]`, level)) : type === "object" ? objectType(path, level) : type,
      ),
    );
  return typeAt("", 0);
}
