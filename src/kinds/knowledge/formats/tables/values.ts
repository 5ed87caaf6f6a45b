// Tells a row of values from a row of names, by what its cells hold and what the rows near it hold.

export interface TextRow {
  cells: string[];
  /** The file marks the row as a header, or makes it bold. */
  isMarked?: boolean | undefined;
}

const LABEL_LENGTH = 150;
const CURRENCY = String.raw`(?:\p{Sc}|EUR|USD|GBP|CHF)`;
const NUMBER = new RegExp(
  String.raw`^[-(]?(?:${CURRENCY} ?)?[-(]?\d+(?:[.,' ]\d{3})*(?:[.,](?:\d+|-))?(?: ?${CURRENCY})?\)?(?: ?/ ?\p{L}+)?$`,
  "u",
);
/** Matches what price lists write in place of a number. */
const NO_NUMBER = /^(?:(?:price |preis )?(?:(?:up)?on request|auf anfrage)|sur demande|n\/a|poa|tb[acd]|free)$/i;
/** Matches the commonest headings of amounts. They decide where the layout alone cannot. */
const USUAL_HEADING = new RegExp(
  String.raw`^(?:(?:list |unit |net )?price|(?:listen|einzel|netto)?preis|prix|precio|prezzo|prijs|net(?:to)?|rate|amount|betrag|qty|quantity|menge)(?: (?:in )?[(\[]?${CURRENCY}[)\]]?)?$`,
  "iu",
);
/** Matches what our readers add to a value: marks for struck-out and raised text, and a note in brackets. */
const ADDITIONS = /~~|[*\p{No}]+$| \[.*\]$/gu;

export const hasDigit = (cell: string) => /\d/.test(cell.replace(/\b(?:19|20)\d\d$/, ""));
export const isNumber = (cell: string) =>
  cell.length <= LABEL_LENGTH && (NUMBER.test(cell.replace(ADDITIONS, "")) || NO_NUMBER.test(cell));
export const isUsualHeading = (cell: string) => USUAL_HEADING.test(cell);
const shapeOf = (cell: string) => cell.replace(/\d+(?:[.,]\d{3}\b)*(?:[.,]\d+)?/g, "9");

export const filled = (row: TextRow | undefined) => row?.cells.filter(Boolean).length ?? 0;
export const extent = ({ cells }: TextRow) => cells.findLastIndex(Boolean) + 1;

/** Whether most of what the rows have in a column passes a test. */
export function mostly(rows: TextRow[], column: number, test: (cell: string) => boolean): boolean {
  const cells = rows.flatMap((row) => row.cells[column] || []);
  return cells.filter(test).length > cells.length / 2;
}

/** Whether a row only stands between others: it is empty, a title, a rule, or pairs such as "Supplier: | Acme". */
export function isBetween(row: TextRow | undefined): boolean {
  const cells = row?.cells.filter((cell) => /[^-=_+:\s]/.test(cell)) ?? [];
  if (cells.length < 2) return true;
  const isPair = (cell: string, at: number) =>
    at % 2 === 0 ? cell.endsWith(":") : !cell.endsWith(":") && !isNumber(cell);
  return cells.slice(0, 2).every(isPair) || cells.every((cell) => /^[^:\d]+: /.test(cell));
}

/** Whether a row holds a number, a paragraph, or a code like those below it. A year can name a column. */
export const hasValues = ({ cells }: TextRow, below: TextRow[]) =>
  cells.some((cell, column) => {
    if (cell.length > LABEL_LENGTH) return !mostly(below, column, isNumber);
    if (isNumber(cell)) return !/^(?:19|20)\d\d$/.test(cell);
    return /\d/.test(cell) && mostly(below, column, (other) => shapeOf(other) === shapeOf(cell));
  });

/** Whether a row's numbers rise in whole steps, or in halves if they are many. A merged cell counts once. */
function risesInSteps({ cells }: TextRow): boolean {
  const numbers = cells
    .filter((cell, column) => isNumber(cell) && cell !== cells[column - 1])
    .map((cell) => Number(cell.replace(/[.,' ](?=\d{3}\b)/g, "").replace(/,5$/, ".5")));
  const step = numbers.length > 3 ? 0.5 : 1;
  return numbers.length > 1 && numbers.every((each, at) => each % step === 0 && each > (numbers[at - 1] ?? -1));
}

/** Whether a row's numbers are steps that name columns, as in "Item | 100 | 500", and so unlike the rows below. */
export const isScale = (row: TextRow, below: TextRow[]) =>
  risesInSteps(row) &&
  !row.cells.some((cell) => hasDigit(cell) && !isNumber(cell)) &&
  below.filter(risesInSteps).length < below.length / 3;

/** Returns the names that stand out from their columns: words over numbers, or no digits over codes. */
export const standingOut = (names: string[], rows: TextRow[]): string[] =>
  names.filter(
    (name, column) =>
      /[\p{L}\p{Sc}\d]/u.test(name) &&
      !isNumber(name) &&
      mostly(rows, column, hasDigit(name) ? isNumber : (cell) => isNumber(cell) || hasDigit(cell)),
  );

/** Whether names differ only in their whole numbers, as "from 100" and "from 500" do. */
export const isSeries = (names: string[]) =>
  new Set(names.map((name) => name.replace(/\d+(?:[.,]\d{3})*/g, "9"))).size < new Set(names).size &&
  !names.some((name) => /\d[.,]\d\d?\b/.test(name));

/** Whether a row fits a header, and has only words such as "sold out" below capitalized headings of numbers. */
export function hasRemarks(cells: string[], names: string[], below: TextRow[]): boolean {
  const columns = [...cells.keys()].filter((column) => cells[column] && mostly(below, column, isNumber));
  const isRemark = (column: number) =>
    /^(?!(?:per|pro|je|par) )\p{Ll}/u.test(cells[column] ?? "") && /^\p{Lu}/u.test(names[column] ?? "");
  return cells.length === names.length && columns.length > 0 && columns.every(isRemark);
}
