// Files that are passed to a built-in's writes, and returned by its reads.

import { hash } from "node:crypto";
import { z } from "zod";
import { text } from "../../platform/input.ts";
import { asObject, type JsonObject, mapValues } from "../../platform/json.ts";
import { encodeMultipart } from "../api/multipart.ts";
import { fileIdOf, toInlineFile } from "../files/handles.ts";
import { ANY_BYTES, decodeFile } from "../files/inline.ts";
import { replaceSchemas, TAKES_FILE } from "../files/schema.ts";
import type { Target } from "../target.ts";

/**
 * The input schema of a file. Extra fields are allowed, so that a file from a read's output can be passed on unchanged.
 */
export const fileInput = z
  .object({
    url: z.string().optional().describe("Of a file that an earlier call of yours gave, or a data: URL"),
    base64: z.string().optional().describe("Or the file's bytes"),
    filename: text(255).min(1).optional(),
    contentType: text(200).optional(),
  })
  .refine(({ url, base64 }) => (url === undefined) !== (base64 === undefined), "needs either url or base64");
export type FileInput = z.infer<typeof fileInput>;

/** The name of a file for which the caller gave none. */
export const UNNAMED = "file";

export interface OpenedFile {
  name: string;
  contentType: string;
  bytes: Buffer;
  digest: string;
}

/** Marks each `fileInput` in a method's stored schema as an input that takes a file. */
export const withFileInputsMarked = (schema: JsonObject): JsonObject =>
  replaceSchemas(schema, (inner) =>
    "base64" in asObject(inner.properties) ? { ...inner, [TAKES_FILE]: "whole" } : undefined,
  );

/** Loads a file input's bytes. The gate has put them into the input, unless an earlier release held the write. */
export async function openFile(findFile: Target["findFile"], input: FileInput): Promise<OpenedFile> {
  const id = fileIdOf(input.url);
  const stored = id && (await findFile(id));
  const inline = toInlineFile(input, "file", new Map(stored ? [[id, stored]] : []));
  const { bytes, filename: name = UNNAMED, contentType = ANY_BYTES } = decodeFile(inline, "file");
  return { name, contentType, bytes, digest: hash("sha256", bytes) };
}

const asPart = ({ bytes, name, contentType }: OpenedFile) => ({
  base64: bytes.toString("base64"),
  filename: name,
  contentType,
});

/** Builds a multipart/form-data body from the plain fields, followed by one part for each file. */
export const multipartForm = (plain: JsonObject, files: Record<string, OpenedFile[]>) =>
  encodeMultipart(
    { mediaType: "multipart/form-data", format: "multipart", fields: mapValues(files, () => ({ file: true })) },
    { ...plain, ...mapValues(files, (each) => each.map(asPart)) },
  );
