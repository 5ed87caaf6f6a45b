// Tells a scanned page from a typed or a blank one. A scan may have a little text, such as a stamped header or a page
// number, so what decides is whether much of the page is a picture with no text on it.
import type { Drawing } from "./drawing.ts";
import type { TextItem } from "./parts.ts";

/** The share of each edge of a page in which headers, footers and stamps lie. */
const MARGIN = 0.1;
/** A page with more letters and digits than this inside its margins is typed. A stamp has fewer. */
const STAMP_LETTERS = 120;
/** The share of a page that pictures must cover, if the page has some text or has none. A logo covers less. */
const COVER = { withText: 0.25, alone: 0.02 };
/** Text that was turned into outlines takes more numbers to draw than this. Rules and frames take fewer. */
const OUTLINE_NUMBERS = 2000;

const countLetters = (items: TextItem[]) =>
  items.reduce((sum, { str }) => sum + str.replace(/[^\p{L}\p{N}]/gu, "").length, 0);

/** Counts the letters and digits on a page, and those of them that are inside its margins. */
export function measureText(items: TextItem[], [left = 0, bottom = 0, right = 0, top = 0]: number[]) {
  const isInside = (share: number, margin: number) => share > margin && share < 1 - margin;
  const inner = items.filter(({ transform: [a = 0, b = 0, , , x = 0, y = 0] }) =>
    // The header of a page in landscape runs along its side.
    isInside(Math.abs(a) >= Math.abs(b) ? (y - bottom) / (top - bottom) : (x - left) / (right - left), MARGIN),
  );
  return { all: countLetters(items), body: countLetters(inner) };
}

/** Whether a page is a scan or a picture. */
export function isScan({ cover, outlines, hasOcr }: Drawing, text: ReturnType<typeof measureText>): boolean {
  if (text.body > STAMP_LETTERS || (hasOcr && text.all > 0)) return false;
  return cover >= (text.all > 0 ? COVER.withText : COVER.alone) || (text.body === 0 && outlines > OUTLINE_NUMBERS);
}
