import { getDocumentProxy } from "unpdf";
import { CountersignError } from "../../../../platform/errors.ts";
import { asObject } from "../../../../platform/json.ts";
import { badFile, type Extracted, inWords, type Piece } from "../../document.ts";
import { createBudget } from "../tables/grid.ts";
import { type Pdf, readDrawing } from "./drawing.ts";
import { toItems } from "./items.ts";
import { inReadingOrder } from "./order.ts";
import { startPages } from "./pages.ts";
import { toParts } from "./parts.ts";
import { isScan, measureText } from "./scans.ts";

/** Stands in a scanned page, so that a reader does not assume that the document is complete. */
const NOTES = {
  alone: "[This page has no text. If it is a scan or a picture, its content is missing here.]",
  withText: "[The rest of this page is a scan or a picture, and its content is missing here.]",
};

/** Matches what programs put in place of a title: a word for none, or the name of the file that was printed. */
const NO_TITLE =
  /^[([]?(?:anonymous|unspecified|unknown|none|no title|title|about:blank|PowerPoint[ -]Pr\p{L}+|(?:untitled(?: document| spreadsheet| presentation)?|unbenannt|ohne titel|sans titre|sin título|do[ck]ument|book|mappe|slide|folie)[ -]?\d*)[)\]]?$|^Microsoft (?:Office )?\w+ - |\.(?:doc[xm]?|xls[xm]?|pptx?|od[tsp]|rtf|txt|html?|pdf|dvi|indd)$/iu;

const unmappedFont = () =>
  badFile(
    "unmapped_font",
    "This PDF has a Chinese, Japanese or Korean font with no map to Unicode, so text would be lost. Export it again as PDF/A-2u, or upload its source.",
  );

async function readPages(bytes: Buffer) {
  let lacksMap = false;
  // PDF.js asks this class for character maps that it does not bundle. Without the map, it drops that font's text.
  class BinaryDataFactory {
    async fetch({ kind }: { kind: string }): Promise<never> {
      lacksMap ||= kind === "cMapUrl";
      throw new Error("Nothing outside the file is read.");
    }
  }
  const open = (options: Parameters<typeof getDocumentProxy>[1]) =>
    getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, BinaryDataFactory, ...options });
  // Without stopAtErrors, a damaged page would be accepted with part of its text missing.
  const pdf = await open({ stopAtErrors: true });
  let withoutPictures: Pdf | undefined;
  try {
    // Without fontExtraProperties, PDF.js forgets the names of fonts.
    withoutPictures = await open({ maxImageSize: 0, disableFontFace: true, fontExtraProperties: true });
    const { Title, Creator } = asObject((await pdf.getMetadata()).info);
    const isSheet = Creator === "Calc";
    const readPage = startPages(createBudget(bytes.length), isSheet);
    const pieces: Piece[] = [];
    const unreadPages: number[] = [];
    let hasText = false;
    for (let number = 1; number <= pdf.numPages; number++) {
      const page = await pdf.getPage(number);
      const content = await page.getTextContent();
      const items = content.items.filter((item) => "str" in item);
      const text = measureText(items, page.view);
      page.cleanup();
      if (lacksMap) throw unmappedFont();
      const drawing = await readDrawing(await withoutPictures.getPage(number));
      // The drawing also loads the fonts of comments and form fields, whose text is not read.
      lacksMap = false;
      const parts = toParts(items, drawing.runs);
      const marked = toItems(isSheet ? parts : inReadingOrder(parts), content.styles, drawing.lines);
      const placed = { number, view: page.view, items: marked };
      for (const piece of readPage(placed, drawing.lines)) pieces.push({ ...piece, page: number });
      if (isScan(drawing, text)) {
        unreadPages.push(number);
        pieces.push({ text: text.all > 0 ? NOTES.withText : NOTES.alone, page: number });
        hasText ||= text.body > 0;
      } else hasText ||= text.all > 0;
    }
    return {
      title: typeof Title === "string" && !NO_TITLE.test(Title.trim()) ? Title : undefined,
      pieces,
      unreadPages,
      hasText,
    };
  } finally {
    await Promise.all([pdf.loadingTask.destroy(), withoutPictures?.loadingTask.destroy()]);
  }
}

/** Names the pages, with a run of them as a range: "Pages 2 and 5–9". */
function unreadWarning(pages: number[]): string {
  const firsts = pages.filter((page, at) => pages[at - 1] !== page - 1);
  const lasts = pages.filter((page, at) => pages[at + 1] !== page + 1);
  const ranges = inWords(
    firsts.flatMap((first, at) => {
      const last = lasts[at] ?? first;
      return last - first > 1 ? `${first}–${last}` : [...new Set([first, last])].map(String);
    }),
  );
  const which =
    pages.length > 1
      ? `Pages ${ranges} are scans or pictures, so their`
      : `Page ${ranges} is a scan or a picture, so its`;
  return `${which} content is missing. Run text recognition (OCR) on the PDF, and upload it again.`;
}

export async function readPdf(bytes: Buffer): Promise<Extracted> {
  const { hasText, ...read } = await readPages(bytes).catch((error) => {
    if (error instanceof CountersignError) throw error;
    throw error instanceof Error && error.name === "PasswordException"
      ? badFile("encrypted", "This PDF is encrypted. Save a copy with no password, and upload that.")
      : badFile("damaged", "This PDF is damaged or cut short, or is not a PDF. Export it again, and upload that.");
  });
  if (hasText) return { ...read, warnings: read.unreadPages.length > 0 ? [unreadWarning(read.unreadPages)] : [] };
  throw badFile(
    "no_text",
    "This PDF has no text: it looks like a scan. Run text recognition (OCR) on it, and upload the result.",
  );
}
