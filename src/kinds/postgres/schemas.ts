// Maps SQL types to the JSON Schemas of inputs and to the declared fields of outputs.

import { appendKey } from "../../platform/field-paths.ts";
import type { JsonObject } from "../../platform/json.ts";
import { DECIMAL_PATTERN } from "../../platform/numbers.ts";
import type { DeclaredField } from "../definition.ts";
import { BYTEA_PATTERN } from "../files/schema.ts";
import { distinctNames } from "./rows.ts";
import { isJson, type SqlType } from "./sql-type.ts";
import { jsonTypes } from "./values.ts";

const integer = (bits: number) => ({ type: ["integer"], minimum: -(2 ** (bits - 1)), maximum: 2 ** (bits - 1) - 1 });
const DECIMAL = { type: ["number", "string"], pattern: DECIMAL_PATTERN };
const textLike = (example: string, more?: JsonObject) => ({ type: ["string"], examples: [example], ...more });

/** Each schema accepts the output of the same type, so that a value can be passed from one call to the next. */
const INPUTS: Record<string, JsonObject & { type: string[] }> = {
  bool: { type: ["boolean"] },
  int2: integer(16),
  int4: integer(32),
  int8: { type: ["integer", "string"], pattern: "^-?\\d{1,19}$" },
  oid: { type: ["integer"], minimum: 0 },
  numeric: DECIMAL,
  float4: DECIMAL,
  float8: DECIMAL,
  date: textLike("2026-07-01", { format: "date" }),
  timestamp: textLike("2026-07-01T09:30:00"),
  timestamptz: textLike("2026-07-01T09:30:00Z", { format: "date-time" }),
  interval: textLike("P30D"),
  uuid: { type: ["string"], format: "uuid" },
  bytea: textLike("\\x00ff", { pattern: BYTEA_PATTERN }),
};

function valueSchema(type: SqlType): JsonObject {
  if (isJson(type)) return {};
  if (type.item) return { type: ["array", "null"], items: valueSchema(type.item) };
  const schema = INPUTS[type.name] ?? { type: ["string"] };
  return { ...schema, type: [...schema.type, "null"], ...(type.choices && { enum: [...type.choices, null] }) };
}

/** Returns the JSON Schema of an input of this type. Every input accepts null. */
export const toInput = (type: SqlType, comment?: string | null): JsonObject => ({
  ...valueSchema(type),
  description: comment ? `${comment} (${type.label})` : type.label,
});

export const objectSchema = (properties: [string, JsonObject][], required: string[]): JsonObject => ({
  type: "object",
  properties: Object.fromEntries(properties),
  required,
  additionalProperties: false,
});

/** Returns the declared output fields of a list of rows with these columns. */
export function columnFields(columns: { name: string; type: SqlType; notNull?: boolean }[]): DeclaredField[] {
  const names = distinctNames(columns);
  const fields = columns
    .map((column, index) => ({ ...column, name: names[index] ?? "" }))
    .map(({ name, type, notNull }) => {
      const types = jsonTypes(type);
      return {
        path: appendKey("[]", name),
        types: notNull || types.length === 0 ? types : [...types, "null"],
        required: true,
      };
    });
  return [
    { path: "", types: ["array"], required: true },
    { path: "[]", types: ["object"], required: false },
    ...fields,
  ];
}
