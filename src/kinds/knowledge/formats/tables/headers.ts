// Finds the rows that name a table's columns, below any title rows. A sheet may hold several tables. This only decides
// what is repeated above a passage: no row is dropped or moved.
import type { Piece } from "../../document.ts";
import { median } from "../../sorted.ts";
import {
  extent,
  filled,
  hasDigit,
  hasRemarks,
  hasValues,
  isBetween,
  isNumber,
  isScale,
  isSeries,
  isUsualHeading,
  mostly,
  standingOut,
  type TextRow,
} from "./values.ts";

/** Rows by their index. `body` and `end` are the first rows after the header and after the table. */
export interface RowSpan {
  start: number;
  body: number;
  end: number;
}

const SAMPLE_ROWS = 12;
const HEADER_ROWS = 4;
const GROUP_ROWS = 100;

const usual = (rows: TextRow[], measure: (row: TextRow) => number) => median(rows.map(measure)) ?? 0;
const firstCell = (row: TextRow | undefined) => row?.cells.find(Boolean) ?? "";

/** Returns the next few rows from an index on that stand together. */
function sampleFrom(rows: TextRow[], from: number): TextRow[] {
  const sample: TextRow[] = [];
  for (const row of rows.slice(from, from + SAMPLE_ROWS)) {
    if (!isBetween(row)) sample.push(row);
    else if (sample.length > 0) break;
  }
  return sample;
}

/** Returns each column's name: what the rows of a header have in it, from the top down. */
const namesOf = (header: TextRow[]): string[] =>
  Array.from({ length: Math.max(0, ...header.map(extent)) }, (_, column) =>
    [...new Set(header.flatMap(({ cells }) => cells[column] || []))].join(" "),
  );

/** Whether cells reach across the rows below them, which a title or a line about the sender does not. */
function isWide(cells: string[], below: TextRow[]): boolean {
  const count = filled({ cells });
  const isFull = count > Math.max(1, usual(below, filled) / 2) || isSeries(standingOut(cells, below));
  // A last column of remarks often has no name.
  return isFull && extent({ cells }) + (count > 2 ? 1 : 0) >= usual(below, extent);
}

/** Bold says nothing where every row is bold. */
const isSetOff = (row: TextRow, below: TextRow[]) => Boolean(row.isMarked) && !below.every((each) => each.isMarked);

/** Whether a row goes on naming the columns, as "from 100 | from 500" does below a "Price" that spans both. */
function continuesHeader(above: string[], row: TextRow, below: TextRow[]): boolean {
  const isJoined = (column: number) =>
    column > 0 && Boolean(row.cells[column]) && (!above[column] || above[column] === above[column - 1]);
  const isSpanned = (column: number) => isJoined(column) || isJoined(column + 1);
  const divides = row.cells.some((_, column) => isJoined(column));
  const isOwn = (cell: string, column: number) => cell !== "" && cell !== above[column];
  const hasNoKey = !isOwn(row.cells[0] ?? "", 0);
  if (!hasValues(row, below)) {
    // A full row of its own is the same header in another language, or else a line above or below the real header.
    const isAlike = hasNoKey || above.some(isUsualHeading) === row.cells.some(isUsualHeading);
    return isSetOff(row, below) || divides || (isAlike && standingOut(row.cells, below).length > 0);
  }
  const onlyDivides = row.cells.every((cell, column) => !isOwn(cell, column) || (column > 0 && isSpanned(column)));
  return divides && (onlyDivides || ((hasNoKey || !above[0]) && isScale(row, below)) || isSetOff(row, below));
}

/** Returns the rows of the header that starts at an index, or none if no header can start there. */
function headerAt(rows: TextRow[], start: number): TextRow[] {
  const top = rows[start];
  // A row with one cell is a title, unless it stands over later columns, which it groups.
  if (!top || (isBetween(top) && (filled(top) !== 1 || top.cells[0]))) return [];
  const header = [top];
  for (const row of rows.slice(start + 1, start + HEADER_ROWS + 1)) {
    const above = header.length === 1 ? top.cells : namesOf(header);
    if (isBetween(row) || !continuesHeader(above, row, sampleFrom(rows, start + header.length + 1))) break;
    header.push(row);
  }
  const below = sampleFrom(rows, start + header.length);
  const key = header[1]?.cells[0];
  const isTitle = top.cells[0] && key && key !== top.cells[0] && !isWide(top.cells, below);
  if (isTitle || header.length > HEADER_ROWS) return isWide(top.cells, below) ? [top] : [];
  return isWide(namesOf(header), below) ? header : [];
}

/** Whether a table has gone on past a title or an empty row, shortly before an index. */
const hasGroups = (rows: TextRow[], { body }: RowSpan, before: number) =>
  rows
    .slice(Math.max(body, before - GROUP_ROWS), before)
    .some((row, at, near) => at > 0 && isBetween(near[at - 1]) && !isBetween(row));

/** Whether a header is the first of a new table, and not just rows of the current one that have no numbers. */
function startsAnother(rows: TextRow[], current: RowSpan, start: number, header: TextRow[]): boolean {
  const [top] = header;
  if (!top) return false;
  const earlier = rows.slice(current.start, current.body);
  const above = rows.slice(Math.max(current.body, start - SAMPLE_ROWS), start).filter((row) => !isBetween(row));
  const below = sampleFrom(rows, start + header.length);
  const isApart = isBetween(rows[start - 1]);
  const names = namesOf(header);
  const standing = standingOut(names, below);
  const isIn = (others: TextRow[]) =>
    top.cells.some((cell, column) => /\p{L}/u.test(cell) && others.some(({ cells }) => cells[column] === cell));

  const hasSameName = isIn(earlier.slice(0, 1)) && !isIn(above);
  const isBold = isSetOff(top, below);

  if (start > current.body && !isIn(above) && earlier.some((row) => firstCell(row) === firstCell(top))) return true;
  if (hasValues(top, below)) {
    // A sum has no rows right below it.
    const leads = isApart && !isBetween(rows[start + header.length]);
    return isScale(top, below) && (hasSameName || (leads && (isBold || standing.length > 0)));
  }
  if ((isBold || hasSameName) && (isApart || standing.length > 0)) return true;
  if (isSeries(standing) || standing.some(isUsualHeading)) return true;
  if (hasDigit(top.cells[0] ?? "") || isIn(above) || hasRemarks(names, namesOf(earlier), below)) return false;
  if (!isApart) {
    // With nothing between them, a header must stand out in more columns, unless it follows words, such as an address.
    const followsWords = above.length > 0 && !above.some((row) => hasValues(row, below));
    return new Set(standing).size > (followsWords ? 1 : 2);
  }
  if (top.cells.some((cell, column) => cell && mostly(below, column, (other) => other === cell))) return false;
  const unlike = standing.length > 0 || below.length === 0 ? standing : standingOut(names, above);
  // Where headers are bold, or rows come in groups, one word among numbers is more likely a remark in place of a price.
  const isNextGroup = names.length === namesOf(earlier).length && hasGroups(rows, current, start);
  return new Set(unlike).size === unlike.length && unlike.length > (earlier.at(-1)?.isMarked || isNextGroup ? 1 : 0);
}

/** Whether a row follows on from the one above with no sign of a change, as nearly all do. */
function isOrdinary(rows: TextRow[], at: number, current: RowSpan): boolean {
  const [above, row] = [rows[at - 1], rows[at]];
  if (!row || isBetween(above) || (row.isMarked && !above?.isMarked)) return false;
  if (row.cells.some((cell, column) => cell && cell === rows[current.start]?.cells[column])) return false;
  return row.cells.some(isNumber) || !rows[at + 1]?.cells.some(isNumber);
}

/** Returns the table that starts at a row, if one does. */
function tableAt(rows: TextRow[], start: number, current: RowSpan | undefined): RowSpan | undefined {
  const top = rows[start];
  if (!top || (current && isOrdinary(rows, start, current))) return undefined;
  const header = headerAt(rows, start);
  if (header.length === 0) return undefined;
  const spanOf = (count: number) => ({ start, body: start + count, end: start + count });
  if (current) {
    if (startsAnother(rows, current, start, header)) return spanOf(header.length);
    // Rows that are wider than all before them belong to another table, whether or not it has a header.
    const earlier = rows.slice(current.start, Math.min(start, current.start + SAMPLE_ROWS));
    const width = usual(sampleFrom(rows, start), filled);
    const added = width - Math.max(...earlier.map(extent));
    if (!isBetween(rows[start - 1]) || added < (current.end > current.body ? 1 : 2)) return undefined;
  }
  const below = sampleFrom(rows, start + header.length);
  return spanOf(isSetOff(top, below) || !hasValues(top, below) || isScale(top, below) ? header.length : 0);
}

/** Returns the tables among the rows, in order. */
export function findTables(rows: TextRow[]): RowSpan[] {
  const tables: RowSpan[] = [];
  for (const [at, row] of rows.entries()) {
    const current = tables.at(-1);
    if (filled(row) === 0 || at < (current?.body ?? 0)) continue;
    const next = tableAt(rows, at, current);
    if (next) tables.push(next);
    const table = next ?? current;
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
