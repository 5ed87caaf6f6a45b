// The worker thread that parses an upload into a document.
import { hash } from "node:crypto";
import { megabytes } from "../../../platform/limits.ts";
import { tooLarge } from "../../../platform/streams.ts";
import { badFile, cleanText, type Parsed, type Piece, type Section } from "../document.ts";
import { HEADING_LENGTH } from "../limits.ts";
import { partLengths } from "../passages.ts";
import { serveRequests } from "../thread.ts";
import { extract, type Upload } from "./extract.ts";

const oneLine = (text: string) => cleanText(text).replace(/\s+/g, " ").trim().slice(0, HEADING_LENGTH).toWellFormed();

function joinPieces(pieces: Piece[]): { text: string; sections: Section[] } {
  let text = "";
  let path: NonNullable<Piece["heading"]>[] = [];
  const sections: Section[] = [];
  for (const { heading, page = null, text: raw } of pieces) {
    const body = cleanText(raw).replace(/^\n+/, "").trimEnd();
    if (!body) continue;
    if (heading)
      path = [...path.filter(({ level }) => level < heading.level), { ...heading, text: oneLine(heading.text) }];
    if (text) text += "\n\n";
    sections.push({ start: text.length, heading: path.map((above) => above.text).join(" > ") || null, page });
    text += body;
  }
  return { text, sections };
}

serveRequests(async (upload: Upload): Promise<Parsed> => {
  const { format, size, title, pieces } = await extract(upload);
  const { text, sections } = joinPieces(pieces);
  if (!text) throw badFile("empty", "This file has no text in it. Text in pictures, or made by a script, is skipped.");
  if (Buffer.byteLength(text) > megabytes(upload.limitMb)) throw tooLarge("The document's text", upload.limitMb);

  const content = {
    title: oneLine(title ?? "") || sections[0]?.heading || upload.name,
    text,
    sections: { sections, parts: partLengths(text, sections) },
  };
  return { ...content, format, size, digest: hash("sha256", JSON.stringify(content)) };
});
