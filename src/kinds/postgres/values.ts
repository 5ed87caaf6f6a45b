// Converts PostgreSQL's text values to JSON without loss: no value is rounded to a double, or shifted to this host's
// time zone.
import { types as driverTypes } from "pg";
import { parseJson } from "../../platform/json.ts";
import { isJson, type SqlType } from "./sql-type.ts";

const TEXT_ARRAY: number = 1009;
const splitArray: (text: string) => unknown = driverTypes.getTypeParser(TEXT_ARRAY);

/**
 * int8 and numeric are left out. They are always strings, so that a column's JSON type does not depend on its value.
 */
const NUMBERS = new Set(["int2", "int4", "oid", "float4", "float8"]);

/** Returns the JSON types of a column's values. The list is empty if they can be of any type. */
export function jsonTypes(type: SqlType): string[] {
  if (isJson(type)) return [];
  if (type.item) return ["array"];
  if (type.name === "bool") return ["boolean"];
  return [NUMBERS.has(type.name) ? "number" : "string"];
}

const toIsoFormat = (text: string) => text.replace(" ", "T");

/** Converts a timestamptz to UTC. An instant outside the years 1 to 9999 keeps the server's offset. */
function toUtc(text: string): string {
  const [, local, fraction = "", sign, hours, minutes = 0, seconds = 0] =
    /^(\d{4}-\S+ [\d:]{8})(\.\d+)?([+-])(\d\d)(?::(\d\d))?(?::(\d\d))?$/.exec(text) ?? [];
  if (!local) return toIsoFormat(text);
  const offset = Number(`${sign}1000`) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
  const utc = new Date(Date.parse(`${toIsoFormat(local)}Z`) - offset).toISOString();
  return /^(?!0000)\d/.test(utc) ? `${utc.slice(0, 19)}${fraction}Z` : toIsoFormat(text);
}

/** Returns the function that parses a value of this type from the server's text. */
export function valueParser(type: SqlType, maxDepth: number): (text: string) => unknown {
  if (type.item) {
    const readItem = valueParser(type.item, maxDepth);
    const read = (item: unknown): unknown => {
      if (Array.isArray(item)) return item.map(read);
      return typeof item === "string" ? readItem(item) : null;
    };
    return (text) => read(splitArray(text));
  }
  if (isJson(type)) return (text) => parseJson(text, maxDepth);
  // JSON has no number for NaN or Infinity, and would turn them into null.
  if (NUMBERS.has(type.name)) return (text) => (Number.isFinite(Number(text)) ? Number(text) : text);
  if (type.name === "bool") return (text) => text === "t";
  if (type.name === "timestamptz") return toUtc;
  return type.name === "timestamp" ? toIsoFormat : (text) => text;
}
