// Files that go into a built-in's write, and come out of its reads.

import { hash } from "node:crypto";
import { z } from "zod";
import { invalidInput } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import { type JsonObject, mapValues } from "../../platform/json.ts";
import { fileOf } from "../api/file-input.ts";
import { multipartOf } from "../api/multipart.ts";
import type { Target } from "../connector.ts";

export const keptFile = z.object({
  url: z.string(),
  contentType: z.string(),
  size: z.number(),
  name: z.string().nullable(),
});

/** It may have more fields, so that a file that a read gave can be passed on as it is. */
export const fileInput = z
  .object({
    url: text(2000).optional().describe("Of a file that an earlier call of yours gave"),
    base64: z.string().optional().describe("Or the file's bytes"),
    filename: text(255).min(1).optional(),
    contentType: text(200).optional(),
  })
  .refine(({ url, base64 }) => (url === undefined) !== (base64 === undefined), "needs either url or base64");
export type FileInput = z.infer<typeof fileInput>;

export interface OpenedFile {
  name: string;
  contentType: string;
  bytes: Buffer;
  digest: string;
}

export async function openFile(findFile: Target["findFile"], given: FileInput): Promise<OpenedFile> {
  const { url, base64 = "", filename } = given;
  const inline = fileOf({ ...given, base64 }, "file");
  const kept = url === undefined ? undefined : await findFile(url.split("/").at(-1) ?? "");
  if (url !== undefined && !kept)
    throw invalidInput([{ path: "file.url", message: "is not a file that a call of yours gave, or it has expired" }]);
  const { bytes } = kept ?? inline;
  return {
    name: filename ?? kept?.name ?? "file",
    contentType: inline.contentType ?? kept?.contentType ?? "application/octet-stream",
    bytes,
    digest: hash("sha256", bytes),
  };
}

const asPart = ({ bytes, name, contentType }: OpenedFile) => ({
  base64: bytes.toString("base64"),
  filename: name,
  contentType,
});

/** A multipart/form-data body: the plain fields, and then a part for each file. */
export const formWith = (plain: JsonObject, files: Record<string, OpenedFile[]>) =>
  multipartOf(
    { mediaType: "multipart/form-data", format: "multipart", fields: mapValues(files, () => ({ file: true })) },
    { ...plain, ...mapValues(files, (each) => each.map(asPart)) },
  );
