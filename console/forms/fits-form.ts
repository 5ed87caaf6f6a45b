import { isObject, type JsonObject } from "../json.ts";
import { hasFields, toFormSchema } from "./schema.ts";

/**
 * Whether a form's fields would show this value whole and as it is. A form sends its value, so a key without a field, or
 * a value of another type than its field's, would be sent unseen.
 */
export function fitsForm(value: unknown, source: unknown, defs: JsonObject): boolean {
  const schema = toFormSchema(source, defs);
  const { type, properties, items, choices } = schema;
  if (type === "file") return false;
  if (type === "array") return Array.isArray(value) && value.every((item) => fitsForm(item, items, defs));
  if (hasFields(schema))
    return (
      isObject(value) &&
      Object.entries(value).every(
        ([key, inner]) => Object.hasOwn(properties, key) && fitsForm(inner, properties[key], defs),
      )
    );
  if (choices.length > 0) return choices.includes(value);
  if (type === "integer" || type === "number") return typeof value === "number";
  // A one-line field would hide a line break, and an empty field stands for a value that is left out.
  return type !== "string" || (typeof value === "string" && /^[^\r\n]+$/.test(value));
}
