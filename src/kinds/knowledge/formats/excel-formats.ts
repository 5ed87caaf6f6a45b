// Finds the number formats that a workbook's cells do not carry themselves: built-in currencies, and conditional ones.
import { unzipSync, zipSync } from "fflate";
import type { Sheet } from "hucre";
import { parseCellRef } from "hucre/xlsx";
import { decodeXml } from "../../../platform/text.ts";
import { type Archive, damagedArchive } from "./archive.ts";
import { childAt, childrenOf } from "./markup.ts";
import type { Spend } from "./tables/grid.ts";

const currency = (digits: string) => `${digits}" [local currency]";(${digits})" [local currency]"`;
const accounting = (digits: string) => `${digits};(${digits});"-"`;

/**
 * The Currency and Accounting formats, by id. Excel spells them out when it saves, but other programs give only the id.
 * Excel then shows the currency of the reader's own computer, so to write $ would be a guess.
 */
const BUILT_IN: Record<string, string> = {
  5: currency("#,##0"),
  6: currency("#,##0"),
  7: currency("#,##0.00"),
  8: currency("#,##0.00"),
  41: accounting("#,##0"),
  42: `${currency("#,##0")};"-"`,
  43: accounting("#,##0.00"),
  44: `${currency("#,##0.00")};"-"`,
};

/** Returns a workbook in which those formats are spelled out, because the parser does not tell a format's id. */
export function withCurrencyFormats(bytes: Buffer, archive: Archive): Uint8Array {
  const path = archive.relationships(archive.mainPath ?? "").find(({ type }) => type === "styles")?.path ?? "";
  const styles = archive.xml(path);
  const idsIn = (list: string) => new Set(childrenOf(childAt(styles, list)).map((each) => each.attributes.numFmtId));
  const [used, defined] = [idsIn("cellXfs"), idsIn("numFmts")];
  const missing = Object.entries(BUILT_IN).filter(([id]) => used.has(id) && !defined.has(id));
  if (missing.length === 0) return bytes;
  const added = missing.map(([id, code]) => `<numFmt numFmtId="${id}" formatCode='${code}'/>`).join("");
  try {
    const files = unzipSync(bytes, { filter: ({ name }) => /\.(xml|rels)$/i.test(name) });
    const source = decodeXml(Buffer.from(files[path] ?? []));
    files[path] = Buffer.from(source.replace(/<\/(?:\w+:)?styleSheet>/, `<numFmts>${added}</numFmts>$&`));
    return zipSync(files, { level: 0 });
  } catch {
    throw damagedArchive("Excel");
  }
}

const NAMED_RANGES = 5;

/** Returns the conditional number formats by "row,column", and the first ranges in which a rule changes what is said. */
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
  const more = ranges.size > NAMED_RANGES ? [`${ranges.size - NAMED_RANGES} more ranges`] : [];
  return { patterns, ranges: [...[...ranges].slice(0, NAMED_RANGES), ...more] };
}
