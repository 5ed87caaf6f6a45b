// Writes a grid of cells as text, one line for each row.
import { badFile, type Piece } from "../../document.ts";
import { TABLE_GROWTH } from "../../limits.ts";
import { cutAtTables, findTables } from "./headers.ts";
import { extent, type TextRow } from "./values.ts";

/** A merged cell is the same object in each place that it covers. */
export interface Cell {
  text: string;
}

export interface GridRow {
  cells: (Cell | undefined)[];
  isMarked?: boolean | undefined;
}

/** Counts characters against what one file's tables may grow to, and throws once they pass it. */
export type Spend = (characters: number) => void;

export function createBudget(sourceLength: number): Spend {
  let left = TABLE_GROWTH.base + TABLE_GROWTH.times * sourceLength;
  return (characters) => {
    left -= characters;
    if (left >= 0) return;
    throw badFile(
      "too_large_unpacked",
      "This file's tables are too large once their merged and empty cells are written out. Remove those, or split it.",
    );
  };
}

export const SEPARATOR = " | ";

/** Puts a cell's text on one line, and escapes the character that separates cells. */
export const toCell = (text: string): Cell => ({
  text: text
    .replace(/[\s\u0085]+/g, " ")
    .trim()
    .replaceAll("|", "\\|"),
});

/** Returns the columns in which some text starts. The others are spacers, or only continue a merged cell. */
function usedColumns(rows: GridRow[]): Set<number> {
  const used = new Set<number>();
  for (const { cells } of rows)
    for (const [at, cell] of cells.entries()) if (cell?.text && cell !== cells[at - 1]) used.add(at);
  return used;
}

function toTextRows(rows: GridRow[]): TextRow[] {
  const used = usedColumns(rows);
  return rows.flatMap(({ cells, isMarked }, at): TextRow[] => {
    const kept = Array.from(cells).filter((_, column) => used.has(column));
    const above = rows[at - 1]?.cells ?? [];
    if (!kept.some((cell) => cell?.text)) return [{ cells: [] }];
    if (cells.length === above.length && cells.every((cell, column) => cell === above[column])) return [];
    // A title that is merged across the table is written once.
    const isTitle = kept.every((cell) => !cell?.text || cell === kept[0]);
    return [{ cells: (isTitle ? kept.slice(0, 1) : kept).map((cell) => cell?.text ?? ""), isMarked }];
  });
}

/** Returns the pieces for a grid: its tables, and the title rows around them. */
export function gridPieces(grid: GridRow[], spend: Spend): Piece[] {
  const rows = toTextRows(grid).filter(({ cells }, at, all) => cells.length > 0 || all[at - 1]?.cells.length);
  const tables = findTables(rows);
  for (const { start, body, end } of tables) {
    const width = Math.max(0, ...rows.slice(start, body).map(extent));
    for (const { cells } of rows.slice(start, end)) {
      while (cells.length > width && !cells.at(-1)) cells.pop();
      const missing = cells.length > 1 ? width - cells.length : 0;
      for (let count = 0; count < missing; count++) cells.push("");
      spend(Math.max(0, missing));
    }
  }
  const lines = rows.map(({ cells }) => {
    spend(cells.reduce((sum, cell) => sum + cell.length + 1, 0));
    return cells.join(SEPARATOR);
  });
  return cutAtTables(lines, tables);
}
