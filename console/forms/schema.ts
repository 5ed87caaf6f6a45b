import { asArray, asObject, hasMembers, type JsonObject } from "../json.ts";

/** The parts of a JSON Schema that a form needs. */
export interface FormSchema {
  /** A JSON type or "file". It is undefined if the schema allows several types, or any type. */
  type: string | undefined;
  /** A file's input takes a string too. */
  takesText: boolean;
  title: string | undefined;
  hint: string;
  example: string | undefined;
  pattern: string | undefined;
  choices: unknown[];
  properties: JsonObject;
  required: unknown[];
  items: unknown;
}

/** An alternative that only allows null, any object or anything has no fields to offer. */
function hasNothingToShow(option: unknown): boolean {
  const { type = "object", ...rest } = asObject(option);
  return type === "null" || (type === "object" && Object.keys(rest).length === 0);
}

/** Returns a schema together with the schemas that it includes through `$ref`, `allOf` or an `anyOf` of one real choice. */
function flattenSchema(schema: unknown, defs: JsonObject): JsonObject[] {
  const parts = new Set([asObject(schema)]);
  for (const part of parts) {
    const alternatives = asArray(part.anyOf).filter((option) => !hasNothingToShow(option));
    const referred = typeof part.$ref === "string" ? [defs[part.$ref.replace("#/$defs/", "")]] : [];
    for (const next of [...referred, ...asArray(part.allOf), ...(alternatives.length === 1 ? alternatives : [])])
      parts.add(asObject(next));
  }
  return [...parts];
}

const isFileSchema = ({ type, format }: JsonObject) => type === "object" && format === "file";

export function toFormSchema(schema: unknown, defs: JsonObject): FormSchema {
  const parts = flattenSchema(schema, defs);
  const first = (keyword: string) => parts.find((part) => part[keyword] !== undefined)?.[keyword];
  const properties: JsonObject = Object.assign({}, ...parts.map((part) => part.properties));
  const types = [first("type") ?? (Object.keys(properties).length > 0 ? "object" : [])]
    .flat()
    .filter((type) => type !== "null");
  const example = asArray(first("examples"))[0] ?? first("default");
  const pattern = first("pattern");
  const title = first("title");
  const onlyType = types.length === 1 ? String(types[0]) : undefined;
  const choices = parts.flatMap((part) => asArray(part.anyOf)).map(asObject);
  const takesText = choices.some(isFileSchema);
  const isFile = takesText || parts.some(isFileSchema);
  const plainType = types.includes("string") ? "string" : onlyType;
  return {
    type: isFile ? "file" : plainType,
    takesText,
    title: typeof title === "string" ? title : undefined,
    hint: [first("description"), !isFile && first("format") && `Format: ${first("format")}`]
      .filter(Boolean)
      .join(" · ")
      .slice(0, 300),
    example: example === undefined || hasMembers(example) ? undefined : String(example),
    pattern: typeof pattern === "string" ? pattern : undefined,
    choices: onlyType === "boolean" ? [true, false] : asArray(first("enum")),
    properties: takesText ? asObject(choices[0]?.properties) : properties,
    required: parts.flatMap((part) => asArray(part.required)),
    items: first("items"),
  };
}

/** Whether a form shows the value as a group of fields. */
export const hasFields = ({ type, properties }: FormSchema) =>
  type === "array" || (type === "object" && Object.keys(properties).length > 0);
