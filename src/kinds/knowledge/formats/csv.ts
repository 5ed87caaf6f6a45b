// Reads comma-, semicolon-, tab- or bar-separated values. Each value stays as it was written.
import { CsvError, type Options, parse } from "csv-parse/sync";
import { badFile, type Extracted, fewInWords } from "../document.ts";
import { createBudget, gridPieces, toCell } from "./tables/grid.ts";

/** In order of preference: a comma is the likeliest to be part of a value, as in 1,50. */
const DELIMITERS = ["\t", ";", ",", "|"];
/** The first line with which a file tells Excel its delimiter. */
const DECLARATION = /^"?sep=(.)"?[,;\t]*\n/i;
/** Matches a row that is one amount, such as 1,50 €. */
const DECIMAL_COMMA = /^-?[\d.]+,\d\d ?\p{Sc}?$/u;
const SAMPLE_LENGTH = 50_000;
const OPTIONS: Options = { record_delimiter: "\n", relax_column_count: true, relax_quotes: true };

/** Counts the rows that a delimiter splits. Title rows are too few to decide it, and punctuation counts for less. */
function countRows(sample: string, delimiter: string): number {
  const weight = (cells: string[]) => {
    if (cells.length < 2 || cells.some((cell) => /[,;\t|]"|"[,;\t|]/.test(cell))) return 0;
    if (DECIMAL_COMMA.test(cells.join(delimiter))) return 0;
    return cells.slice(1).every((cell) => cell.startsWith(" ")) ? 0.4 : 1;
  };
  const rows = parse(sample, { ...OPTIONS, delimiter, skip_records_with_error: true });
  return rows.reduce((sum, cells) => sum + weight(cells), 0);
}

function chooseDelimiter(text: string): string {
  const sample = text.length > SAMPLE_LENGTH ? text.slice(0, text.lastIndexOf("\n", SAMPLE_LENGTH) + 1) : text;
  const counts = DELIMITERS.map((delimiter) => countRows(sample, delimiter));
  return DELIMITERS[counts.indexOf(Math.max(...counts))] ?? ",";
}

/** Databases write a quotation mark inside a value as \". In other files, a backslash is an ordinary character. */
function escapeOf(text: string, delimiter: string): string {
  const isValid = (mark: string) => {
    try {
      return Boolean(parse(text, { ...OPTIONS, delimiter, escape: mark, relax_quotes: false }));
    } catch {
      return false;
    }
  };
  return text.includes('\\"') && !isValid('"') && isValid("\\") ? "\\" : '"';
}

function parseRows(text: string, delimiter: string): string[][] {
  try {
    return parse(text, { ...OPTIONS, delimiter, escape: escapeOf(text, delimiter), ltrim: true });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const row = Number(error.records) + 1;
    throw badFile("damaged", `Row ${row} of this CSV file has a quotation mark that is never closed. Export it again.`);
  }
}

/** Excel puts each line in one cell if it expects another delimiter, and saves it so. Returns the rows in such cells. */
function unwrapRows(rows: string[][]): string[][] {
  if (rows.some((cells) => cells.slice(1).some(Boolean))) return rows;
  const text = rows.map(([line]) => line).join("\n");
  const delimiter = chooseDelimiter(text);
  const inner = parse(text, { ...OPTIONS, delimiter, skip_records_with_error: true });
  const width = inner.at(0)?.length ?? 0;
  const isTable = width > 2 && inner.every((cells) => cells.length === width || !cells.some(Boolean));
  return isTable && inner.length === rows.length && !inner[0]?.[1]?.startsWith(" ") ? inner : rows;
}

/** Warns of rows that an export failed to quote: one with a value too many, or one whose value holds other rows. */
function warnOfBrokenRows(rows: string[][], delimiter: string): string[] {
  const broken: string[] = [];
  let width = 0;
  for (const [at, cells] of rows.entries()) {
    const isBetweenEquals = rows[at - 1]?.length === width && (rows[at + 1]?.length ?? width) === width;
    const isTooLong = width > 1 && isBetweenEquals && cells.slice(width).some(Boolean);
    const lines = cells.some((cell) => cell.includes("\n")) ? cells.join(delimiter).split("\n") : [];
    const holdsRows = width > 2 && lines.length > 1 && lines.every((line) => line.split(delimiter).length === width);
    if (isTooLong || holdsRows) broken.push(String(at + 1));
    else width = Math.max(width, cells.length);
  }
  if (broken.length === 0) return [];
  const named = `${broken.length > 1 ? "rows" : "row"} ${fewInWords(broken)}`;
  return [`Values in ${named} may be under the wrong heading. Check the file for a stray delimiter or quotation mark.`];
}

export function readCsv(text: string): Extracted {
  const [declaration, delimiter = chooseDelimiter(text)] = DECLARATION.exec(text) ?? [];
  const values = unwrapRows(parseRows(text.slice(declaration?.length), delimiter));
  // Exports write ="007" so that Excel shows 007.
  const rows = values.map((row) => ({ cells: row.map((value) => toCell(value.replace(/^="(.*)"$/, "$1"))) }));
  return { pieces: gridPieces(rows, createBudget(text.length)), warnings: warnOfBrokenRows(values, delimiter) };
}
