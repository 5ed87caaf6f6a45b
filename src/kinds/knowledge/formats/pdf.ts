import { getDocumentProxy } from "unpdf";
import { asObject } from "../../../platform/json.ts";
import { badFile, type Extracted, type Piece } from "../document.ts";

/**
 * Fonts often map a glyph to its shape instead of its letter, such as a Han radical or an Arabic letter's joined form.
 */
const LOOKALIKES = /[\u2E80-\u2FDF\uFB1D-\uFDFF\uFE70-\uFEFC]/g;

interface Item {
  str: string;
  dir: string;
  hasEOL: boolean;
  transform: number[];
}

/**
 * Joins the items of a line in reading order. Some programs, such as Chromium, draw Arabic and Hebrew from left to
 * right.
 */
function lineText(items: Item[]): string {
  const fragments = items.map(({ str }) => str);
  const kinds = items.map(({ str, dir }) => (dir === "rtl" ? "R" : /\p{L}/u.test(str) ? "L" : "-")).join("");
  const left = (at: number) => items[at]?.transform[4] ?? 0;
  for (const { 0: run, index } of kinds.matchAll(/R(?:-*R)+/g)) {
    if (left(index) < left(index + run.length - 1))
      fragments.splice(index, run.length, ...fragments.slice(index, index + run.length).reverse());
  }
  return fragments.join("").replace(LOOKALIKES, (glyph) => glyph.normalize("NFKC"));
}

function pageText(items: Item[]): string {
  const lines: Item[][] = [[]];
  for (const item of items) {
    lines.at(-1)?.push(item);
    if (item.hasEOL) lines.push([]);
  }
  return lines.map(lineText).join("\n");
}

async function readPages(bytes: Buffer): Promise<Extracted & { lacksMap: boolean }> {
  let lacksMap = false;
  // PDF.js asks this class for character maps that it does not bundle. Without the map, it drops that font's text.
  class BinaryDataFactory {
    async fetch({ kind }: { kind: string }): Promise<never> {
      lacksMap ||= kind === "cMapUrl";
      throw new Error("Nothing outside the file is read.");
    }
  }
  // Without stopAtErrors, a damaged page would be accepted with part of its text missing.
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, stopAtErrors: true, BinaryDataFactory });
  try {
    const pieces: Piece[] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      const { items } = await page.getTextContent();
      pieces.push({ page: number, text: pageText(items.filter((item) => "str" in item)) });
      page.cleanup();
    }
    const { Title } = asObject((await pdf.getMetadata()).info);
    return { title: typeof Title === "string" ? Title : undefined, pieces, lacksMap };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

/** Stands in for a page without text, so that a reader does not assume that the document is complete. */
const NO_TEXT = "[This page has no text. If it is a scan or a picture, its content is missing here.]";

const hasText = ({ text }: Piece) => /[\p{L}\p{N}]/u.test(text);

export async function readPdf(bytes: Buffer): Promise<Extracted> {
  const read = await readPages(bytes).catch((error) => {
    throw error instanceof Error && error.name === "PasswordException"
      ? badFile("encrypted", "This PDF is encrypted. Save a copy with no password, and upload that.")
      : badFile("damaged", "This PDF is damaged or cut short, or is not a PDF. Export it again, and upload that.");
  });
  if (read.lacksMap) {
    throw badFile(
      "unmapped_font",
      "This PDF has a Chinese, Japanese or Korean font with no map to Unicode, so text would be lost. Export it again as PDF/A-2u, or upload its source.",
    );
  }
  if (read.pieces.some(hasText))
    return { ...read, pieces: read.pieces.map((piece) => (hasText(piece) ? piece : { ...piece, text: NO_TEXT })) };
  throw badFile(
    "no_text",
    "This PDF has no text: it looks like a scan. Run text recognition (OCR) on it, and upload the result.",
  );
}
