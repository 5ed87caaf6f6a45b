// Small PDF and Word files, written from their specifications.
import { crc32, deflateRawSync, deflateSync } from "node:zlib";

const JAPANESE_FONT = `<</Type/Font/Subtype/Type0/BaseFont/Mincho/Encoding/UniJIS-UCS2-H/DescendantFonts[<</Type/Font
  /Subtype/CIDFontType2/BaseFont/Mincho/FontDescriptor<</FontName/Mincho/Flags 4>>>>]>>`;

/** Each page is its content stream. In its font, `{` and `|` are the Hebrew א and ב. `trailer` adds entries to the trailer. */
export function pdf(pages, trailer = "") {
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${4 + index * 2} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[123/uni05D0/uni05D1]>>>>",
    ...pages.flatMap((content, index) => {
      const packed = deflateSync(content, { level: 1 }).toString("latin1");
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R/J${JAPANESE_FONT}>>>>/Contents ${5 + index * 2} 0 R>>`,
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

export const docx = (body) =>
  zip({
    "word/document.xml": `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>${body}</w:body></w:document>`,
  });

/** The start of the container that old Word files and encrypted new ones share, with one stream's name. */
export const compoundFile = (stream) =>
  Buffer.concat([Buffer.from("d0cf11e0a1b11ae1", "hex"), Buffer.alloc(504), Buffer.from(stream, "utf16le")]);
