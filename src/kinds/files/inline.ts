// A file that is given with its bytes: `{base64, filename?, contentType?}`.
import { invalidField } from "../../platform/errors.ts";
import { asObject, isObject, type JsonObject } from "../../platform/json.ts";

/** The type of a file for which the caller gave none. */
export const ANY_BYTES = "application/octet-stream";

/** It is part of stored definitions, so changing it would show their operations as changed. */
export const fileSchema = {
  type: ["string", "object"],
  required: ["base64"],
  additionalProperties: false,
  properties: {
    base64: { type: "string", description: "The file's bytes. A text file may be given as a plain string instead." },
    filename: { type: "string" },
    contentType: { type: "string" },
  },
};

export const isInlineFile = (value: unknown): value is JsonObject & { base64: string } =>
  isObject(value) && typeof value.base64 === "string";

/** Buffer skips characters that it cannot decode, which would give other bytes than the caller meant. */
export function isBase64(text: string): boolean {
  const digits = text.replace(/\s/g, "").replace(/={1,2}$/, "");
  return !/[^\w+/-]/.test(digits) && digits.length % 4 !== 1;
}

const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+(;[\x20-\x7e]*)?$/;

/** Returns the first of a list of media types, unless it is a range such as `image/*`. */
export const exactMediaType = (listed = ""): string | undefined =>
  listed.split(/\s*,\s*/, 1).find((type) => MEDIA_TYPE.test(type));

/** Decodes a file input. `path` names the input in error messages. */
export function decodeFile(value: unknown, path: string): { bytes: Buffer; filename?: string; contentType?: string } {
  if (typeof value === "string") return { bytes: Buffer.from(value) };
  const { base64, filename, contentType } = asObject(value);
  if (!isBase64(String(base64))) throw invalidField(`${path}.base64`, "is not base64");
  if (contentType && !MEDIA_TYPE.test(String(contentType)))
    throw invalidField(`${path}.contentType`, "must be a media type, such as application/pdf");
  return {
    bytes: Buffer.from(String(base64), "base64"),
    filename: filename ? String(filename) : undefined,
    contentType: contentType ? String(contentType) : undefined,
  };
}
