// Leaves plain text as it was written, and notes where its tables are.
import type { Extracted } from "../document.ts";
import { cutAtTables, findTables, type RowSpan } from "./tables/headers.ts";

/** Matches what separates columns: a tab, a bar, or spaces that are too many to follow a sentence. */
const COLUMN_GAP = /\t|\||(?<=[^\s.!?:]) {2,}(?=\S)/;
const FEWEST_ROWS = 4;

export function readPlainText(text: string): Extracted {
  const lines = text.split("\n");
  const rows = lines.map((line) => ({ cells: line.split(COLUMN_GAP).map((cell) => cell.trim()) }));
  const isRow = (at: number) => (rows[at]?.cells.filter(Boolean).length ?? 0) > 1;
  const tables: RowSpan[] = [];
  for (let from = 0; from < lines.length; from++) {
    if (!isRow(from)) continue;
    // A table goes on past a rule, a subheading or an empty line.
    let to = from + 1;
    while (isRow(to) || isRow(to + 1)) to++;
    if (to - from >= FEWEST_ROWS) {
      for (const { start, body, end } of findTables(rows.slice(from, to)))
        tables.push({ start: from + start, body: from + body, end: from + end });
    }
    from = to;
  }
  return { pieces: cutAtTables(lines, tables) };
}
