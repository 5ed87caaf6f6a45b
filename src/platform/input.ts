// Schemas for the plain values that arrive from outside.

import { z } from "zod";
import { invalidInput } from "./errors.ts";
import { isObject, type JsonObject } from "./json.ts";
import { isNumber } from "./numbers.ts";

/** Free text of at most `max` characters. PostgreSQL cannot store a NUL character, so it is refused on both stores. */
export const text = (max: number) =>
  z
    .string()
    .max(max)
    .refine((value) => !value.includes("\0"), "must not contain a NUL character");

/** The name of an organization, a connection or the like: lower case words joined by underscores. */
export const slug = z
  .string()
  .max(60)
  .regex(/^[a-z][a-z0-9]*(_[a-z0-9]+)*$/, "must be lower case words joined by single underscores, such as acme_gmbh");

export const identifier = z
  .string()
  .max(200)
  .regex(/^[A-Za-z_$][\w$]*$/, "must be a JavaScript identifier, such as getInvoice");

export const id = z.string().regex(/^[\w-]{1,100}$/, "is not an id");

/** An http or https URL that holds no user name or password. */
export const httpUrl = text(2000)
  .trim()
  .pipe(z.url({ protocol: /^https?$/, error: "must be a URL that starts with https:// or http://", abort: true }))
  .refine((value) => {
    const { username, password } = new URL(value);
    return !username && !password;
  }, "must not hold a user name or password: enter those as the credential");

interface SchemaIssue {
  message: string;
  path?: readonly (PropertyKey | { key: PropertyKey })[] | undefined;
}

/** Turns a schema's issues into an `invalid_input` error, rewording the messages that would confuse a caller. */
export const inputError = (issues: readonly SchemaIssue[]) =>
  invalidInput(
    issues.map(({ path = [], message }) => ({
      path: path.map((part) => String(typeof part === "object" ? part.key : part)).join("."),
      message: message
        .replace(/^Invalid input: expected \w+, received undefined$/, "is required")
        .replace(/^Invalid input: expected (number|int), received LongNumber$/, "has too many digits. Give at most 15")
        .replace(/received LongNumber$/, "received number"),
    })),
  );

/** Returns the parsed value, or throws `invalid_input`. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, value: unknown): z.infer<Schema> {
  const result = schema.safeParse(value);
  if (!result.success) throw inputError(result.error.issues);
  return result.data;
}

/** Converts a zod schema to JSON Schema. `$schema` is left out, so that the result can be nested in another schema. */
export function jsonSchemaOf(schema: z.ZodType, io: "input" | "output"): JsonObject {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, { io });
  return rest;
}

/**
 * Any JSON object, passed on unchanged. Zod's own records drop some keys, and an input must be sent whole or not at
 * all.
 */
export const jsonObject = z.unknown().meta({ type: "object" }).refine(isObject, "must be an object");

/** A number of any length, with all its digits. */
export const jsonNumber = z.unknown().meta({ type: "number" }).refine(isNumber, "must be a number");
