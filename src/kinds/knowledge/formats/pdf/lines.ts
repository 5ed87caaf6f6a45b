// Joins the items of text that PDF.js finds on a page into lines.

/**
 * Fonts often map a glyph to its shape instead of its letter, such as a Han radical or an Arabic letter's joined form.
 */
const LOOKALIKES = /[\u2E80-\u2FDF\uFB1D-\uFDFF\uFE70-\uFEFC]/g;

export interface Item {
  str: string;
  dir: string;
  hasEOL: boolean;
  transform: number[];
  width: number;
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

export function itemsText(items: Item[]): string {
  const lines: Item[][] = [[]];
  for (const item of items) {
    lines.at(-1)?.push(item);
    if (item.hasEOL) lines.push([]);
  }
  return lines.map(lineText).join("\n");
}
