// Writes CSV that a spreadsheet opens as text: no cell becomes a formula, and accents survive.

/**
 * Matches each place where a formula could begin. A spreadsheet that splits at semicolons or tabs begins a cell there
 * too.
 */
const BEFORE_FORMULA = /(?<=^|[;\t\r\n])(?=(?:[^\S\t\r\n]|")*[=+\-@＝＋－＠])|^(?=[\t\r\n])/g;

export type Cell = string | number | null | undefined;

/** A much quicker test, which lets most cells skip the escaping. */
const MAY_NEED_ESCAPING = /^\W|[;\t\r\n"]/;

function formatCell(value: Cell): string {
  if (typeof value !== "string") return String(value ?? "");
  return `"${MAY_NEED_ESCAPING.test(value) ? value.replace(BEFORE_FORMULA, "'").replaceAll('"', '""') : value}"`;
}

const formatLine = (cells: Cell[]) => `${cells.map(formatCell).join(",")}\r\n`;

/** Yields a header line, and then the lines of each batch of rows. `columns` maps each heading to its cell's value. */
export async function* streamCsv<Row>(
  batches: AsyncIterable<Row[]>,
  columns: Record<string, (row: Row) => Cell>,
): AsyncGenerator<string> {
  // Without this byte order mark, Excel reads UTF-8 as the local code page.
  yield `\uFEFF${formatLine(Object.keys(columns))}`;
  const cells = Object.values(columns);
  for await (const rows of batches) yield rows.map((row) => formatLine(cells.map((cell) => cell(row)))).join("");
}

export const CSV_TYPE = "text/csv; charset=utf-8";
