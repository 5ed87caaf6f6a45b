// Which inputs of an operation take a file. A stored schema describes only what the system takes, such as a string in
// base64. That a caller may give a file there is worked out here, so no stored definition has to change.

import { asArray, asObject, isObject, type JsonObject, mapValues } from "../../platform/json.ts";
import { hasMembers } from "../../platform/numbers.ts";
import { DATA_KEYWORDS, SCHEMAS_BY_NAME } from "../json-schema.ts";

/**
 * How a connector needs a file: as `{base64, filename, contentType}` (`whole`), as the whole of a `text` body, or as a
 * string in one of three encodings.
 */
export type FileForm = "whole" | "text" | "base64" | "base64url" | "bytea";

/** The keyword by which a connector marks an input as `whole` or `text`, where its schema does not show that. */
export const TAKES_FILE = "x-takes-file";

export const BYTEA_PATTERN = "^\\\\x[0-9a-fA-F]*$";

const allows = ({ type }: JsonObject, name: string) => [type ?? name].flat().includes(name);

/** Returns the form in which the input with this schema takes a file, or undefined if it takes none. */
export function fileFormOf(schema: JsonObject): FileForm | undefined {
  const { [TAKES_FILE]: marked, format, contentEncoding, pattern, required } = schema;
  if (marked === "whole" || marked === "text") return marked;
  if (!allows(schema, "string")) return undefined;
  if (Array.isArray(schema.type) && allows(schema, "object") && asArray(required).includes("base64")) return "whole";
  const encoding = contentEncoding ?? format;
  if (encoding === "base64" || encoding === "base64url") return encoding;
  return format === "byte" ? "base64" : pattern === BYTEA_PATTERN ? "bytea" : undefined;
}

/** Copies a schema, with a replacement for each schema in it for which `replace` returns one. */
export function replaceSchemas(schema: JsonObject, replace: (inner: JsonObject) => JsonObject | undefined): JsonObject {
  const visit = (node: unknown): unknown =>
    Array.isArray(node) ? node.map(visit) : isObject(node) ? replaceSchemas(node, replace) : node;
  return (
    replace(schema) ??
    mapValues(schema, (child, keyword) => {
      if (SCHEMAS_BY_NAME.has(keyword)) return mapValues(asObject(child), visit);
      return DATA_KEYWORDS.has(keyword) ? child : visit(child);
    })
  );
}

const holdsFileInput = (node: unknown): boolean =>
  hasMembers(node) && ((isObject(node) && fileFormOf(node) !== undefined) || Object.values(node).some(holdsFileInput));

const takingFiles = new WeakMap<JsonObject, boolean>();

/** Whether any input of this operation takes a file. Each schema is searched only once. */
export function takesFiles(schema: JsonObject): boolean {
  const found = takingFiles.get(schema) ?? holdsFileInput(schema);
  takingFiles.set(schema, found);
  return found;
}

const TEXT = { type: "string" };

const FILE = {
  type: "object",
  format: "file",
  description: "A file, unchanged from a read or files.create",
  properties: { url: TEXT, base64: TEXT, filename: TEXT, contentType: TEXT },
};

/** It has a format so that even the shortest listing says what the string is. */
const CONTENTS = { ...TEXT, format: "file-contents", description: "Or the text to upload, never a name or path" };

/**
 * Whether this part of a caller's schema stands for a file. Where a string will do too, the file is one branch of an
 * `anyOf`.
 */
export const isFileSchema = ({ type, format }: JsonObject): boolean => type === FILE.type && format === FILE.format;

function showAsFile(schema: JsonObject): JsonObject | undefined {
  const form = fileFormOf(schema);
  if (!form) return undefined;
  const { [TAKES_FILE]: _, description, ...asString } = schema;
  if (!allows(schema, "string"))
    return { ...FILE, description: [description, FILE.description].filter(Boolean).join(". ") };
  // The form that a grant's terms judge comes first.
  return {
    ...(description !== undefined && { description }),
    anyOf: form === "whole" ? [FILE, CONTENTS] : [asString, FILE],
  };
}

const shownSchemas = new WeakMap<JsonObject, JsonObject>();

/** Returns an operation's input schema as callers see it, in which every input that takes a file says so. */
export function withFilesShown(schema: JsonObject): JsonObject {
  if (!takesFiles(schema)) return schema;
  const shown = shownSchemas.get(schema) ?? replaceSchemas(schema, showAsFile);
  shownSchemas.set(schema, shown);
  return shown;
}
