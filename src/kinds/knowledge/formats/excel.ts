// Reads a workbook as its reader sees it: each visible sheet, with every value in its cell's number format.
import { type CellValue, dateToSerial, type Sheet, type Workbook } from "hucre";
import { parseCellRef, readXlsx } from "hucre/xlsx";
import { format, isDateFormat } from "numfmt";
import { megabytes } from "../../../platform/limits.ts";
import { badFile, type Extracted, inWords, type Piece } from "../document.ts";
import { type Archive, damagedArchive, openArchive } from "./archive.ts";
import { childAt, childrenOf } from "./markup.ts";
import { createBudget, type GridRow, gridPieces, type Spend, toCell } from "./tables/grid.ts";

/**
 * Excel shows its two standard date formats in the order of the reader's own computer, so the file does not say whether
 * 3/4/2026 is in March. They are written as ISO dates.
 */
const STANDARD_DATES: Record<string, string> = { "m/d/yyyy": "yyyy-mm-dd", "m/d/yyyy h:mm": "yyyy-mm-dd hh:mm" };
const NOT_CALCULATED = "[formula not calculated]";
/** Writes the 15 digits that Excel keeps. With no format, Excel itself would shorten an article number to 4.01E+12. */
const PLAIN = new Intl.NumberFormat("en", { maximumSignificantDigits: 15, useGrouping: false });

function showValue(value: CellValue, pattern: string | undefined, is1904: boolean): string {
  if (value === null) return "";
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  const options = { throws: false, invalid: "\0", nbsp: false };
  if (typeof value === "string")
    return pattern?.includes("@") ? format(pattern, value, options).replace("\0", value) : value;
  if (value instanceof Date) {
    const shown = STANDARD_DATES[pattern ?? "m/d/yyyy"] ?? pattern ?? "";
    // A duration such as [h]:mm counts from the workbook's own first day. A date is the same day in both systems.
    const serial = dateToSerial(value, is1904 && /\[[hms]+\]/i.test(shown));
    return format(isDateFormat(shown) ? shown : "yyyy-mm-dd", serial, options);
  }
  if (!pattern || /^(general|@)$/i.test(pattern)) return PLAIN.format(value);
  // The region in [$€-407] picks the symbol. It does not change the decimal point, so all of a sheet's numbers agree.
  const shown = format(pattern.replace(/(\[\$[^\]-]*)-[^\]]*/g, "$1").replaceAll("[$]", ""), value, options);
  return shown === options.invalid ? PLAIN.format(value) : shown;
}

/** Returns a test for rows that someone has hidden. A row that is only filtered out or folded away is not one. */
function hiddenRows({ rowDefs, autoFilter, tables = [] }: Sheet): (row: number) => boolean {
  const filtered = [autoFilter, ...tables].map((area) => area?.range?.split(":").map((ref) => parseCellRef(ref).row));
  return (row) => {
    const { hidden, outlineLevel } = rowDefs?.get(row) ?? {};
    return Boolean(
      hidden && !outlineLevel && !filtered.some(([first = 0, last = 0] = []) => row > first && row <= last),
    );
  };
}

function readSheet(sheet: Sheet, is1904: boolean, spend: Spend): { pieces: Piece[]; warnings: string[] } {
  let uncalculated = 0;
  const grid = sheet.rows.map((values, row): GridRow => {
    const cells: GridRow["cells"] = [];
    let isMarked = true;
    for (const [column, value] of values.entries()) {
      const { style, formula } = sheet.cells?.get(`${row},${column}`) ?? {};
      const isMissing = value === null && formula !== undefined;
      if (value === null && !isMissing) continue;
      if (isMissing) uncalculated++;
      cells[column] = toCell(isMissing ? NOT_CALCULATED : showValue(value, style?.numFmt, is1904));
      isMarked &&= style?.font?.bold === true;
    }
    return { cells, isMarked };
  });
  const width = sheet.rows[0]?.length ?? 0;
  for (const { startRow, endRow, startCol, endCol } of sheet.merges ?? []) {
    const cell = grid[startRow]?.cells[startCol];
    for (const { cells } of grid.slice(startRow, endRow + 1)) {
      spend(Math.max(1, Math.min(endCol + 1, width) - startCol));
      for (let column = startCol; column <= endCol && column < width; column++) cells[column] = cell;
    }
  }

  const isHiddenRow = hiddenRows(sheet);
  const isHiddenColumn = (column: number) => sheet.columns?.[column]?.hidden && !sheet.columns[column].outlineLevel;
  let hidesText = false;
  const visible = grid.flatMap(({ cells, isMarked }, row) => {
    const isHidden = isHiddenRow(row);
    hidesText ||= cells.some((cell, column) => cell?.text && (isHidden || isHiddenColumn(column)));
    return isHidden ? [] : [{ cells: Array.from(cells).filter((_, column) => !isHiddenColumn(column)), isMarked }];
  });
  const pieces = [...gridPieces(visible, spend), ...(sheet.textBoxes ?? []).map(({ text }) => ({ text }))];
  const warnings = [];
  if (hidesText) warnings.push(`The hidden rows or columns of the sheet "${sheet.name}" were left out.`);
  if (uncalculated > 0)
    warnings.push(
      `Formulas on the sheet "${sheet.name}" have no saved value. Open the file in Excel, and save it again.`,
    );
  if (pieces.length === 0) return { pieces, warnings };
  return { pieces: [{ text: `# ${sheet.name}`, heading: { level: 1, text: sheet.name } }, ...pieces], warnings };
}

/** Lists the sheets that hold cells. A workbook can also have sheets that are one chart. */
function listWorksheets(archive: Archive): { name: string; isHidden: boolean }[] {
  const path = archive.mainPath ?? "";
  const types = new Map(archive.relationships(path).map(({ id, type }) => [id, type]));
  return childrenOf(childAt(archive.xml(path), "sheets"))
    .filter(({ attributes }) => types.get(attributes.id ?? "") === "worksheet")
    .map(({ attributes: { name = "", state = "visible" } }) => ({ name, isHidden: state !== "visible" }));
}

function parseWorkbook(bytes: Buffer, names: string[]): Promise<Workbook> {
  return readXlsx(bytes, { readStyles: true, sheets: ({ name }) => names.includes(name) }).catch((error) => {
    const [spread] = /^Sheet ".*" spans \d+ rows x \d+ columns/.exec(error instanceof Error ? error.message : "") ?? [];
    if (!spread) throw damagedArchive("Excel");
    throw badFile("too_large_unpacked", `${spread}, which is too many. Delete the rows and columns beyond its data.`);
  });
}

export async function readExcel(bytes: Buffer, limitMb: number): Promise<Extracted> {
  const archive = openArchive(bytes, "Excel");
  archive.checkSize(limitMb);
  const worksheets = listWorksheets(archive);
  const names = (hidden: boolean) => worksheets.filter(({ isHidden }) => isHidden === hidden).map(({ name }) => name);
  const workbook = await parseWorkbook(bytes, names(false));
  const spend = createBudget(megabytes(limitMb) / 10);
  const sheets = workbook.sheets.map((sheet) => readSheet(sheet, workbook.dateSystem === "1904", spend));
  const hidden = names(true).map((name) => `"${name}"`);
  const warnings = sheets.flatMap((sheet) => sheet.warnings);
  if (hidden.length > 0) warnings.push(`Hidden sheets were left out: ${inWords(hidden)}.`);
  return { title: workbook.properties?.title, pieces: sheets.flatMap(({ pieces }) => pieces), warnings };
}
