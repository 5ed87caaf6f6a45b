// Reads comma-, semicolon-, tab- or bar-separated values. Each value stays as it was written.
import { CsvError, type Options, parse } from "csv-parse/sync";
import { badFile, type Extracted } from "../document.ts";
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

function parseRows(text: string): string[][] {
  const [declaration, delimiter = chooseDelimiter(text)] = DECLARATION.exec(text) ?? [];
  try {
    return parse(text, { ...OPTIONS, delimiter, ltrim: true, from_line: declaration ? 2 : 1 });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const row = Number(error.records) + 1;
    throw badFile("damaged", `Row ${row} of this CSV file has a quotation mark that is never closed. Export it again.`);
  }
}

export function readCsv(text: string): Extracted {
  // Exports write ="007" so that Excel shows 007.
  const rows = parseRows(text).map((row) => ({ cells: row.map((value) => toCell(value.replace(/^="(.*)"$/, "$1"))) }));
  return { pieces: gridPieces(rows, createBudget(text.length)) };
}
