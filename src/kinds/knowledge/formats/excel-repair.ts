// Rewrites the things in a workbook that Excel accepts and our parser would lose, misread or refuse.
import { zipSync } from "fflate";
import { decodeXml } from "../../../platform/text.ts";
import type { Archive } from "./archive.ts";
import { childAt, childrenOf, type Element } from "./markup.ts";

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

/** Matches a format's literal text, or else captures a bare currency code beside its digits, as in 0.00 USD. */
const BARE_CODE = /&quot;.*?&quot;|\[[^[\]]*\]|\\.|((?<=[0#] ?)[A-Z]{3}\b|\b[A-Z]{3}(?= ?[0#]))/g;
/** Matches a cell that has a style and nothing else. People often format a sheet down to its last row. */
const EMPTY_CELL = /<(?:\w+:)?c r="[^<>]*\/>/g;

/** Spells out the built-in currency formats, and quotes currency codes, whose S and D would make a price a date. */
function repairStyles(source: string, styles: Element | undefined): string {
  const idsIn = (list: string) => new Set(childrenOf(childAt(styles, list)).map((each) => each.attributes.numFmtId));
  const [used, defined] = [idsIn("cellXfs"), idsIn("numFmts")];
  const added = Object.entries(BUILT_IN)
    .filter(([id]) => used.has(id) && !defined.has(id))
    .map(([id, code]) => `<numFmt numFmtId="${id}" formatCode='${code}'/>`);
  const quote = (match: string, code?: string) => (code ? `&quot;${code}&quot;` : match);
  return source
    .replace(/formatCode="[^"]*"/g, (format) => format.replace(BARE_CODE, quote))
    .replace(/<\/(?:\w+:)?styleSheet>/, `<numFmts>${added.join("")}</numFmts>$&`);
}

export function repairWorkbook(archive: Archive): Uint8Array {
  const links = new Map(archive.relationships(archive.mainPath ?? "").map((link) => [link.path.toLowerCase(), link]));
  const parts = archive.xmlParts().map(([name, content]): [string, Uint8Array] => {
    // Some exports link to sharedStrings.xml and name the file SharedStrings.xml. The parser would then find no text.
    const ownPath = name.replaceAll("\\", "/");
    const { type, path = ownPath } = links.get(ownPath.toLowerCase()) ?? {};
    if (type === "styles") return [path, Buffer.from(repairStyles(decodeXml(content), archive.xml(path)))];
    return [path, type === "worksheet" ? Buffer.from(decodeXml(content).replace(EMPTY_CELL, "")) : content];
  });
  return zipSync(Object.fromEntries(parts), { level: 0 });
}
