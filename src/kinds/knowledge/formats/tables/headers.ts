// Finds the rows that name a table's columns, below any title rows. A sheet may hold several tables, with empty rows
// between them. This only decides what is repeated above a passage: no row is dropped or moved.
import type { Piece } from "../../document.ts";

export interface TextRow {
  cells: string[];
  /** The file marks the row as a header, or makes it bold. */
  isMarked?: boolean | undefined;
}

/** Rows by their index. `body` and `end` are the first rows after the header and after the table. */
export interface RowSpan {
  start: number;
  body: number;
  end: number;
}

const SAMPLE_ROWS = 30;
const HEADER_ROWS = 4;
const LABEL_LENGTH = 150;

const filled = (row: TextRow | undefined) => row?.cells.filter(Boolean).length ?? 0;
const extent = ({ cells }: TextRow) => cells.findLastIndex(Boolean) + 1;
const hasDigit = (row: TextRow | undefined) => row?.cells.some((cell) => /\d/.test(cell)) ?? false;
const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1] ?? 0;

/** Whether a row holds an amount or a paragraph, which no column is named after. */
const isData = ({ cells }: TextRow) =>
  cells.some(
    (cell) => cell.length > LABEL_LENGTH || /^[^\p{L}\d]*\d+(?:[.,' ]\d{3})*[.,]\d\d[^\p{L}\d%]*$/u.test(cell),
  );

/** Whether a row leaves its columns to be named by the next: it has gaps, merged cells, or pairs like "Date: 1 May". */
const isIncomplete = (cells: string[], width: number) =>
  cells.length < width || cells.some((cell, at) => !cell || cell === cells[at - 1] || cell.endsWith(":"));

/** Returns the header among the rows from `from` up to the next empty row, if they look like a table. */
function findHeader(rows: TextRow[], from: number): Omit<RowSpan, "end"> | undefined {
  const next = rows.slice(from, from + SAMPLE_ROWS);
  const sample = next.slice(0, [...next.map(filled), 0].indexOf(0)).filter((row) => filled(row) > 1);
  const [width, usual] = [median(sample.map(extent)), median(sample.map(filled))];
  const isWide = (row: TextRow) => filled(row) > Math.max(1, usual / 2) && extent(row) >= width;
  let first = from;
  for (let row = rows[first]; !row || !isWide(row); row = rows[++first]) if (filled(row) === 0) return undefined;

  // The first full row is the header, with any rows that group its columns above it or divide them below it.
  let [start, body] = [first, first];
  while (start > from && first - start < HEADER_ROWS - 2 && filled(rows[start - 1]) > 1) start--;
  for (const row of rows.slice(first, start + HEADER_ROWS)) {
    const belongs =
      body === first
        ? row.isMarked || !isData(row)
        : filled(row) > 1 &&
          !isData(row) &&
          (row.isMarked || (isIncomplete(rows[body - 1]?.cells ?? [], width) && !hasDigit(row)));
    if (!belongs) break;
    body++;
  }
  return { start, body };
}

/** Whether a header that was found after an empty row starts another table, or is only the next row of this one. */
function startsAnother(rows: TextRow[], current: RowSpan, { start, body }: Omit<RowSpan, "end">): boolean {
  const last = rows[body - 1];
  if (body === start || !last) return false;
  if (last.isMarked) return !isData(last);
  const earlier = rows.slice(current.start, Math.min(current.end, current.start + SAMPLE_ROWS));
  if (earlier.every((row) => extent(row) < filled(last))) return true;
  if (rows[current.body - 1]?.isMarked) return false;
  const sameCells = last.cells.filter((cell, at) => cell && cell === rows[start - 2]?.cells[at]);
  const isLabel = (cell: string) => !/\d/.test(cell.replace(/\b(19|20)\d\d$/, ""));
  return last.cells.every(isLabel) && sameCells.length === 0 && hasDigit(rows[body]);
}

/** Returns the tables among the rows, in order. */
export function findTables(rows: TextRow[]): RowSpan[] {
  const tables: RowSpan[] = [];
  for (const [at, row] of rows.entries()) {
    const count = filled(row);
    if (count === 0) continue;
    const header = filled(rows[at - 1]) === 0 ? findHeader(rows, at) : undefined;
    const current = tables.at(-1);
    if (header && (!current || startsAnother(rows, current, header))) tables.push({ ...header, end: header.body });
    const table = tables.at(-1);
    if (table && at >= table.end) table.end = at + 1;
  }
  return tables;
}

/** Cuts lines into a piece for each table, and pieces for the text around them. */
export function cutAtTables(lines: string[], tables: RowSpan[]): Piece[] {
  const pieces: Piece[] = [];
  let done = 0;
  function take(end: number, more?: Pick<Piece, "tableHeader">) {
    const isTight = Boolean(lines[done - 1]?.trim() && lines[done]?.trim());
    if (end > done) pieces.push({ text: lines.slice(done, end).join("\n"), isTight, ...more });
    done = end;
  }
  for (const { start, body, end } of tables) {
    take(start);
    take(end, { tableHeader: lines.slice(start, body).join("\n").trimEnd() });
  }
  take(lines.length);
  return pieces;
}
