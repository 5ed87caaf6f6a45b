// Small PDF, Word and Excel files, written from their specifications.
import { crc32, deflateRawSync, deflateSync } from "node:zlib";

const JAPANESE_FONT = `<</Type/Font/Subtype/Type0/BaseFont/Mincho/Encoding/UniJIS-UCS2-H/DescendantFonts[<</Type/Font
  /Subtype/CIDFontType2/BaseFont/Mincho/FontDescriptor<</FontName/Mincho/Flags 4>>>>]>>`;
/** `/B` is bold. `/S` is Symbol, with its glyphs named as Latin letters, as some programs save it. */
const OTHER_FONTS = `/B<</Type/Font/Subtype/Type1/BaseFont/Helvetica-Bold>>
  /S<</Type/Font/Subtype/Type1/BaseFont/Symbol/Encoding<</Differences[109/m]>>>>`;

/** Each page is its content stream. In its font, `{` and `|` are the Hebrew א and ב. `trailer` adds entries to the trailer. */
export function pdf(pages, trailer = "") {
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${4 + index * 2} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[123/uni05D0/uni05D1]>>>>",
    ...pages.flatMap((content, index) => {
      const packed = deflateSync(content, { level: 1 }).toString("latin1");
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R/J${JAPANESE_FONT}${OTHER_FONTS}>>>>/Contents ${5 + index * 2} 0 R>>`,
        `<</Length ${packed.length}/Filter/FlateDecode>>\nstream\n${packed}\nendstream`,
      ];
    }),
  ];
  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R${trailer}>>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + end, "latin1");
}

export const textPage = (line) => Buffer.from(`BT /F 12 Tf 50 700 Td (${line}) Tj ET`, "latin1");
export const textAt = (x, y, text) => `BT /F 10 Tf ${x} ${y} Td (${text}) Tj ET `;
export const PICTURE_PAGE = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q";
export const UNMAPPED_PAGE = "BT /F 12 Tf 50 700 Td (Terms) Tj /J 12 Tf <652F6255> Tj ET";
export const ENCRYPTED = `/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<${"ab".repeat(32)}>/U<${"cd".repeat(32)}>>>`;

export function zip(files) {
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, packed] = [Buffer.from(path), deflateRawSync(content)];
    const shared = Buffer.alloc(26);
    shared.writeUInt16LE(20, 0);
    shared.writeUInt16LE(8, 4);
    shared.writeUInt32LE(crc32(content), 10);
    shared.writeUInt32LE(packed.length, 14);
    shared.writeUInt32LE(Buffer.byteLength(content), 18);
    shared.writeUInt16LE(name.length, 22);
    const place = Buffer.alloc(14);
    place.writeUInt32LE(offset, 10);
    entries.push(Buffer.from("PK\x03\x04"), shared, name, packed);
    directory.push(Buffer.from("PK\x01\x02\x14\0"), shared, place, name);
    offset += 30 + name.length + packed.length;
  }
  const end = Buffer.alloc(22);
  end.write("PK\x05\x06");
  end.writeUInt16LE(Object.keys(files).length, 8);
  end.writeUInt16LE(Object.keys(files).length, 10);
  end.writeUInt32LE(Buffer.concat(directory).length, 12);
  end.writeUInt32LE(offset, 16);
  return Buffer.concat([...entries, ...directory, end]);
}

export const paragraph = (text, style = "Normal") =>
  `<w:p><w:pPr><w:pStyle w:val="${style}"/></w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;

/** `parts` are further parts by name, such as `numbering`, each with the contents of its root. */
export function docx(body, parts = {}) {
  const root = (name, content) =>
    `<w:${name} xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">${content}</w:${name}>`;
  return zip({
    "word/document.xml": root("document", `<w:body>${body}</w:body>`),
    ...Object.fromEntries(Object.entries(parts).map(([name, content]) => [`word/${name}.xml`, root(name, content)])),
  });
}

const OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const relationships = (targets) =>
  `<Relationships>${targets.map(([type, path], at) => `<Relationship Id="r${at}" Type="${OFFICE}/${type}" Target="${path}"/>`).join("")}</Relationships>`;

/**
 * Each sheet is `{name, rows}`, and may have `state`, `type`, and XML `before` and `after` its rows. A cell is text, a
 * number, null, or `{value, format, formula, font, runs}`, whose format is a pattern or the id of a standard one. `font`,
 * `runs` and `dxfs`, the styles of conditional formats, are XML.
 */
export function xlsx(sheets, properties = "", dxfs = "") {
  const styles = [{ format: 0, font: "" }];
  function cell(given, reference) {
    if (given === null) return "";
    const { value, format = 0, formula, font = "", runs } = typeof given === "object" ? given : { value: given };
    const known = styles.findIndex((style) => style.format === format && style.font === font);
    const start = `<c r="${reference}" s="${known < 0 ? styles.push({ format, font }) - 1 : known}"`;
    if (runs || typeof value === "string") return `${start} t="inlineStr"><is>${runs ?? `<t>${value}</t>`}</is></c>`;
    return `${start}>${formula ? `<f>${formula}</f>` : ""}<v>${value ?? ""}</v></c>`;
  }
  const parts = sheets.map(({ rows = [], hiddenRows = [], before = "", after = "" }, at) => {
    const data = rows.map((cells, row) => {
      const content = cells.map((each, column) => cell(each, `${"ABCDEFGH"[column]}${row + 1}`)).join("");
      return `<row r="${row + 1}" hidden="${hiddenRows.includes(row + 1)}">${content}</row>`;
    });
    return [`xl/sheet${at}.xml`, `<worksheet>${before}<sheetData>${data.join("")}</sheetData>${after}</worksheet>`];
  });
  const ids = styles.map(({ format }, at) => (typeof format === "string" ? 164 + at : format));
  const patterns = styles.map(({ format }, at) =>
    typeof format === "string"
      ? `<numFmt numFmtId="${ids[at]}" formatCode="${format.replaceAll('"', "&quot;")}"/>`
      : "",
  );
  const list = sheets.map(
    ({ name, state = "visible" }, at) => `<sheet name="${name}" sheetId="${at + 1}" state="${state}" r:id="r${at}"/>`,
  );
  return zip({
    "[Content_Types].xml": "<Types/>",
    "_rels/.rels": relationships([["officeDocument", "xl/workbook.xml"]]),
    "xl/workbook.xml": `<workbook xmlns:r="${OFFICE}"><workbookPr ${properties}/><sheets>${list.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationships([
      ...sheets.map(({ type = "worksheet" }, at) => [type, `sheet${at}.xml`]),
      ["styles", "styles.xml"],
    ]),
    "xl/styles.xml": `<styleSheet><numFmts>${patterns.join("")}</numFmts>
      <fonts>${styles.map(({ font }) => `<font>${font}</font>`).join("")}</fonts>
      <cellXfs>${ids.map((id, at) => `<xf numFmtId="${id}" fontId="${at}"/>`).join("")}</cellXfs>
      <dxfs>${dxfs}</dxfs></styleSheet>`,
    ...Object.fromEntries(parts),
  });
}

/** The start of the container that old Word files and encrypted new ones share, with one stream's name. */
export const compoundFile = (stream) =>
  Buffer.concat([Buffer.from("d0cf11e0a1b11ae1", "hex"), Buffer.alloc(504), Buffer.from(stream, "utf16le")]);
