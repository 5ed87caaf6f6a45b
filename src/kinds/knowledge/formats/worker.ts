// The worker thread that parses an upload into a document.
import { hash } from "node:crypto";
import { megabytes } from "../../../platform/limits.ts";
import { tooLarge } from "../../../platform/streams.ts";
import {
  badFile,
  cleanText,
  type Parsed,
  type Piece,
  type Section,
  type TableSpan,
  type TextSpan,
} from "../document.ts";
import { HEADING_LENGTH } from "../limits.ts";
import { type Structure, withParts } from "../passages.ts";
import { serveRequests } from "../thread.ts";
import { extract, type Upload } from "./extract.ts";

const oneLine = (text: string) => cleanText(text).replace(/\s+/g, " ").trim().slice(0, HEADING_LENGTH).toWellFormed();

function joinPieces(pieces: Piece[]): Structure & { text: string } {
  let text = "";
  let path: NonNullable<Piece["heading"]>[] = [];
  const sections: Section[] = [];
  const tables: TableSpan[] = [];
  const asides: TextSpan[] = [];
  for (const { heading, page = null, text: raw, tableHeader, isTight, isAside } of pieces) {
    const body = cleanText(raw).replace(/^\n+/, "").trimEnd();
    if (!body) continue;
    if (heading)
      path = [...path.filter(({ level }) => level < heading.level), { ...heading, text: oneLine(heading.text) }];
    const startsSection = heading || page !== sections.at(-1)?.page;
    if (text) text += isTight && !startsSection ? "\n" : "\n\n";
    const start = text.length;
    if (startsSection) sections.push({ start, heading: path.map((above) => above.text).join(" > ") || null, page });
    if (tableHeader !== undefined) tables.push({ start, end: start + body.length, header: cleanText(tableHeader) });
    if (isAside) asides.push({ start, end: start + body.length });
    text += body;
  }
  return { text, sections, tables, asides };
}

serveRequests(async (upload: Upload): Promise<Parsed> => {
  const { format, size, title, pieces, unreadPages = [], warnings = [] } = await extract(upload);
  const { text, ...structure } = joinPieces(pieces);
  if (!text) {
    const reason = warnings.join(" ") || "Text in pictures, or made by a script, is skipped.";
    throw badFile("empty", `This file has no text in it. ${reason}`);
  }
  if (Buffer.byteLength(text) > megabytes(upload.limitMb)) throw tooLarge("The document's text", upload.limitMb);

  const content = {
    title: oneLine(title ?? "") || structure.sections[0]?.heading || upload.name,
    text,
    sections: withParts(text, structure),
    unreadPages,
    warnings: warnings.map(cleanText),
  };
  return { ...content, format, size, digest: hash("sha256", JSON.stringify(content)) };
});
