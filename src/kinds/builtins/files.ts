// Files that are passed to a built-in's writes, and returned by its reads.

import { hash } from "node:crypto";
import { z } from "zod";
import { invalidField } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import { type JsonObject, mapValues } from "../../platform/json.ts";
import { decodeFile, exactMediaType } from "../api/file-input.ts";
import { encodeMultipart } from "../api/multipart.ts";
import type { Target } from "../target.ts";

/** The output schema of a file that Countersign has stored for the caller. */
export const keptFile = z.object({
  url: z.string(),
  contentType: z.string(),
  size: z.number(),
  name: z.string().nullable(),
});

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

/** The type and the name of a file for which the caller gave none. */
export const ANY_BYTES = "application/octet-stream";
export const UNNAMED = "file";

export interface OpenedFile {
  name: string;
  contentType: string;
  bytes: Buffer;
  digest: string;
}

/** Rewrites a file that is given as a `data:` URL, in either field, as plain base64 with the URL's type. */
function withoutDataUrl(given: FileInput): FileInput {
  const written = given.url ?? given.base64 ?? "";
  if (!/^data:/i.test(written)) return given;
  const [head, type] = /^data:([^,]{0,200});base64,/i.exec(written) ?? [];
  if (!head) throw invalidField("file", "is a data: URL that is not in base64");
  const contentType = given.contentType ?? exactMediaType(type);
  return { base64: written.slice(head.length), filename: given.filename, contentType };
}

/** Loads a file input's bytes: from the input itself, or from a file that was stored for the same caller. */
export async function openFile(findFile: Target["findFile"], input: FileInput): Promise<OpenedFile> {
  const given = withoutDataUrl(input);
  const { url, base64 = "", filename } = given;
  const inline = decodeFile({ ...given, base64 }, "file");
  const stored = url === undefined ? undefined : await findFile(url.split("/").at(-1) ?? "");
  if (url !== undefined && !stored)
    throw invalidField("file.url", "is not a file from one of your own calls, or has expired");
  const { bytes } = stored ?? inline;
  return {
    name: filename ?? stored?.name ?? UNNAMED,
    contentType: inline.contentType ?? stored?.contentType ?? ANY_BYTES,
    bytes,
    digest: hash("sha256", bytes),
  };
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
