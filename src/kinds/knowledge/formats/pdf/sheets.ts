// Groups the text of a printed spreadsheet into rows. LibreOffice Calc draws the cells that wrap after all the others,
// so only their places tell which row they are in.
import { overlaps } from "./geometry.ts";
import type { Item } from "./lines.ts";
import { absorb, type Box, type Row, toFragments } from "./rows.ts";

/** In font sizes: the lines of a cell are as far apart as their font asks, or at most `usual`. Rows are further apart. */
const LINE_HEIGHT = { usual: 1.24, slack: 1.05 };

function isNextLine(cell: Box, line: Box): boolean {
  const most = Math.max(LINE_HEIGHT.usual, (line.items[0]?.lineHeight ?? 0) * LINE_HEIGHT.slack);
  const drop = (line.top - cell.bottom) / line.size;
  return overlaps(cell, line) && drop > 0.9 && drop < most;
}

const topOf = (row: Row) => Math.min(...row.map(({ top }) => top));
const sharesLine = (a: Box, b: Box) => a.top < b.bottom + b.size * 0.8 && b.top < a.bottom + a.size * 0.8;
const misalignment = (a: Box, b: Box) =>
  Math.min(Math.abs(a.top - b.top), Math.abs(a.bottom - b.bottom), Math.abs(a.top + a.bottom - b.top - b.bottom) / 2);

/** Puts a row's cells in order. Their spaces and line breaks led to the cell that was drawn next, and are set anew. */
function toRow(cells: Box[]): Row {
  return cells
    .toSorted((a, b) => a.left - b.left)
    .map((cell, at) => {
      const end = cell.items.findLastIndex(({ str }) => str.trim());
      const ended = (last: Item) => ({ ...last, runs: [...last.runs, { text: " " }], hasEOL: at === cells.length - 1 });
      return { ...cell, items: cell.items.slice(0, end + 1).map((item, index) => (index < end ? item : ended(item))) };
    });
}

export function findSheetRows(items: Item[]): Row[] {
  const cells: Box[] = [];
  for (const line of toFragments(items)) {
    const last = cells.at(-1);
    if (last && isNextLine(last, line)) absorb(last, line);
    else cells.push(line);
  }
  // Cells that are exactly level are in one row. A taller cell then takes in those beside it, the best aligned first.
  const levels = [...Map.groupBy(cells, ({ top, bottom }) => `${Math.round(top)} ${Math.round(bottom)}`).values()];
  const height = ([cell]: Row) => Math.round((cell?.bottom ?? 0) - (cell?.top ?? 0));
  const rows = new Set<Row>();
  for (const row of levels.sort((a, b) => height(a) - height(b) || b.length - a.length)) {
    const [own] = row;
    if (!own) continue;
    const distance = (other: Row) => Math.min(...other.map((cell) => misalignment(own, cell)));
    const beside = [...rows].filter((other) => other.some((cell) => sharesLine(own, cell)));
    for (const other of beside.sort((a, b) => distance(a) - distance(b))) {
      if (other.some((cell) => row.some((each) => overlaps(cell, each)))) continue;
      row.push(...other);
      rows.delete(other);
    }
    rows.add(row);
  }
  return [...rows].map(toRow).sort((a, b) => topOf(a) - topOf(b));
}
