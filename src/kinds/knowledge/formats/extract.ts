// Chooses the reader for an upload. PDF and Word files are recognized by their first bytes, and others by their name.

import { isUtf8 } from "node:buffer";
import { extname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { invalidField } from "../../../platform/errors.ts";
import { badFile, cleanText, type Extracted, type Format } from "../document.ts";
import { readMarkdown } from "./markdown.ts";

export interface Upload {
  name: string;
  content: string;
  encoding: "utf8" | "base64";
  limitMb: number;
}

const formatByExtension: Record<string, Format> = {
  ".md": "markdown",
  ".markdown": "markdown",
  ".txt": "text",
  ".text": "text",
  ".html": "html",
  ".htm": "html",
  ".pdf": "pdf",
  ".docx": "word",
};

/** The signature of the container that Word 97 to 2003 files and password-protected newer files share. */
const COMPOUND_FILE = "d0cf11e0a1b11ae1";

function decodeUpload({ content, encoding }: Upload): Buffer {
  if (encoding === "base64" && /[^\w+/=\s-]|=\s*[^=\s]/.test(content))
    throw invalidField("base64", "is not base64. Send the file's bytes, with no data: prefix");
  return Buffer.from(content, encoding);
}

function detectFormat({ name, encoding }: Upload, bytes: Buffer): Format {
  const extension = extname(name).toLowerCase();
  const named = formatByExtension[extension];
  if (encoding === "utf8") {
    if (named === "pdf" || named === "word")
      throw invalidField("text", `cannot hold a ${extension} file. Send its bytes as base64`);
    return named ?? "markdown";
  }
  if (bytes.toString("latin1", 0, 5) === "%PDF-") return "pdf";
  if (bytes.toString("latin1", 0, 4) === "PK\x03\x04") return "word";
  const compound = bytes.toString("hex", 0, 8) === COMPOUND_FILE;
  if (compound && bytes.includes("EncryptedPackage", 0, "utf16le"))
    throw badFile("encrypted", "This file is encrypted. Save a copy with no password, and upload that.");
  if (extension === ".doc" || (compound && named === "word"))
    throw badFile("old_word", "This is in Word's old .doc format. Save it as .docx or PDF, and upload that.");
  if (named) return named;
  throw badFile(
    "unknown_type",
    `This type of file is not supported. Upload a file whose name ends in ${Object.keys(formatByExtension).join(", ")}.`,
  );
}

function decodeText(bytes: Buffer): string {
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw badFile(
      "not_utf8",
      "This file is not UTF-8 text: it may be in UTF-16 or a Windows code page. Save it with the encoding UTF-8, and upload that.",
    );
  }
  return cleanText(stripVTControlCharacters(bytes.toString()));
}

const readers: Record<Format, (bytes: Buffer, limitMb: number) => Promise<Extracted>> = {
  markdown: async (bytes) => readMarkdown(decodeText(bytes)),
  text: async (bytes) => ({ pieces: [{ text: decodeText(bytes) }] }),
  html: async (bytes) => (await import("./html.ts")).readHtml(decodeText(bytes)),
  pdf: async (bytes) => (await import("./pdf.ts")).readPdf(bytes),
  word: async (bytes, limitMb) => (await import("./word.ts")).readWord(bytes, limitMb),
};

/** Detects an upload's format and extracts its text. Throws `invalid_document` for a file that cannot be read. */
export async function extract(upload: Upload): Promise<Extracted & { format: Format; size: number }> {
  const bytes = decodeUpload(upload);
  if (bytes.length === 0) throw badFile("empty", "This file is empty.");
  const format = detectFormat(upload, bytes);
  return { format, size: bytes.length, ...(await readers[format](bytes, upload.limitMb)) };
}
