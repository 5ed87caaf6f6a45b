// The text of a file, for code. A document is read as a knowledge base reads it. A text file is only decoded, so that code
// can parse it.

import { charsetOf } from "../kinds/api/call.ts";
import type { StoredFile } from "../kinds/files/handles.ts";
import { typeOfContent } from "../kinds/files/names.ts";
import { badFile } from "../kinds/knowledge/document.ts";
import { isDocument, isMisread } from "../kinds/knowledge/formats/detect.ts";
import { readUpload } from "../kinds/knowledge/reading.ts";
import type { Limits } from "../platform/limits.ts";
import { decodeXml } from "../platform/text.ts";

/** A download often has no name, or that of the script which made it. Its type then says how to read it. */
const EXTENSION_BY_TYPE: Record<string, string> = {
  "application/pdf": ".pdf",
  "application/xhtml+xml": ".html",
  "text/html": ".html",
  "application/rtf": ".rtf",
  "text/rtf": ".rtf",
};

function whyNotText(bytes: Buffer, declared: string, charset: string | undefined) {
  const type = typeOfContent(bytes) ?? declared;
  if (type.startsWith("image/"))
    return badFile("image", `This file is an image (${type}), and text in a picture is not read.`);
  return badFile(
    "not_utf8",
    `This file is neither ${charset ?? "UTF-8"} text, nor a PDF, Word or Excel file. If it is text in another encoding, name that, as in files.text({ ...file, contentType: "text/plain; charset=windows-1252" }).`,
  );
}

/** Returns the text, with a sentence for each part that it lacks. Throws `invalid_document` if there is none to read. */
export async function readFileText({ bytes, contentType, name }: StoredFile, limits: Limits) {
  const charset = charsetOf(contentType);
  const [type = ""] = contentType.toLowerCase().split(/\s*;/);
  const typedName = `${name ?? "file"}${EXTENSION_BY_TYPE[type] ?? ""}`;
  if (isDocument(typedName, bytes)) {
    const upload = { name: typedName, content: bytes.toString("base64"), encoding: "base64", charset } as const;
    const { text, warnings } = await readUpload(upload, limits);
    return { text, warnings };
  }
  const text = decodeXml(bytes, charset);
  if (isMisread(text, bytes)) throw whyNotText(bytes, type, charset);
  return { text, warnings: [] };
}
