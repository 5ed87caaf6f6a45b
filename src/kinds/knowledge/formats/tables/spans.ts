// Lays out a table of HTML or Word, whose cells can span rows and columns, and can hold paragraphs and other tables.
import type { Piece } from "../../document.ts";
import { type GridRow, gridPieces, SEPARATOR, type Spend, toCell } from "./grid.ts";

export interface SpanningCell {
  pieces: Piece[];
  columns: number;
  rows: number;
}

export interface SpanningRow {
  /** The cells that start in this row. */
  cells: SpanningCell[];
  isMarked: boolean;
}

/** A table inside a cell is written in that cell up to this length. A longer one follows the outer table. */
const INNER_TABLE_LENGTH = 400;

const isTable = ({ tableHeader }: Piece) => tableHeader !== undefined;
const hasText = ({ pieces }: SpanningCell) => pieces.some(({ text }) => text.trim());

/** Whether a table only arranges a page, as those of most mails do. */
function isLayout(rows: SpanningRow[]): boolean {
  const wideRows = rows.filter(({ cells }) => cells.filter(hasText).length > 1).length;
  const hasStructure = ({ pieces }: SpanningCell) => pieces.some((piece) => isTable(piece) || piece.heading);
  const isNarrow = rows.every(({ cells }) => cells.length < 2);
  return (isNarrow || (wideRows < 2 && !rows[0]?.isMarked)) && rows.some(({ cells }) => cells.some(hasStructure));
}

/** Returns the pieces for a table. Each cell takes the first place in its row that no cell above has taken. */
export function tablePieces(rows: SpanningRow[], spend: Spend): Piece[] {
  if (isLayout(rows)) {
    const pieces = rows.flatMap(({ cells }) => cells.flatMap((cell) => cell.pieces));
    spend(pieces.length);
    return pieces;
  }
  const moved: Piece[] = [];
  function inCell(piece: Piece): string {
    if (piece.heading) return piece.text.replace(/^#+ /, "");
    if (!isTable(piece)) return piece.text;
    if (piece.text.length <= INNER_TABLE_LENGTH)
      return `[${piece.text.replaceAll(SEPARATOR, " / ").replace(/\n+/g, "; ")}]`;
    const label = `Inner table ${moved.length / 2 + 1}`;
    moved.push({ text: `${label}:` }, piece);
    return `[${label}, below]`;
  }

  const grid = rows.map(({ isMarked }): GridRow => ({ cells: [], isMarked }));
  for (const [at, row] of rows.entries()) {
    let column = 0;
    for (const { pieces, columns, rows: height } of row.cells) {
      while (grid[at]?.cells[column]) column++;
      const cell = toCell(pieces.map(inCell).join(" "));
      for (const { cells } of grid.slice(at, at + height)) {
        spend(Math.max(columns, column + columns - cells.length));
        for (let offset = 0; offset < columns; offset++) cells[column + offset] ??= cell;
      }
      column += columns;
    }
  }
  return [...gridPieces(grid, spend), ...moved];
}
