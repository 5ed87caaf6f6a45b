// Systems and devices go by a file's extension, so a name that has to be made up ends in that of the file's type.
import { filetypemime } from "magic-bytes.js";
import { invalidField } from "../../platform/errors.ts";

const OFFICE = "application/vnd.openxmlformats-officedocument";

/** The types of file that people pass between systems, each with its usual extension first. */
const EXTENSIONS = new Map(
  Object.entries({
    "application/pdf": "pdf",
    "application/json": "json",
    "application/xml": "xml",
    "application/yaml": "yaml yml",
    "application/zip": "zip",
    "application/gzip": "gz tgz",
    "application/x-tar": "tar",
    "application/rtf": "rtf",
    "application/msword": "doc",
    "application/vnd.ms-excel": "xls",
    "application/vnd.ms-powerpoint": "ppt",
    [`${OFFICE}.wordprocessingml.document`]: "docx",
    [`${OFFICE}.spreadsheetml.sheet`]: "xlsx",
    [`${OFFICE}.presentationml.presentation`]: "pptx",
    "application/vnd.oasis.opendocument.text": "odt",
    "application/vnd.oasis.opendocument.spreadsheet": "ods",
    "audio/mpeg": "mp3",
    "audio/mp4": "m4a",
    "audio/ogg": "ogg",
    "audio/wav": "wav",
    "image/gif": "gif",
    "image/heic": "heic",
    "image/jpeg": "jpg jpeg",
    "image/png": "png",
    "image/svg+xml": "svg",
    "image/tiff": "tiff tif",
    "image/webp": "webp",
    "message/rfc822": "eml",
    "text/calendar": "ics",
    "text/csv": "csv",
    "text/html": "html htm",
    "text/markdown": "md",
    "text/plain": "txt log",
    "text/tab-separated-values": "tsv",
    "text/vcard": "vcf",
    "text/xml": "xml",
    "video/mp4": "mp4",
    "video/webm": "webm",
  }).map(([type, extensions]) => [type, extensions.split(" ")]),
);

/** The types that a file's first bytes prove. Other signatures are shared, as a ZIP's is with every Office file. */
export const PROVABLE = ["image/png", "image/jpeg", "image/webp", "image/gif", "application/pdf"];

/** Returns the type that these bytes prove, if they are a PNG, JPEG, WebP, GIF or PDF. */
export const typeOfContent = (bytes: Buffer): string | undefined =>
  filetypemime(bytes).find((type) => PROVABLE.includes(type));

/** Names a file after its input. `isText` means that it was given as a string. */
export function madeUpName(input: string, bytes: Buffer, contentType: string, isText: boolean): string {
  const type = typeOfContent(bytes) ?? contentType.toLowerCase().replace(/\s*;.*/s, "");
  const extension = EXTENSIONS.get(type)?.[0] ?? (isText ? "txt" : undefined);
  const base = input.replace(/\[\]$/, "");
  return extension && !base.endsWith(`.${extension}`) ? `${base}.${extension}` : base;
}

const KNOWN = [...EXTENSIONS.values()].flat().join("|");

/** Up to four words with no punctuation of data or prose. A web address is left alone, since some systems fetch one. */
const NAME_OR_PATH = new RegExp(String.raw`^(?!https?:)([^\s,;:=<>{}"|]+ ){0,3}[^\s,;=<>{}"|]+\.(${KNOWN})$`, "i");
const LONGEST_PATH = 260;

/** A string is a file's contents. Throws if it is only a name or path, which would be uploaded in place of the file. */
export function refuseFileName(text: string, path: string): void {
  if (text.length <= LONGEST_PATH && NAME_OR_PATH.test(text))
    throw invalidField(
      path,
      "is only a file's name or path, and a string here is sent as the file's contents. Pass a handle from a read or files.create, or {base64, filename}, which can also carry this very text",
    );
}
