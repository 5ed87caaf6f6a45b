// The query language has no bound parameters, so every value is quoted in this file, and cannot change the query.

import { z } from "zod";
import { invalidField, invalidInput } from "../../../platform/errors.ts";
import { jsonNumber, text } from "../../../platform/input.ts";

export const queryText = text(2000).regex(/^[^\r\n]*$/, "must not hold a line break");
const scalar = z.union([queryText, jsonNumber, z.boolean()]);
export const queryValue = z.union([scalar, z.array(scalar).min(1)]);
type Value = z.infer<typeof queryValue>;

/** Quotes a value, or a list of values, for use in a query. */
export function literal(value: Value): string {
  if (Array.isArray(value)) return `(${value.map(literal).join(", ")})`;
  return typeof value === "string" ? `'${value.replace(/['"\\]/g, "\\$&")}'` : String(value).toUpperCase();
}

/** Returns a LIKE pattern for text that contains `part`. LIKE's special characters are escaped with brackets. */
export const containing = (part: string): string => literal(`%${part.replace(/[[\]%_]/g, "[$&]")}%`);

const STRING_OR_NAME = /'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|:([A-Za-z_]\w*)/gs;

/** Replaces each `:name` outside the query's string literals with its quoted value. */
export function bindValues(query: string, values: Record<string, Value>): string {
  const unused = new Set(Object.keys(values));
  const filled = query.replace(STRING_OR_NAME, (found, name: string | undefined) => {
    if (name === undefined) return found;
    const value = Object.hasOwn(values, name) ? values[name] : undefined;
    if (value === undefined) throw invalidField(`values.${name}`, "is required by the query");
    unused.delete(name);
    return literal(value);
  });
  const message = "is not in the query. Write its :name there, without quotes";
  if (unused.size > 0) throw invalidInput([...unused].map((name) => ({ path: `values.${name}`, message })));
  return filled;
}

export const where = (...conditions: (string | undefined)[]): string =>
  conditions.some(Boolean) ? ` WHERE ${conditions.filter(Boolean).join(" AND ")}` : "";
