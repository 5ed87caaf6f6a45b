// Tells a scanned page from a typed or a blank one. A scan may have a little text, such as a stamped header or a page
// number, so what decides is whether much of the page is a picture with no text on it.
import { type getDocumentProxy, getResolvedPDFJS } from "unpdf";
import type { Item } from "./lines.ts";

export type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Page = Awaited<ReturnType<Pdf["getPage"]>>;

/** The share of each edge of a page in which headers, footers and stamps lie. */
const MARGIN = 0.1;
/** A page with more letters and digits than this inside its margins is typed. A stamp has fewer. */
const STAMP_LETTERS = 120;
/** The share of a page that pictures must cover, if the page has some text or has none. A logo covers less. */
const COVER = { withText: 0.25, alone: 0.02 };
/** Text that was turned into outlines takes more numbers to draw than this. Rules and frames take fewer. */
const OUTLINE_NUMBERS = 2000;
/** The text rendering mode in which OCR lays its invisible text over a scan. */
const INVISIBLE = 3;

const countLetters = (items: Item[]) =>
  items.reduce((sum, { str }) => sum + str.replace(/[^\p{L}\p{N}]/gu, "").length, 0);

/** Counts the letters and digits on a page, and those of them that are inside its margins. */
export function measureText(items: Item[], [left = 0, bottom = 0, right = 0, top = 0]: number[]) {
  const isInside = (share: number, margin: number) => share > margin && share < 1 - margin;
  const inner = items.filter(({ transform: [a = 0, b = 0, , , x = 0, y = 0] }) =>
    // The header of a page in landscape runs along its side.
    isInside(Math.abs(a) >= Math.abs(b) ? (y - bottom) / (top - bottom) : (x - left) / (right - left), MARGIN),
  );
  const body = countLetters(inner);
  return { all: countLetters(items), body, isTyped: body > STAMP_LETTERS };
}

/**
 * Measures what a page draws. The page must come from a document that was opened with `maxImageSize: 0`, so that no
 * picture is decoded. A picture fills the unit square, so it still shows as a transformation with nothing after it.
 */
async function measureDrawing(page: Page) {
  const { OPS } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList();
  const scaleOf = ([a = 1, b = 0, c = 0, d = 1]: Iterable<number> = []) => Math.abs(a * d - b * c);
  const saved: number[] = [];
  let [scale, pending, pictures, outlines, hasOcr] = [1, 0, 0, 0, false];
  for (const [at, operator] of fnArray.entries()) {
    const values = argsArray[at];
    if (operator === OPS.save || operator === OPS.paintFormXObjectBegin) saved.push(scale);
    if (operator === OPS.paintFormXObjectBegin) scale *= scaleOf(values[0] ?? undefined);
    if (operator === OPS.transform) pending = scale *= scaleOf(values);
    if (operator === OPS.restore || operator === OPS.paintFormXObjectEnd) {
      pictures += pending;
      [scale, pending] = [saved.pop() ?? 1, 0];
    }
    if (operator === OPS.constructPath) outlines += values[1]?.[0]?.length ?? 0;
    if (operator === OPS.constructPath || operator === OPS.shadingFill) pending = 0;
    if (operator === OPS.setTextRenderingMode) hasOcr ||= values[0] === INVISIBLE;
  }
  const [left = 0, bottom = 0, right = 1, top = 1] = page.view;
  return { cover: (pictures + pending) / ((right - left) * (top - bottom)), outlines, hasOcr };
}

/** Whether a page that has little or no text is a scan or a picture. */
export async function isScan(page: Page, text: ReturnType<typeof measureText>): Promise<boolean> {
  const { cover, outlines, hasOcr } = await measureDrawing(page);
  page.cleanup();
  if (hasOcr && text.all > 0) return false;
  return cover >= (text.all > 0 ? COVER.withText : COVER.alone) || (text.body === 0 && outlines > OUTLINE_NUMBERS);
}
