// Writes a cell of a workbook as its reader sees it: in its number format, and with what its font says.
import { type Cell, type CellValue, dateToSerial, type FontStyle } from "hucre";
import { format, isDateFormat } from "numfmt";
import { joinMarked, type MarkedText, OFFICE_POSITIONS } from "./marks.ts";

/**
 * Excel shows its two standard date formats in the order of the reader's own computer, so the file does not say whether
 * 3/4/2026 is in March. They are written as ISO dates.
 */
const STANDARD_DATES: Record<string, string> = { "m/d/yyyy": "yyyy-mm-dd", "m/d/yyyy h:mm": "yyyy-mm-dd hh:mm" };
/** Writes the 15 digits that Excel keeps. With no format, Excel itself would shorten an article number to 4.01E+12. */
const PLAIN = new Intl.NumberFormat("en", { maximumSignificantDigits: 15, useGrouping: false });

function showValue(value: CellValue, pattern: string | undefined, is1904: boolean): string {
  if (value === null) return "";
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  const options = { throws: false, invalid: "\0", nbsp: false };
  // A format changes text if it has an @, or if it is the ;;; with which people hide a cell.
  if (typeof value === "string")
    return pattern && /@|;;;/.test(pattern) ? format(pattern, value, options).replace("\0", value) : value;
  if (value instanceof Date) {
    const shown = STANDARD_DATES[pattern ?? "m/d/yyyy"] ?? pattern ?? "";
    // A duration such as [h]:mm counts from the workbook's own first day. A date is the same day in both systems.
    const serial = dateToSerial(value, is1904 && /\[[hms]+\]/i.test(shown));
    return format(isDateFormat(shown) ? shown : "yyyy-mm-dd", serial, options);
  }
  if (!pattern || /^(general|@)$/i.test(pattern)) return PLAIN.format(value);
  // The region in [$€-407] picks the symbol. It does not change the decimal point, so all of a sheet's numbers agree.
  const plain = pattern.replace(/(\[\$[^\]-]*)-[^\]]*/g, "$1").replaceAll("[$]", "");
  const shown = format(plain, value, options);
  if (shown === options.invalid) return PLAIN.format(value);
  // One of Excel's usual formats shows that a number is negative only by making it red.
  const lacksSign = value < 0 && /[1-9]/.test(shown) && shown.trim() === format(plain, -value, options).trim();
  return lacksSign ? `-${shown.trim()}` : shown;
}

const marked = (text: string, font: FontStyle | undefined): MarkedText => ({
  text,
  struck: font?.strikethrough,
  position: OFFICE_POSITIONS.get(font?.vertAlign),
});

/** `conditional` has the number formats that the cell takes when a condition holds. Conditions are not worked out. */
export function showCell(value: CellValue, cell: Cell | undefined, conditional: string[], is1904: boolean): string {
  const { font, numFmt } = cell?.style ?? {};
  // A run with a font of its own takes nothing from the cell's.
  if (cell?.richText) return joinMarked(cell.richText.map((run) => marked(run.text, run.font ?? font)));
  const own = showValue(value, numFmt, is1904).trim();
  const text = font?.strikethrough || font?.vertAlign ? joinMarked([marked(own, font)]) : own;
  if (conditional.length === 0) return text;
  const others = new Set(conditional.map((pattern) => showValue(value, pattern, is1904).trim()));
  const differing = [...others].filter((other) => other && other !== own);
  return differing.length > 0 ? `${text} [or ${differing.join(" or ")}, by a conditional format]` : text;
}
