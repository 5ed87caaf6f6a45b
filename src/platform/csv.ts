// CSV that a spreadsheet opens as text: no cell becomes a formula, and accents survive.

/** Where a formula could begin. A spreadsheet set to split at semicolons or tabs begins a cell there too. */
const BEFORE_FORMULA = /(?<=^|[;\t\r\n])(?=(?:[^\S\t\r\n]|")*[=+\-@＝＋－＠])|^(?=[\t\r\n])/g;

export type Cell = string | number | null | undefined;

/** Most cells are passed by this, which is much the quicker test. */
const MAY_NEED_CARE = /^\W|[;\t\r\n"]/;

function cellOf(value: Cell): string {
  if (typeof value !== "string") return String(value ?? "");
  return `"${MAY_NEED_CARE.test(value) ? value.replace(BEFORE_FORMULA, "'").replaceAll('"', '""') : value}"`;
}

const lineOf = (cells: Cell[]) => `${cells.map(cellOf).join(",")}\r\n`;

export async function* csvOf<Row>(
  batches: AsyncIterable<Row[]>,
  columns: Record<string, (row: Row) => Cell>,
): AsyncGenerator<string> {
  // Without this mark, Excel takes UTF-8 for the local code page.
  yield `\uFEFF${lineOf(Object.keys(columns))}`;
  const cells = Object.values(columns);
  for await (const rows of batches) yield rows.map((row) => lineOf(cells.map((cell) => cell(row)))).join("");
}

export const CSV_TYPE = "text/csv; charset=utf-8";
