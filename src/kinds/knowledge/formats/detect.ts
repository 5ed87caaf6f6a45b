// Tells an upload's format. PDF, Word and Excel files are recognized by their contents, and others by their name,
// unless they are text under the name of a Word or Excel file.
import { isUtf8 } from "node:buffer";
import { extname } from "node:path";
import { invalidField } from "../../../platform/errors.ts";
import { decodeText } from "../../../platform/text.ts";
import { badFile, type Format } from "../document.ts";

const formatByExtension: Record<string, Format> = {
  ".md": "markdown",
  ".markdown": "markdown",
  ".txt": "text",
  ".text": "text",
  ".html": "html",
  ".htm": "html",
  ".csv": "csv",
  ".tsv": "csv",
  ".pdf": "pdf",
  ".docx": "word",
  ".xlsx": "excel",
};

/** The programs whose files are ZIP archives. */
const PROGRAMS: Partial<Record<Format, string>> = { word: "Word", excel: "Excel" };

/** Kinds of file that we do not read: what each is, and what to save it as. */
const UNREAD: Record<string, [string, string]> = {
  ".xls": ["in Excel's old .xls format", ".xlsx"],
  ".xlsb": ["in Excel's binary .xlsb format", ".xlsx"],
  ".ppt": ["a PowerPoint presentation", "PDF"],
  ".pptx": ["a PowerPoint presentation", "PDF"],
  ".odt": ["an OpenDocument text (.odt)", ".docx or PDF"],
  ".ods": ["an OpenDocument spreadsheet (.ods)", ".xlsx"],
  ".odp": ["an OpenDocument presentation (.odp)", "PDF"],
  ".rtf": ["in Rich Text Format (.rtf)", ".docx or PDF"],
  ".mht": ["a web archive (.mht)", ".xlsx, .docx or PDF"],
  ".pages": ["an Apple Pages document", ".docx or PDF"],
  ".numbers": ["an Apple Numbers spreadsheet", ".xlsx"],
  ".epub": ["an EPUB book", "PDF"],
};

const extensionByMediaType: Record<string, string> = {
  "application/vnd.oasis.opendocument.text": ".odt",
  "application/vnd.oasis.opendocument.spreadsheet": ".ods",
  "application/vnd.oasis.opendocument.presentation": ".odp",
  "application/epub+zip": ".epub",
};

/** The signature of the container that Office 97 to 2003 files and password-protected newer files share. */
const COMPOUND_FILE = "d0cf11e0a1b11ae1";

const SAMPLE_BYTES = 4096;
const HTML_TAG = /^(?:html|head|meta|title|style|link|body|table|div|p|h[1-6]|br|span|font|center|b)$/i;

const extensionOf = (name: string) => extname(name).toLowerCase();

function refusal(extension: string): Error {
  if (extension === ".doc")
    return badFile("old_word", "This is in Word's old .doc format. Save it as .docx or PDF, and upload that.");
  const [kind, instead] = UNREAD[extension] ?? [];
  const message = kind
    ? `This is ${kind}, which is not supported. Save it as ${instead}, and upload that.`
    : `This type of file is not supported. Upload a file whose name ends in ${Object.keys(formatByExtension).join(", ")}.`;
  return badFile("unknown_type", message);
}

async function archiveFormat(bytes: Buffer, extension: string): Promise<Format> {
  const program = PROGRAMS[formatByExtension[extension] ?? "text"] ?? "ZIP";
  const archive = (await import("./archive.ts")).openArchive(bytes, program);
  const has = (start: string) => archive.names.some((name) => name.startsWith(start));
  if (has("word/")) return "word";
  if (has("xl/workbook.bin")) throw refusal(".xlsb");
  if (has("xl/")) return "excel";
  if (has("ppt/")) throw refusal(".pptx");
  const kind = extensionByMediaType[archive.bytes("mimetype")?.toString("latin1", 0, 100) ?? ""] ?? extension;
  if (UNREAD[kind]) throw refusal(kind);
  throw badFile("unknown_type", "This is a ZIP archive. Unpack it, and upload the documents in it.");
}

function compoundFileRefusal(bytes: Buffer, extension: string): Error {
  const has = (stream: string) => bytes.includes(stream, 0, "utf16le");
  if (has("EncryptedPackage"))
    return badFile("encrypted", "This file is encrypted. Save a copy with no password, and upload that.");
  // One such file can embed another, so a name that fits is believed first.
  if (extension === ".doc" || UNREAD[extension]) return refusal(extension);
  if (has("WordDocument")) return refusal(".doc");
  if (has("PowerPoint Document")) return refusal(".ppt");
  return refusal(has("Workbook") ? ".xls" : extension);
}

/** Exports often give a web page or CSV the name of an Office file, so that Excel or Word opens it. */
function disguisedFormat(bytes: Buffer, extension: string): Format | undefined {
  const start = decodeText(bytes.subarray(0, SAMPLE_BYTES)).trimStart();
  if (/[^\P{Cc}\t\n\r]/u.test(start)) return undefined;
  if (start.startsWith("{\\rtf")) throw refusal(".rtf");
  if (/^MIME-Version:/i.test(start)) throw refusal(".mht");
  const isSheet = extension.startsWith(".xls");
  const misnamed = (kind: string, advice: string) =>
    badFile("unknown_type", `This is ${kind}, although its name ends in ${extension}. ${advice}, and upload that.`);
  const saveAgain = isSheet ? "Open it in Excel, save it as .xlsx" : "Open it in Word, save it as .docx";
  if (start.startsWith("<")) {
    const [, tag = ""] = /<(?:!doctype\s+)?([a-z][\w:]*)/i.exec(start) ?? [];
    if (!HTML_TAG.test(tag)) throw misnamed("XML", saveAgain);
    if (start.includes("Excel Workbook Frameset"))
      throw misnamed("a web page whose sheets are in other files", saveAgain);
    return "html";
  }
  if (start.startsWith("ID;P")) throw misnamed("a SYLK file", saveAgain);
  if (isSheet && start.split(/[\r\n]/).filter((line) => /[\t;,|]/.test(line)).length > 1) return "csv";
  throw misnamed("plain text", "Give it a name that ends in .txt");
}

/** Returns the format of an upload that was sent as text. */
export function formatOfText(name: string): Format {
  const format = formatByExtension[extensionOf(name)] ?? "markdown";
  if (format === "pdf" || PROGRAMS[format])
    throw invalidField("text", `cannot hold a ${extensionOf(name)} file. Send its bytes as base64`);
  return format;
}

/** A stray zero byte is only a control character. Many of them are not text in the encoding that was used. */
export const hasManyZeros = (text: string): boolean =>
  text.length - text.replaceAll("\0", "").length > 1 + text.length / 100;

/** Whether these bytes are not text in the encoding from which `text` was decoded. */
export const isMisread = (text: string, bytes: Buffer): boolean =>
  hasManyZeros(text) || (text.includes("\uFFFD") && !isUtf8(bytes));

const isPdf = (bytes: Buffer) => bytes.toString("latin1", 0, 5) === "%PDF-";
const isArchive = (bytes: Buffer) => bytes.toString("latin1", 0, 4) === "PK\x03\x04";
const isCompoundFile = (bytes: Buffer) => bytes.toString("hex", 0, 8) === COMPOUND_FILE;

/** Whether a file's text is something other than its decoded bytes, whether or not we can read its format. */
export function isDocument(name: string, bytes: Buffer): boolean {
  const extension = extensionOf(name);
  const isNamedSo = ["pdf", "word", "excel", "html"].includes(formatByExtension[extension] ?? "");
  return (
    isNamedSo ||
    extension === ".doc" ||
    extension in UNREAD ||
    isPdf(bytes) ||
    isArchive(bytes) ||
    isCompoundFile(bytes)
  );
}

/** Returns the format of a file, or throws an error that says what the file is. */
export async function formatOfFile(name: string, bytes: Buffer): Promise<Format> {
  const extension = extensionOf(name);
  if (isPdf(bytes)) return "pdf";
  if (isArchive(bytes)) return archiveFormat(bytes, extension);
  if (isCompoundFile(bytes)) throw compoundFileRefusal(bytes, extension);
  const disguised = /^\.(?:xls|doc)x?$/.test(extension) ? disguisedFormat(bytes, extension) : undefined;
  const named = disguised ?? formatByExtension[extension];
  if (named) return named;
  throw refusal(extension);
}
