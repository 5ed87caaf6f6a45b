// Sets a page's header, footer and footnotes apart from its body, so that they interrupt no table or clause.
import { median } from "../../sorted.ts";
import { placeOf } from "./geometry.ts";
import { type Item, itemsText, toWords } from "./lines.ts";

/** In points: headers and footers lie this close to the edge of a page. */
const MARGIN = 90;
/** Matches a page's number, as in "Page 2" or "Seite 2". */
const PAGE_NUMBER = /^(?:.*[-–|,·] )?(?:page|seite|p[aá]gina|strona|sida?e?) \d+(?: ?(?:\/|\p{L}{1,3}) ?\d+)?$/iu;
const NOTE_MARK = /^(?:\d{1,3}(?![\d.,)])|[*†‡])/;
/** A footnote's type is at most this size, as a share of the body's. */
const SMALLER = 0.95;

export interface Page {
  number: number;
  /** The corners of the page. */
  view: number[];
  items: Item[];
}

function marginOf({ transform: [a = 1, b = 0], top }: Item, [x = 0, y = 0, u = 0, v = 0]: number[]) {
  const edges = [placeOf([a, b, 0, 1, x, y]).top, placeOf([a, b, 0, 1, u, v]).top];
  if (top < Math.min(...edges) + MARGIN) return "header";
  return top > Math.max(...edges) - MARGIN ? "footer" : undefined;
}

/** Returns the lines near the edges of a page. A line has the same `key` on each page that repeats it. */
function outerLines({ items, view, number }: Page) {
  const outer = toWords(items).filter(({ first }) => marginOf(first, view));
  return [...Map.groupBy(outer, ({ first }) => Math.round(first.top))].map(([top, words]) => {
    const text = words.map(({ first }) => first.str.trim()).join(" ");
    return {
      words,
      key: `${top} ${text.replace(new RegExp(`(?<![\\d.,])${number}(?![\\d.,])`), "#")}`,
      hasNumber: words.some(({ items }) => PAGE_NUMBER.test(itemsText(items).trim())),
    };
  });
}

/** Returns the index at which the footnotes begin in the last text of a page: numbered lines in smaller type. */
export function footnotesStart(last: Item[], body: Item[]): number {
  const usual = median(body.flatMap(({ str, size }) => Array<number>(str.length).fill(size))) ?? 0;
  const lastUsual = last.findLastIndex(({ str, size }) => str.trim() && size > usual * SMALLER);
  const startsLine = (at: number) => at === 0 || last[at - 1]?.hasEOL;
  const start = last.findIndex(({ str }, at) => at > lastUsual && startsLine(at) && NOTE_MARK.test(str));
  return start < 0 ? last.length : start;
}

/** Returns a divider of pages. Give it the pages in order, each with the header of the table that may go on there. */
export function startMargins() {
  const seen = new Set<string>();
  return (page: Page, tableHeader: string) => {
    const running = new Map<Item, ReturnType<typeof marginOf>>();
    for (const { words, key, hasNumber } of outerLines(page)) {
      const isHeading = words.every(({ first }) => tableHeader.includes(first.str.trim()));
      if (hasNumber || (seen.has(key) && !isHeading))
        for (const { first, items } of words) for (const item of items) running.set(item, marginOf(first, page.view));
      seen.add(key);
    }
    const { header = [], footer = [], body = [] } = Object.groupBy(page.items, (item) => running.get(item) ?? "body");
    return { header, body, footer };
  };
}
