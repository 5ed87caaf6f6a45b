// Joins the items of text that PDF.js finds on a page into lines.
import { joinMarked, type MarkedText } from "../marks.ts";
import type { Glyph } from "./drawing.ts";
import type { Matrix, Place, Span } from "./geometry.ts";

/**
 * Fonts often map a glyph to its shape instead of its letter, such as a Han radical or an Arabic letter's joined form.
 */
const LOOKALIKES = /[\u2E80-\u2FDF\uFB1D-\uFDFF\uFE70-\uFEFC]/g;

export interface Item extends Place, Span, Pick<Glyph, "follows"> {
  str: string;
  /** The same text, with its marks. */
  runs: MarkedText[];
  dir: string;
  hasEOL: boolean;
  transform: Matrix;
  /** The text together with a space that is drawn at either end. */
  reach: Span;
  isBold: boolean;
  /** The distance between lines that the font asks for, in font sizes. */
  lineHeight: number;
}

/** An item with text, and the spaces and line breaks that follow it. */
export interface Word<Text = Item> {
  first: Text;
  items: Text[];
}

export function toWords<Text extends { str: string }>(items: Text[]): Word<Text>[] {
  const words: Word<Text>[] = [];
  for (const item of items) {
    if (item.str.trim()) words.push({ first: item, items: [item] });
    else words.at(-1)?.items.push(item);
  }
  return words;
}

export const isBold = ({ items }: { items: Item[] }): boolean => items.every((item) => item.isBold || !item.str.trim());

/**
 * Returns the runs of a line in reading order. Some programs, such as Chromium, draw Arabic and Hebrew from left to
 * right.
 */
function lineRuns(items: Item[]): MarkedText[] {
  const fragments = items.map(({ runs }) => runs);
  const kinds = items.map(({ str, dir }) => (dir === "rtl" ? "R" : /\p{L}/u.test(str) ? "L" : "-")).join("");
  const left = (at: number) => items[at]?.left ?? 0;
  for (const { 0: run, index } of kinds.matchAll(/R(?:-*R)+/g)) {
    if (left(index) < left(index + run.length - 1))
      fragments.splice(index, run.length, ...fragments.slice(index, index + run.length).reverse());
  }
  return fragments.flat().filter(({ text }) => text);
}

function lineText(items: Item[]): string {
  // A space is struck out if the words on both sides are.
  const runs = lineRuns(items).map((run, at, all) =>
    run.text === " " ? { ...run, struck: all[at - 1]?.struck && all[at + 1]?.struck } : run,
  );
  return joinMarked(runs).replace(LOOKALIKES, (glyph) => glyph.normalize("NFKC"));
}

/** A date or a code that wraps after its hyphen is still one word. */
export const cellText = (items: Item[]): string => itemsText(items).replace(/(?<=[\p{L}\d]-)\n(?=[\p{Lu}\d])/gu, "");

export function itemsText(items: Item[]): string {
  const lines: Item[][] = [[]];
  for (const item of items) {
    lines.at(-1)?.push(item);
    if (item.hasEOL) lines.push([]);
  }
  return lines.map(lineText).join("\n");
}
