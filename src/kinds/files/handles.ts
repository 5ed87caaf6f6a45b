// A handle is what a caller gets for a stored file: `{url, contentType, size, name}`. Only the id in its URL says which
// file it is, and the URL is never fetched.
import { z } from "zod";
import { invalidField } from "../../platform/errors.ts";
import { asObject, isObject, type JsonObject } from "../../platform/json.ts";
import { hasMembers } from "../../platform/numbers.ts";
import { exactMediaType } from "./inline.ts";

export interface StoredFile {
  bytes: Buffer;
  contentType: string;
  name: string | null;
}

/** The caller's own stored files that an input names, by their ids. */
export type OwnFiles = ReadonlyMap<string, StoredFile>;

/** The output schema of a file that Countersign has stored for the caller. */
export const keptFile = z.object({
  url: z.string(),
  contentType: z.string(),
  size: z.number(),
  name: z.string().nullable(),
});

const NAME_LENGTH = 255;

export const fileUrl = (publicUrl: string, orgId: string, id: string): string =>
  `${publicUrl}/api/v1/orgs/${orgId}/files/${id}`;

/** The origin is not compared, because a server's public address may have changed since it gave out the handle. */
const FILE_URL =
  /^\s*https?:\/\/\S{1,500}\/api\/v1\/orgs\/[^/\s]{1,100}\/files\/(file_\w{1,100})(?:[?#]\S{0,500})?\s*$/;

/** Returns the id of the file if the value is a handle's URL, and nothing more. */
export const fileIdOf = (value: unknown): string | undefined =>
  typeof value === "string" ? FILE_URL.exec(value)?.[1] : undefined;

/** Lists the id of each handle in a value, at any depth, as often as it occurs. */
export function fileIdsIn(value: unknown, found: string[] = []): string[] {
  if (hasMembers(value)) for (const member of Object.values(value)) fileIdsIn(member, found);
  const id = fileIdOf(value);
  if (id) found.push(id);
  return found;
}

export const HOW_TO_GET_A_HANDLE =
  "A download's handle is the file in its answer, and in code (await api.name.operation.page(input)).file. files.create makes a new one";

/** A caller cannot tell another's file from one that never existed. */
const noSuchFile = (path: string) =>
  invalidField(path, "is not a file from one of your own calls, or has expired. Read or create the file again");

/** An answer, a page and a custom API's output have `file`, and an MCP server's block has that or `resource.file`. */
function unwrap(value: unknown): JsonObject | undefined {
  if (typeof value === "string") return fileIdOf(value) ? { url: value } : undefined;
  if (!isObject(value)) return undefined;
  if (value.url !== undefined || value.base64 !== undefined) return value;
  const { file = asObject(value.resource).file, filename, contentType } = value;
  if (!isObject(file) || !fileIdOf(file.url)) return undefined;
  return { ...file, filename: filename ?? file.filename, contentType: contentType ?? file.contentType };
}

/** Leaves out the fields that have no value, so that the file is the same after it has been stored as JSON. */
const inline = (filename: unknown, contentType: unknown, base64: string): JsonObject => ({
  ...(filename ? { filename } : {}),
  ...(contentType ? { contentType } : {}),
  base64,
});

/**
 * Turns each way of giving a file into `{base64, filename?, contentType?}`: a handle, its URL, a read's output around it,
 * or a `data:` URL. Returns any other value unchanged, for the schema to judge.
 */
export function toInlineFile(value: unknown, path: string, own: OwnFiles): unknown {
  const given = unwrap(value);
  if (!given) return value;
  const { url, base64, contentType, name, filename = name } = given;
  if (url !== undefined && base64 !== undefined) throw invalidField(path, "needs either url or base64");
  const written = url ?? base64;
  if (typeof written === "string" && /^data:/i.test(written)) {
    const [head, type] = /^data:([^,]{0,200});base64,/i.exec(written) ?? [];
    if (!head) throw invalidField(path, "is a data: URL that is not in base64");
    return inline(filename, contentType ?? exactMediaType(type), written.slice(head.length));
  }
  if (url === undefined)
    return name !== undefined && typeof base64 === "string" ? inline(filename, contentType, base64) : value;
  const stored = own.get(fileIdOf(url) ?? "");
  if (!stored) throw noSuchFile(path);
  // The system chose the stored name and type, so the caller is not refused for a fault in them.
  return inline(
    filename && filename !== stored.name ? filename : stored.name?.slice(-NAME_LENGTH).toWellFormed(),
    contentType && contentType !== stored.contentType ? contentType : exactMediaType(stored.contentType),
    stored.bytes.toString("base64"),
  );
}
