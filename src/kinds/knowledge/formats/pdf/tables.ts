// Cuts a page into tables and the text around them.
import type { Piece } from "../../document.ts";
import { gridPieces, SEPARATOR, type Spend } from "../tables/grid.ts";
import { findColumns, isNumber, linesUp, placeCells } from "./columns.ts";
import { overlaps, type Span } from "./geometry.ts";
import { type Item, itemsText } from "./lines.ts";
import { type Box, findRows, type Row } from "./rows.ts";

/** Matches the number or bullet of a list item, which a gap also separates from its text. */
const LIST_MARKER =
  /^(?:\(?\p{L}{1,4}[.)]|(?:§ ?|\p{L}+\.? )?\(?(?:\d{1,3}|[IVX]+)(?:\.\d{1,2})*[.)]?(?:\(\w+\))?|[^\p{L}\p{N}])$/u;
/** The widest space between two rows of a table, in font sizes. */
const ROW_GAP = 4;
/** The most lines in a row that can lie inside a table without being split into cells. */
const LONE_LINES = 4;
const MOST_COLUMNS = 100;
/** The narrowest column of prose, in font sizes. */
const PROSE_WIDTH = 10;

const textOf = ({ items }: Box) => itemsText(items).trim();

/** Whether a row may be paragraphs in the columns of a page: it starts with a paragraph, and has no amount. */
function mayBeProse(row: Row): boolean {
  const cells = row.filter((box, at) => at === row.length - 1 || !LIST_MARKER.test(textOf(box)));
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

function isTableRow([first, second, third]: Row): boolean {
  if (!first || !second) return false;
  return Boolean(third) || !LIST_MARKER.test(itemsText(first.items).trim()) || !/\p{L}/u.test(itemsText(second.items));
}

function follows(above: Row, row: Row): boolean {
  const gap = Math.min(...row.map(({ top }) => top)) - Math.max(...above.map(({ bottom }) => bottom));
  return Math.abs(gap) < (row[0]?.size ?? 0) * ROW_GAP;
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

/** Whether a row has values, so that it cannot be a header. A year can name a column. */
const hasValues = (row: Row) => row.some((box) => isNumber(box) && !/^\s*(19|20)\d\d\s*$/.test(itemsText(box.items)));

/** Whether a row is the rest of one that began on the page before. Amounts do not wrap, so it has nothing above them. */
function isRest(row: Row, whole: Row, columns: Span[]): boolean {
  const amounts = columns.filter((column) => whole.some((box) => overlaps(box, column) && isNumber(box)));
  return row.length < columns.length && !row.some((box) => amounts.some((column) => overlaps(box, column)));
}

/** Returns a reader of pages. Give it the pages in order, because a table can go on from the page before. */
export function startPages(spend: Spend): (items: Item[]) => Piece[] {
  let last: { columns: Span[]; header: string } | undefined;

  const fits = (span: Span) => last?.columns.filter((column) => overlaps(column, span)).length === 1;

  /** Returns the index of the first of the lines above a row that stand in a column of the last table. */
  function restStart(rows: Row[], from: number): number {
    const goesOn = (row: Row, at: number) => row.every(fits) && follows(row, rows[at + 1] ?? []);
    return rows.slice(0, from).findLastIndex((row, at) => !goesOn(row, at)) + 1;
  }

  /** Reads rows that have no header, if they stand in the columns of the last table. */
  function continueTable(rows: Row[], own: Span[]): Piece[] | undefined {
    if (!last?.header) return undefined;
    const { columns, header } = last;
    const at = rows.findIndex(hasValues);
    if (at < 0 || !rows.slice(0, at).every((row) => isRest(row, rows[at] ?? [], columns))) return undefined;
    if (own.length * 2 <= columns.length || !own.every(fits)) return undefined;
    const lines = rows.map((row) => {
      const cells = placeCells(row, columns);
      return columns.map((_, column) => cells[column]?.text ?? "").join(SEPARATOR);
    });
    return [{ text: lines.join("\n"), tableHeader: header }];
  }

  function startTable(rows: Row[], columns: Span[]): Piece[] | undefined {
    if (columns.length === 0 || rows.filter((row) => row.length > 1).length < 2) return undefined;
    const pieces = gridPieces(
      rows.map((row) => ({ cells: placeCells(row, columns) })),
      spend,
    );
    last = { columns, header: pieces.findLast(({ tableHeader }) => tableHeader)?.tableHeader ?? "" };
    return pieces;
  }

  return (items) => {
    const rows = findRows(items);
    const groups: Piece[][] = [];
    const prose = (part: Row[]) => [{ text: itemsText(part.flat().flatMap((box) => box.items)) }];
    let done = 0;
    for (let from = 0; from < rows.length; from++) {
      const row = rows[from] ?? [];
      if (!isTableRow(row) || row.length > MOST_COLUMNS || mayBeProse(row)) continue;
      const end = tableEnd(rows, from);
      const part = rows.slice(from, end);
      const columns = isJustified(part) ? [] : findColumns(part);
      const start = done === 0 ? restStart(rows, from) : from;
      const continued = continueTable(rows.slice(start, end), columns);
      const table = continued ?? startTable(part, columns);
      if (table) {
        groups.push(prose(rows.slice(done, continued ? start : from)), table);
        done = end;
      }
      from = end - 1;
    }
    if (groups.length === 0) last = undefined;
    return [...groups.flat(), ...prose(rows.slice(done))];
  };
}
