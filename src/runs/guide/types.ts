// TypeScript for a model or an editor to read: of an input's schema, and of an output as real responses had it.
import { flatten, typesOf } from "../../kinds/json-schema.ts";
import { asArray, asObject, type JsonObject } from "../../platform/json.ts";
import type { Field } from "../../shapes/shape.ts";

const MAX_CHOICES = 12;
const COMMENT_LENGTH = 90;

const keyOf = (name: string) => (/^[A-Za-z_$][\w$]*$/.test(name) ? name : JSON.stringify(name));
const union = (options: string[]) => [...new Set(options)].join(" | ") || "unknown";
const listOf = (item: string) => (item.includes(" | ") ? `Array<${item}>` : `${item}[]`);

/** An outside system's words cannot end the comment that they stand in. */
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

/** Past `depth` levels, or `room` fields, an object is only named. */
export function typeOfSchema(root: JsonObject, depth: number, room: number): string {
  const defs = asObject(root.$defs);
  let left = room;

  function ofObject(parts: JsonObject[], level: number): string {
    const properties = Object.entries(Object.assign({}, ...parts.map((part) => part.properties)));
    if (level >= depth || left <= 0 || properties.length === 0) return level === 0 ? "{}" : "object";
    left -= properties.length;
    const required = parts.flatMap((part) => asArray(part.required));
    const fields = properties.map(
      ([name, schema]) =>
        `${comment(asObject(schema).description)}${keyOf(name)}${required.includes(name) ? "" : "?"}: ${of(schema, level + 1)}`,
    );
    return `{ ${fields.join("; ")} }`;
  }

  function of(schema: unknown, level: number): string {
    const parts = flatten([schema], defs, ["allOf"]);
    const choices = parts.flatMap((part) => ("const" in part ? [part.const] : asArray(part.enum)));
    if (choices.length > 0 && choices.length <= MAX_CHOICES)
      return union(choices.map((choice) => JSON.stringify(choice)));
    const options = parts.flatMap((part) => [...asArray(part.anyOf), ...asArray(part.oneOf)]);
    const isObject = parts.some((part) => part.properties);
    if (options.length > 0 && !isObject)
      return left-- > 0 && level <= depth ? union(options.map((option) => of(option, level + 1))) : "unknown";
    const types = typesOf(parts);
    return union(
      (types.length === 0 && isObject ? ["object"] : types).map((type) => {
        if (type === "object") return ofObject(parts, level);
        if (type === "array")
          return listOf(level > depth ? "unknown" : of(parts.find((part) => part.items)?.items, level + 1));
        return type === "integer" ? "number" : type;
      }),
    );
  }
  return of(root, 0);
}

export function typeOfShape(fields: Field[], depth: number): string {
  const byPath = new Map(fields.map((field) => [field.path, field]));
  const named = fields.filter(({ path }) => path !== "" && !path.endsWith("[]"));
  const children = Map.groupBy(named, ({ path }) => path.slice(0, Math.max(0, path.lastIndexOf("."))));

  function ofObject(path: string, level: number): string {
    const members = (level < depth ? (children.get(path) ?? []) : []).map((field) => {
      const name = field.path.slice(path ? path.length + 1 : 0);
      return `${name === "*" ? "[key: string]" : keyOf(name) + (field.optional ? "?" : "")}: ${of(field.path, level + 1)}`;
    });
    return members.length === 0 ? "object" : `{ ${members.join("; ")} }`;
  }

  const of = (path: string, level: number): string =>
    union(
      (byPath.get(path)?.types ?? []).map((type) =>
        type === "array" ? listOf(of(`${path}[]`, level)) : type === "object" ? ofObject(path, level) : type,
      ),
    );
  return of("", 0);
}
