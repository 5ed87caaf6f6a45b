// Cuts each page into tables and the text around them.
import type { Piece } from "../../document.ts";
import type { Spend } from "../tables/grid.ts";
import type { Line } from "./drawing.ts";
import { type Item, itemsText, toWords } from "./lines.ts";
import { footnotesStart, type Page, startMargins } from "./margins.ts";
import { findRows, type Row } from "./rows.ts";
import { findRuledTables } from "./ruled.ts";
import { findSheetRows } from "./sheets.ts";
import { findTables, toTable } from "./tables.ts";
import { startTables } from "./writing.ts";

const prose = (items: Item[]): Piece[] => (items.some(({ str }) => str.trim()) ? [{ text: itemsText(items) }] : []);
const aside = (items: Item[]): Piece[] => prose(items).map((piece) => ({ ...piece, isAside: true }));
const itemsOf = (rows: Row[]) => rows.flat().flatMap((box) => box.items);

/** Returns a reader of pages. Give it the pages in order, because a table can go on from the page before. */
export function startPages(spend: Spend, isSheet: boolean): (page: Page, lines: Line[]) => Piece[] {
  const divide = startMargins();
  const tables = startTables(spend);

  /** Adds to a page's pieces some text that is in no ruled table, up to the end of its last table. Returns the rest. */
  function addTables(pieces: Piece[], items: Item[]): Item[] {
    const rows = isSheet ? findSheetRows(items) : findRows(items);
    let done = 0;
    for (const { from, end, columns } of findTables(rows)) {
      const start = pieces.length === 0 ? tables.restStart(rows, from) : from;
      const before = [...pieces, ...prose(itemsOf(rows.slice(done, start)))];
      const continued = tables.continue(toTable(rows.slice(start, end), columns), before);
      const table = continued ?? tables.start(toTable(rows.slice(from, end), columns));
      if (!table) continue;
      pieces.push(...prose(itemsOf(rows.slice(done, continued ? start : from))), ...table);
      done = end;
    }
    return itemsOf(rows.slice(done));
  }

  function addText(pieces: Piece[], items: Item[]): void {
    const rest = addTables(pieces, items);
    pieces.push(...prose(rest));
  }

  return (page, lines) => {
    const { header, body, footer } = divide(page, tables.header());
    const pieces: Piece[] = [];
    let rest = body;
    for (const table of findRuledTables(body, lines)) {
      const words = toWords(rest);
      const at = words.findIndex(({ first }) => table.items.has(first));
      const { before = [], after = [] } = Object.groupBy(words, ({ first }, index) => {
        if (table.items.has(first)) return "inside";
        return (isSheet ? first.top < table.top : index < at) ? "before" : "after";
      });
      addText(
        pieces,
        before.flatMap(({ items }) => items),
      );
      const own = tables.continue(table, pieces) ?? tables.start(table);
      if (own) pieces.push(...own);
      else addText(pieces, [...table.items]);
      rest = after.flatMap(({ items }) => items);
    }
    const last = addTables(pieces, rest);
    const notes = footnotesStart(last, body);
    pieces.push(...prose(last.slice(0, notes)), ...aside(last.slice(notes)));
    if (pieces.every(({ tableHeader }) => tableHeader === undefined)) tables.forget();
    return [...aside(header), ...pieces, ...aside(footer)];
  };
}
