// Decodes an upload, and hands it to the reader for its format.

import { stripVTControlCharacters } from "node:util";
import { normalizeEncoding } from "@exodus/bytes/encoding.js";
import { invalidField } from "../../../platform/errors.ts";
import { decodeMarkup, decodeText } from "../../../platform/text.ts";
import { badFile, cleanText, type Extracted, type Format } from "../document.ts";
import { formatOfFile, formatOfText, hasManyZeros, isMisread } from "./detect.ts";
import { readPlainText } from "./plain-text.ts";

export interface Upload {
  name: string;
  content: string;
  encoding: "utf8" | "base64";
  /** The encoding of a text file's bytes. A byte-order mark outranks it. */
  charset?: string | undefined;
  limitMb: number;
}

function decodeUpload({ content, encoding }: Upload): Buffer {
  if (encoding === "base64" && /[^\w+/=\s-]|=\s*[^=\s]/.test(content))
    throw invalidField("base64", "is not base64. Send the file's bytes, with no data: prefix");
  return Buffer.from(content, encoding);
}

/** Returns a text file's text. Bytes that its encoding does not allow are refused, because any guess could be wrong. */
function textOf(bytes: Buffer, { encoding, charset }: Upload, decode: typeof decodeMarkup = decodeText): string {
  // Text that came as text is already decoded, whatever charset its markup names.
  const text = decode(bytes, encoding === "utf8" ? "utf-8" : charset);
  if (isMisread(text, bytes)) {
    const likely = hasManyZeros(text)
      ? "utf-16le for UTF-16 without its byte-order mark"
      : "windows-1252 for a file from Excel or Notepad in Western Europe or the Americas";
    throw badFile(
      "not_utf8",
      `This file is not ${charset ?? "UTF-8"} text. Save it as UTF-8, or upload it again with its encoding as charset, such as ${likely}.`,
    );
  }
  return cleanText(stripVTControlCharacters(text));
}

const readers: Record<Format, (bytes: Buffer, upload: Upload) => Promise<Extracted>> = {
  markdown: async (bytes, upload) => (await import("./markdown.ts")).readMarkdown(textOf(bytes, upload)),
  text: async (bytes, upload) => readPlainText(textOf(bytes, upload)),
  html: async (bytes, upload) => (await import("./html.ts")).readHtml(textOf(bytes, upload, decodeMarkup)),
  csv: async (bytes, upload) => (await import("./csv.ts")).readCsv(textOf(bytes, upload)),
  pdf: async (bytes) => (await import("./pdf/pdf.ts")).readPdf(bytes),
  word: async (bytes, { limitMb }) => (await import("./word/word.ts")).readWord(bytes, limitMb),
  excel: async (bytes, { name, limitMb }) => (await import("./excel.ts")).readExcel(bytes, name, limitMb),
};

/** Detects an upload's format and extracts its text. Throws `invalid_document` for a file that cannot be read. */
export async function extract(upload: Upload): Promise<Extracted & { format: Format; size: number }> {
  if (upload.charset !== undefined && !normalizeEncoding(upload.charset))
    throw invalidField("charset", "is not a known encoding. Give a name such as windows-1252 or shift_jis");
  const bytes = decodeUpload(upload);
  if (bytes.length === 0) throw badFile("empty", "This file is empty.");
  const format = upload.encoding === "utf8" ? formatOfText(upload.name) : await formatOfFile(upload.name, bytes);
  return { format, size: bytes.length, ...(await readers[format](bytes, upload)) };
}
