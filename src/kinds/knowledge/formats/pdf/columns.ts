// Finds the columns of some rows of a page, and puts each cell in its column.
import { type Cell, toCell } from "../tables/grid.ts";
import { overlaps, type Span } from "./geometry.ts";
import { cellText, itemsText } from "./lines.ts";
import type { Box, Row } from "./rows.ts";

interface Draft extends Span {
  /** The cells in the column, by the index of their row. */
  cells: Map<number, Box>;
}

/** Matches the number or bullet of a list item, which a gap also separates from its text. */
const LIST_MARKER =
  /^(?:\(?\p{L}{1,4}[.)]|(?:§ ?|\p{L}+\.? )?\(?(?:\d{1,3}|[IVX]+)(?:\.\d{1,2})*[.)]?(?:\(\w+\))?|[^\p{L}\p{N}])$/u;

/** Whether a text is a number or an amount, such as 12.50 EUR. */
export const isNumberText = (text: string): boolean =>
  /^\P{L}*\d\P{L}*$/u.test(text.slice(0, 100).replace(/\p{Lu}{3}/u, ""));

export const isNumber = ({ items }: Box): boolean => isNumberText(itemsText(items));

export const isListMarker = ({ items }: Box): boolean => LIST_MARKER.test(itemsText(items).trim());

export function isTableRow([first, second, third]: Row): boolean {
  if (!first || !second) return false;
  return Boolean(third) || !isListMarker(first) || !/\p{L}/u.test(itemsText(second.items));
}

function widen(column: Draft, more: Draft): void {
  column.left = Math.min(column.left, more.left);
  column.right = Math.max(column.right, more.right);
  for (const [row, cell] of more.cells) column.cells.set(row, cell);
}

/** The fullest rows go first, so that a cell which spans columns is known for one and does not fuse them. */
function draftColumns(rows: Row[]): Draft[] {
  const columns: Draft[] = [];
  for (const [at, row] of [...rows.entries()].sort(([, a], [, b]) => b.length - a.length)) {
    for (const cell of row.length > 1 ? row : []) {
      const own = { left: cell.left, right: cell.right, cells: new Map([[at, cell]]) };
      const [column, another] = columns.filter((each) => overlaps(each, cell));
      if (!column) columns.push(own);
      else if (!another && !column.cells.has(at)) widen(column, own);
    }
  }
  return columns.sort((a, b) => a.left - b.left);
}

/**
 * A heading at the left of its column need not overlap numbers at the right, nor a centred one text at the left. So a
 * column with no heading joins a neighbour that has one, unless some row has a cell in both.
 */
function joinHeadings(columns: Draft[], headerRows: number[]): Draft[] {
  const hasHeading = ({ cells }: Draft) => headerRows.some((row) => cells.has(row));
  const joined = new Set<Draft>();
  for (const [at, column] of columns.entries()) {
    if (hasHeading(column)) continue;
    const numbers = [...column.cells.values()].filter(isNumber);
    const [left, right] = [columns[at - 1], columns[at + 1]];
    const heading = (numbers.length * 2 >= column.cells.size ? [left, right] : [right, left]).find(
      (each) => each && hasHeading(each) && column.cells.keys().every((row) => !each.cells.has(row)),
    );
    if (!heading) continue;
    widen(heading, column);
    joined.add(column);
  }
  return columns.filter((column) => !joined.has(column));
}

/** Whether the second row divides some of the header's columns, as Net and Gross do under Price. */
const hasSubheadings = ([first = [], second = [], third = []]: Row[]) =>
  second.length > 1 &&
  second.every((box) => !isNumber(box) && box.left > (first[0]?.right ?? 0)) &&
  third.some(isNumber);

/** Whether no cell is in two of the columns, and no column has two of the cells. */
export const linesUp = (cells: Span[], columns: Span[]): boolean =>
  cells.every((cell) => columns.filter((column) => overlaps(cell, column)).length < 2) &&
  columns.every((column) => cells.filter((cell) => overlaps(cell, column)).length < 2);

/** Returns the columns of the rows, or none if their gaps do not line up, as those of justified text do not. */
export function findColumns(rows: Row[]): Span[] {
  const widest = rows.reduce((most, row) => Math.max(most, row.length), 0);
  // The short rows above the header are titles, and say nothing about the columns.
  const table = rows.slice(rows.findIndex((row) => row.length > widest / 2));
  const columns = joinHeadings(draftColumns(table), hasSubheadings(table) ? [0, 1] : [0]);
  const strays = table.filter((row) => row.length > 1 && !linesUp(row, columns));
  return columns.length > widest * 1.5 || strays.length * 2 >= table.length ? [] : columns;
}

/** Returns a row's cells by column. Positions cannot prove that a cell is merged, so each is only in its first column. */
export function placeCells(row: Row, columns: Span[]): (Cell | undefined)[] {
  const texts: string[] = [];
  for (const box of row) {
    const first = columns.findIndex(({ right }) => right > box.left);
    const next = columns[texts.length];
    const at = Math.max(first < 0 ? columns.length - 1 : first, texts.length - (next && overlaps(box, next) ? 0 : 1));
    texts[at] = `${texts[at] ?? ""} ${cellText(box.items)}`;
  }
  return texts.map(toCell);
}
