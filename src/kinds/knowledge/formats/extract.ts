// Chooses the reader for an upload. A PDF or a Word file is known by its first bytes, and anything else by its name.
import { isUtf8 } from "node:buffer";
import { extname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { invalidInput } from "../../../platform/errors.ts";
import { cleanText, type Extracted, type Format, refusal } from "../document.ts";
import { readMarkdown } from "./markdown.ts";

export interface Upload {
  name: string;
  content: string;
  encoding: "utf8" | "base64";
  limitMb: number;
}

const formatByEnding: Record<string, Format> = {
  ".md": "markdown",
  ".markdown": "markdown",
  ".txt": "text",
  ".text": "text",
  ".html": "html",
  ".htm": "html",
  ".pdf": "pdf",
  ".docx": "word",
};

/** Word 97 to 2003 files and password-protected newer ones share this container. */
const COMPOUND_FILE = "d0cf11e0a1b11ae1";

function bytesOf({ content, encoding }: Upload): Buffer {
  if (encoding === "base64" && /[^\w+/=\s-]|=\s*[^=\s]/.test(content))
    throw invalidInput([{ path: "base64", message: "is not base64. Send the file's bytes, with no data: prefix" }]);
  return Buffer.from(content, encoding);
}

function formatOf({ name, encoding }: Upload, bytes: Buffer): Format {
  const ending = extname(name).toLowerCase();
  const named = formatByEnding[ending];
  if (encoding === "utf8") {
    if (named === "pdf" || named === "word")
      throw invalidInput([{ path: "text", message: `cannot hold a ${ending} file. Send its bytes as base64` }]);
    return named ?? "markdown";
  }
  if (bytes.toString("latin1", 0, 5) === "%PDF-") return "pdf";
  if (bytes.toString("latin1", 0, 4) === "PK\x03\x04") return "word";
  const compound = bytes.toString("hex", 0, 8) === COMPOUND_FILE;
  if (compound && bytes.includes("EncryptedPackage", 0, "utf16le"))
    throw refusal("encrypted", "This file is encrypted. Save a copy with no password, and upload that.");
  if (ending === ".doc" || (compound && named === "word"))
    throw refusal("old_word", "This is in Word's old .doc format. Save it as .docx or PDF, and upload that.");
  if (named) return named;
  throw refusal(
    "unknown_type",
    `This type of file is not read. Upload one whose name ends in ${Object.keys(formatByEnding).join(", ")}.`,
  );
}

function textOf(bytes: Buffer): string {
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw refusal(
      "not_utf8",
      "This file is not UTF-8 text: it may be in UTF-16 or a Windows code page. Save it with the encoding UTF-8, and upload that.",
    );
  }
  return cleanText(stripVTControlCharacters(bytes.toString()));
}

const readers: Record<Format, (bytes: Buffer, limitMb: number) => Promise<Extracted>> = {
  markdown: async (bytes) => readMarkdown(textOf(bytes)),
  text: async (bytes) => ({ pieces: [{ text: textOf(bytes) }] }),
  html: async (bytes) => (await import("./html.ts")).readHtml(textOf(bytes)),
  pdf: async (bytes) => (await import("./pdf.ts")).readPdf(bytes),
  word: async (bytes, limitMb) => (await import("./word.ts")).readWord(bytes, limitMb),
};

export async function extract(upload: Upload): Promise<Extracted & { format: Format; size: number }> {
  const bytes = bytesOf(upload);
  if (bytes.length === 0) throw refusal("empty", "This file is empty.");
  const format = formatOf(upload, bytes);
  return { format, size: bytes.length, ...(await readers[format](bytes, upload.limitMb)) };
}
