// Finds the conditional formats that change what a cell says, and not just its colour.
import type { Sheet } from "hucre";
import { parseCellRef } from "hucre/xlsx";
import type { Spend } from "./tables/grid.ts";

/** Returns the conditional number formats by "row,column", and the ranges in which a rule changes what is said. */
export function conditionalFormats({ conditionalRules = [], rows }: Sheet, spend: Spend) {
  const patterns = new Map<string, string[]>();
  const ranges = new Set<string>();
  for (const { range, style: { numFmt, font } = {} } of conditionalRules) {
    if (!numFmt && !font?.strikethrough) continue;
    for (const area of range.replaceAll("$", "").match(/\S+/g) ?? []) {
      ranges.add(area);
      const [first, last = first] = area.split(":").map(parseCellRef);
      if (!numFmt || !first || !last) continue;
      for (let row = first.row; row <= last.row && row < rows.length; row++) {
        for (let column = first.col; column <= last.col && column < (rows[row]?.length ?? 0); column++) {
          const known = patterns.get(`${row},${column}`) ?? [];
          spend(1 + known.length);
          if (!known.includes(numFmt)) patterns.set(`${row},${column}`, [...known, numFmt]);
        }
      }
    }
  }
  return { patterns, ranges: [...ranges] };
}
