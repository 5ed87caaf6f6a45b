// Finds the tables among a page's rows from the positions of their text.
import { median } from "../../sorted.ts";
import type { GridRow } from "../tables/grid.ts";
import { findColumns, isListMarker, isNumber, isTableRow, linesUp, placeCells } from "./columns.ts";
import { overlaps, type Span } from "./geometry.ts";
import { isBold, itemsText } from "./lines.ts";
import { type Box, ROW_GAP, type Row } from "./rows.ts";

export interface Table {
  columns: Span[];
  /** Whether the table stands in the columns of another. */
  fits(columns: Span[]): boolean;
  rowsIn(columns: Span[]): GridRow[];
}

/** A line that is more font sizes than this above a table may be no part of it. */
const APART = 2.5;
/** The most lines in a row that can lie inside a table without being split into cells. */
const LONE_LINES = 4;
const MOST_COLUMNS = 100;
/** The narrowest column of prose, in font sizes. */
const PROSE_WIDTH = 10;

const textOf = ({ items }: Box) => itemsText(items).trim();

/** Whether a row may be paragraphs in the columns of a page: it starts with a paragraph, and has no amount. */
function mayBeProse(row: Row): boolean {
  const cells = row.filter((box, at) => at === row.length - 1 || !isListMarker(box));
  const [first] = cells;
  if (!first || first.bottom === first.top || first.right - first.left < first.size * PROSE_WIDTH) return false;
  return !cells.some(isNumber);
}

/** Whether a row's second cell reads on from its first, with the rest of a sentence or with a later clause. */
function readsOn(row: Row): boolean {
  const [first = "", second = ""] = row.map(textOf);
  const [number, later] = [first, second].map((text) => /^\d+(?:\.\d*)+(?=\s)/.exec(text)?.[0]);
  return (number && later && number !== later) || (/^\p{Ll}.*\./su.test(second) && /[\p{L},-]$/u.test(first));
}

/** Returns the distance between two rows, in font sizes. */
const gapBetween = (above: Row, row: Row) =>
  (Math.min(...row.map(({ top }) => top)) - Math.max(...above.map(({ bottom }) => bottom))) / (row[0]?.size ?? 0);

export const follows = (above: Row, row: Row): boolean => Math.abs(gapBetween(above, row)) < ROW_GAP;

/** Whether the first row is a line above the table, such as the page's header: it has fewer cells, and stands apart. */
function isApart(rows: Row[]): boolean {
  const [first = [], second = []] = rows;
  const [gap = 0, ...others] = rows.slice(1).map((row, at) => gapBetween(rows[at] ?? [], row));
  const usual = median(others) ?? Infinity;
  // A header whose first cell is empty has fewer cells too.
  const startsAtLeft = (first[0]?.left ?? 0) < (second[0]?.right ?? 0);
  return startsAtLeft && gap > Math.max(APART, usual * 1.3) && rows.some((row) => row.length > first.length);
}

/** Returns the index after the last row of the table that starts at `from`. */
function tableEnd(rows: Row[], from: number): number {
  const gutter = rows[from]?.[1]?.left ?? 0;
  let [end, fullest] = [from + 1, rows[from] ?? []];
  for (let at = end; at - end <= LONE_LINES; at++) {
    const [above, row] = [rows[at - 1], rows[at]];
    const [first, second] = row ?? [];
    if (!above || !row || !first || row.length > MOST_COLUMNS || !follows(above, row)) break;
    // A line that runs across the first gap between columns is prose, or the title of the next table.
    if (!second && first.left < gutter - first.size && first.right > gutter + first.size) break;
    if (second && mayBeProse(row) && (!linesUp(row, fullest) || readsOn(row))) break;
    if (row.length >= fullest.length) fullest = row;
    const staysInside = at === end && (second ?? first).left >= gutter - first.size;
    if (isTableRow(row) || staysInside) end = at + 1;
  }
  return end;
}

/** Whether the rows are justified prose: single words with wide gaps, whose lines all end at the same edge. */
function isJustified(rows: Row[]): boolean {
  const split = rows.filter((row) => row.length > 1);
  const wordsOf = (row: Row) => row.map(textOf);
  const lines = split.filter((row) => wordsOf(row).every((word) => !/\s/.test(word)));
  const edge = lines[lines.length >> 1]?.at(-1)?.right ?? 0;
  const lastWords = lines
    .filter((row) => Math.abs((row.at(-1)?.right ?? 0) - edge) < 1)
    .map((row) => wordsOf(row).at(-1) ?? "")
    .filter((word) => !/\d/.test(word));
  return lastWords.length > split.length / 2 && new Set(lastWords.map(({ length }) => length)).size > 1;
}

/** Yields each run of rows that may be a table. `end` is the index after its last row. */
export function* findTables(rows: Row[]): Generator<{ from: number; end: number; columns: Span[] }> {
  for (let from = 0; from < rows.length; from++) {
    const row = rows[from] ?? [];
    if (!isTableRow(row) || row.length > MOST_COLUMNS || mayBeProse(row)) continue;
    const end = tableEnd(rows, from);
    const part = rows.slice(from, end);
    if (isApart(part)) continue;
    if (!isJustified(part)) yield { from, end, columns: findColumns(part) };
    from = end - 1;
  }
}

export const toTable = (rows: Row[], own: Span[]): Table => ({
  columns: own,
  fits: (columns) =>
    own.length * 2 > columns.length && own.every((span) => columns.filter((each) => overlaps(each, span)).length === 1),
  rowsIn: (columns) => rows.map((row) => ({ cells: placeCells(row, columns), isMarked: row.every(isBold) })),
});
