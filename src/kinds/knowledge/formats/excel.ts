// Reads a workbook as its reader sees it: each visible sheet, with every value in its cell's number format.
import type { Sheet, Workbook } from "hucre";
import { parseCellRef, readXlsx } from "hucre/xlsx";
import { megabytes } from "../../../platform/limits.ts";
import { badFile, type Extracted, fewInWords, inWords, type Piece } from "../document.ts";
import { type Archive, damagedArchive, openArchive } from "./archive.ts";
import { showCell } from "./excel-cells.ts";
import { conditionalFormats } from "./excel-conditions.ts";
import { repairWorkbook } from "./excel-repair.ts";
import { childAt, childrenOf, type Element } from "./markup.ts";
import { createBudget, type GridRow, gridPieces, type Spend, toCell } from "./tables/grid.ts";

const NOT_CALCULATED = "[formula not calculated]";
/** Matches the names that programs give to new sheets, which say nothing about a document. */
const DEFAULT_NAME =
  /^(?:(?:work)?sheet|tabelle|blatt|feuil(?:le)?|hoja|foglio|blad|planilha|folha|arkusz|ark|list|лист) ?\d*$/i;

/** Returns the first and last row of a sheet's filter and of each of its Excel tables. */
const filteredRows = ({ autoFilter, tables = [] }: Sheet): number[][] =>
  [autoFilter, ...tables].map((area) => area?.range?.split(":").map((ref) => parseCellRef(ref).row) ?? []);

/** Returns a test for rows that someone has hidden. A row that is only filtered out or folded away is not one. */
function hiddenRows({ rowDefs }: Sheet, filtered: number[][]): (row: number) => boolean {
  return (row) => {
    const { hidden, outlineLevel } = rowDefs?.get(row) ?? {};
    return Boolean(hidden && !outlineLevel && !filtered.some(([first = 0, last = 0]) => row > first && row <= last));
  };
}

/** Some programs save 0 as the value of every formula, and ask Excel to calculate them when it opens the file. */
const hasOnlyZeros = ({ cells }: Sheet) =>
  cells?.values().every(({ formula, value }) => formula === undefined || !value);

interface Settings {
  is1904: boolean;
  calculatesOnOpening: boolean;
}

function readSheet(sheet: Sheet, settings: Settings, spend: Spend): { pieces: Piece[]; warnings: string[] } {
  const { is1904, calculatesOnOpening } = settings;
  const isUncalculated = calculatesOnOpening && hasOnlyZeros(sheet);
  let uncalculated = 0;
  const conditional = conditionalFormats(sheet, spend);
  const filtered = filteredRows(sheet);
  const headerRows = new Set(filtered.map(([first]) => first));
  const grid = sheet.rows.map((values, row): GridRow => {
    const cells: GridRow["cells"] = [];
    let isMarked = true;
    for (const [column, value] of values.entries()) {
      const place = `${row},${column}`;
      const cell = sheet.cells?.get(place);
      const isMissing = cell?.formula !== undefined && (value === null || isUncalculated);
      if (value === null && !isMissing) continue;
      if (isMissing) uncalculated++;
      cells[column] = toCell(
        isMissing ? NOT_CALCULATED : showCell(value, cell, conditional.patterns.get(place) ?? [], is1904),
      );
      isMarked &&= cell?.style?.font?.bold === true;
    }
    return { cells, isMarked: isMarked || headerRows.has(row) };
  });
  const width = sheet.rows[0]?.length ?? 0;
  for (const { startRow, endRow, startCol, endCol } of sheet.merges ?? []) {
    const cell = grid[startRow]?.cells[startCol];
    for (const { cells } of grid.slice(startRow, endRow + 1)) {
      spend(Math.max(1, Math.min(endCol + 1, width) - startCol));
      for (let column = startCol; column <= endCol && column < width; column++) cells[column] = cell;
    }
  }

  const isHiddenRow = hiddenRows(sheet, filtered);
  const isHiddenColumn = (column: number) => {
    const { hidden, width, outlineLevel } = sheet.columns?.[column] ?? {};
    return (hidden || width === 0) && !outlineLevel;
  };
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
  if (conditional.ranges.length > 0)
    warnings.push(
      `Conditional formats on the sheet "${sheet.name}" can change a number's format or strike it out, and were not applied. Check ${fewInWords(conditional.ranges, "more ranges")} in Excel.`,
    );
  if (pieces.length === 0) return { pieces, warnings };
  return { pieces: [{ text: `# ${sheet.name}`, heading: { level: 1, text: sheet.name } }, ...pieces], warnings };
}

/** Lists the sheets that hold cells. A workbook can also have sheets that are one chart. */
function listWorksheets(archive: Archive, main: Element | undefined): { name: string; isHidden: boolean }[] {
  const types = new Map(archive.relationships(archive.mainPath ?? "").map(({ id, type }) => [id, type]));
  return childrenOf(childAt(main, "sheets"))
    .filter(({ attributes }) => types.get(attributes.id ?? "") === "worksheet")
    .map(({ attributes: { name = "", state = "visible" } }) => ({ name, isHidden: state !== "visible" }));
}

function parseWorkbook(bytes: Uint8Array, names: string[]): Promise<Workbook> {
  return readXlsx(bytes, { readStyles: true, sheets: ({ name }) => names.includes(name) }).catch((error) => {
    const [spread] = /^Sheet ".*" spans \d+ rows x \d+ columns/.exec(error instanceof Error ? error.message : "") ?? [];
    if (!spread) throw damagedArchive("Excel");
    throw badFile("too_large_unpacked", `${spread}, which is too many. Delete the rows and columns beyond its data.`);
  });
}

export async function readExcel(bytes: Buffer, fileName: string, limitMb: number): Promise<Extracted> {
  const archive = openArchive(bytes, "Excel");
  archive.checkSize(limitMb);
  const main = archive.xml(archive.mainPath);
  const worksheets = listWorksheets(archive, main);
  const names = (hidden: boolean) => worksheets.filter(({ isHidden }) => isHidden === hidden).map(({ name }) => name);
  const workbook = await parseWorkbook(repairWorkbook(archive), names(false));
  const spend = createBudget(megabytes(limitMb) / 10);
  const { fullCalcOnLoad = "" } = childAt(main, "calcPr")?.attributes ?? {};
  const settings = { is1904: workbook.dateSystem === "1904", calculatesOnOpening: /^(1|true)$/.test(fullCalcOnLoad) };
  const sheets = workbook.sheets.map((sheet) => readSheet(sheet, settings, spend));
  const hidden = names(true).map((name) => `"${name}"`);
  const warnings = sheets.flatMap((sheet) => sheet.warnings);
  if (hidden.length > 0) warnings.push(`Hidden sheets were left out: ${inWords(hidden)}.`);
  const pieces = sheets.flatMap((sheet) => sheet.pieces);
  const [first = "", second] = pieces.flatMap(({ heading }) => heading?.text ?? []);
  // The name of one sheet among several would be wrong for the others.
  const title = workbook.properties?.title || (second || DEFAULT_NAME.test(first) ? fileName : first);
  return { title, pieces, warnings };
}
