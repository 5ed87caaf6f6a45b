// Writes tables as text. Rows that go on from an earlier table, as after a page break, are given its header.
import type { Piece } from "../../document.ts";
import { type GridRow, gridPieces, SEPARATOR, type Spend } from "../tables/grid.ts";
import { isNumberText } from "./columns.ts";
import { overlaps, type Span } from "./geometry.ts";
import type { Row } from "./rows.ts";
import { follows, type Table } from "./tables.ts";

interface Earlier {
  columns: Span[];
  header: string;
  isHeaderBold: boolean;
}

/** A page's own header may have this many lines above a table that goes on. */
const LINES_ABOVE = 2;

const textsOf = ({ cells }: GridRow) => Array.from(cells, (cell) => cell?.text ?? "");

/** Whether a row has values, so that it cannot be a header. A year can name a column. */
const hasValues = (row: GridRow) => textsOf(row).some((text) => isNumberText(text) && !/^(19|20)\d\d$/.test(text));

/** Whether a row has words where a later one has amounts. The rest of a split row has none, as amounts do not wrap. */
const namesAmounts = ({ cells }: GridRow, later: GridRow) =>
  new Set(cells).size > 1 && textsOf(later).some((text, column) => isNumberText(text) && cells[column]?.text);

/** Whether some rows have no header of their own. `before` is what their page has above them. */
function lacksHeader(rows: GridRow[], { header, isHeaderBold }: Earlier, before: Piece[]): boolean {
  const [first] = rows;
  const names = header.split("\n").map((line) => line.split(SEPARATOR));
  const isName = (text: string, column: number) => text && names.some((line) => line[column] === text);
  if (!first || textsOf(first).filter(isName).length * 2 > textsOf(first).filter(Boolean).length) return false;
  // Pairs such as "Date: 1 May" are the head of another letter or invoice.
  if (rows.filter((row) => textsOf(row).some((text) => text.endsWith(":"))).length * 2 > rows.length) return false;
  const linesAbove = before.flatMap(({ text }) => text.trim().split("\n")).length;
  if (!first.isMarked && linesAbove <= (isHeaderBold ? LINES_ABOVE : 0)) return true;
  const at = rows.findIndex(hasValues);
  const values = rows[at];
  return values !== undefined && rows.slice(0, at).every((row) => !namesAmounts(row, values));
}

export function startTables(spend: Spend) {
  let last: Earlier | undefined;
  const fits = (span: Span) => last?.columns.filter((column) => overlaps(column, span)).length === 1;

  return {
    header: () => last?.header ?? "",
    forget() {
      last = undefined;
    },

    /** Returns the index of the first of the lines above a row that stand in a column of the last table. */
    restStart(rows: Row[], from: number): number {
      const goesOn = (row: Row, at: number) => row.every(fits) && follows(row, rows[at + 1] ?? []);
      return rows.slice(0, from).findLastIndex((row, at) => !goesOn(row, at)) + 1;
    },

    /** Writes rows that have no header, if they stand in the columns of the last table. */
    continue(table: Table, before: Piece[]): Piece[] | undefined {
      if (!last?.header || !table.fits(last.columns)) return undefined;
      const { columns, header } = last;
      const rows = table.rowsIn(columns);
      if (!lacksHeader(rows, last, before)) return undefined;
      const lines = rows.map(({ cells }) => {
        const isTitle = columns.every((_, column) => cells[column] === cells[0]);
        const line = (isTitle ? columns.slice(0, 1) : columns).map((_, at) => cells[at]?.text ?? "").join(SEPARATOR);
        spend(line.length);
        return line;
      });
      return [{ text: lines.join("\n"), tableHeader: header }];
    },

    /** Writes a new table, unless it has too few rows to be one. */
    start(table: Table): Piece[] | undefined {
      const { columns } = table;
      const rows = columns.length > 1 ? table.rowsIn(columns) : [];
      if (rows.filter(({ cells }) => new Set(cells.filter(Boolean)).size > 1).length < 2) return undefined;
      const pieces = gridPieces(rows, spend);
      const header = pieces.findLast(({ tableHeader }) => tableHeader)?.tableHeader ?? "";
      const isHeaderBold = rows.some((row) => row.isMarked && header.includes(textsOf(row).join(SEPARATOR).trim()));
      last = { columns, header, isHeaderBold };
      return pieces;
    },
  };
}
