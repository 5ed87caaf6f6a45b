import { expect, test } from "vitest";
import * as make from "../../../test/support/documents.ts";
import { read } from "../../../test/support/reading.ts";
import { defaultLimits } from "../../platform/limits.ts";
import { splitPassages } from "./passages.ts";
import { readUpload } from "./reading.ts";

const headings = ({ sections }) => sections.sections.map(({ heading }) => heading);

const MARKDOWN =
  "---\ntitle: 'Café terms'\n---\n# Contract\n\n```sh\n# no heading\n```\n\nDélai\n-----\n\n支払 in 30 days.\n\n## Law ##\n- a\n---\n";

test("Markdown is cut at its headings, and not inside code or front matter", async () => {
  const parsed = await read("a.md", MARKDOWN);
  expect(parsed.title).toBe("Café terms");
  expect(headings(parsed)).toEqual([null, "Contract", "Contract > Délai", "Contract > Law"]);
});

test.each(["a.md", "a.TXT", "a.html"])("%s gives the same document however it was saved", async (name) => {
  const { digest, text } = await read(name, MARKDOWN);
  expect(text).toContain("Délai");
  const saved = [`\uFEFF${MARKDOWN}`, MARKDOWN.replaceAll("\n", "\r\n"), MARKDOWN.replaceAll("\n", "\r")];
  for (const variant of [...saved, MARKDOWN.normalize("NFD")]) expect((await read(name, variant)).digest).toBe(digest);
});

test("HTML gives what a reader sees, with its lists and tables", async () => {
  const parsed = await read(
    "a.html",
    `<title>Terms</title><style>p{}</style><script>run()</script><h1>Pay<i>ment</i> terms</h1><p>Caf&eacute;\n <b>now</b>
     <p hidden>unseen<ol start=3><li><p>one</p><li>two</ol><svg><title>icon</title></svg>
     <table><tr><th>Item<th>Note<th>Days<tr><td><p>Bolts</p><td><td><p>30</p></table><pre>a\n  b</pre>`,
  );
  expect(parsed).toMatchObject({
    title: "Terms",
    text: "# Payment terms\n\nCafé now\n\n3. one\n\n4. two\n\nItem | Note | Days\nBolts |  | 30\n\na\n  b",
  });
  expect(headings(parsed)).toEqual(["Payment terms"]);
});

test("a PDF that draws Hebrew letter by letter from the left is read from the right", async () => {
  const drawn = "BT /F 12 Tf 50 700 Td /Span BMC (|) Tj EMC /Span BMC ({) Tj EMC ET";
  expect((await read("a.pdf", make.pdf([drawn]))).text).toBe("אב");
});

test("a scanned page among typed ones is marked as missing", async () => {
  const { text } = await read("a.pdf", make.pdf([make.textPage("Terms"), make.PICTURE_PAGE, make.textPage("Signed")]));
  expect(text).toMatch(/^Terms\s+\[This page has no text.*\]\s+Signed$/);
});

const WORD = make.docx(make.paragraph("Terms"));
const PDF = make.pdf([make.textPage("Terms")]);

test.each([
  ["scan.pdf", "no_text", make.pdf([make.PICTURE_PAGE])],
  ["locked.pdf", "encrypted", make.pdf([make.textPage("Terms")], make.ENCRYPTED)],
  ["mincho.pdf", "unmapped_font", make.pdf([make.UNMAPPED_PAGE])],
  ["cut.pdf", "damaged", PDF.subarray(0, 200)],
  ["page.pdf", "damaged", "<html>Sign in</html>"],
  ["cut.docx", "damaged", WORD.subarray(0, 100)],
  ["deep.html", "damaged", "<div>x".repeat(6000)],
  ["old.doc", "old_word", make.compoundFile("WordDocument")],
  ["renamed.docx", "old_word", make.compoundFile("WordDocument")],
  ["locked.docx", "encrypted", make.compoundFile("EncryptedPackage")],
  ["bomb.docx", "too_large_unpacked", make.docx(" ".repeat(2_000_000))],
  ["sheet.xlsx", "damaged", make.zip({ "xl/workbook.xml": "<a/>" })],
  ["bomb.xlsx", "too_large_unpacked", make.xlsx([{ name: "A", before: " ".repeat(2_000_000) }])],
  [
    "far.xlsx",
    "too_large_unpacked",
    make.xlsx([{ name: "A", before: '<sheetData><row><c r="XFD1048576"><v>1</v></c></row></sheetData>' }]),
  ],
  ["spans.html", "too_large_unpacked", `<table>${"<tr><td rowspan=0 colspan=1000>x".repeat(5000)}`],
  ["open.csv", "damaged", 'Item,Price\n"Bolt,5\nNut,3'],
  ["photo.png", "unknown_type", "\x89PNG"],
  ["empty.md", "empty", ""],
  ["blank.txt", "empty", "\uFEFF \r\n"],
  ["ansi.txt", "not_utf8", Buffer.from("Délai", "latin1")],
  ["wide.txt", "not_utf8", Buffer.from("Terms", "utf16le")],
])("%s is refused as %s", async (name, cause, bytes) => {
  await expect(read(name, bytes)).rejects.toMatchObject({ code: "invalid_document", data: { cause } });
});

const openDocument = (kind) => make.zip({ mimetype: `application/vnd.oasis.opendocument.${kind}` });

test.each([
  ["a.pptx", "PowerPoint", make.zip({ "ppt/presentation.xml": "<a/>" })],
  ["a.docx", "OpenDocument text", openDocument("text")],
  ["a.ods", "OpenDocument spreadsheet", openDocument("spreadsheet")],
  ["a.xls", "old .xls", make.compoundFile("Workbook")],
  ["a.xlsx", "old .xls", make.compoundFile("Workbook")],
  ["a.xlsb", "binary .xlsb", make.zip({ "xl/workbook.bin": "x" })],
  ["a.zip", "ZIP archive", make.zip({ "a.txt": "x" })],
  ["cut.xlsx", "Excel file is damaged", make.xlsx([{ name: "A" }]).subarray(0, 100)],
])("the refusal of %s says %j", async (name, words, bytes) => {
  await expect(read(name, bytes)).rejects.toThrow(words);
});

test.each(["a.md", "a.txt", "a.html", "a.csv"])(
  "%s is read in UTF-16, and in a code page only when told",
  async (name) => {
    const text = "Größe für Müller";
    const wide = Buffer.from(`\uFEFF${text}`, "utf16le");
    const narrow = Buffer.from(text, "latin1");
    expect((await read(name, wide)).text).toBe(text);
    expect((await read(name, Buffer.from(wide).swap16(), { charset: "windows-1252" })).text).toBe(text);
    expect((await read(name, narrow, { charset: "windows-1252" })).text).toBe(text);
    await expect(read(name, narrow)).rejects.toThrow("charset, such as windows-1252");
    await expect(read(name, narrow, { charset: "ansi" })).rejects.toThrow("not a known encoding");
    expect((await read(name, "a\uFFFD\0b")).text).toBe("a\uFFFDb");
  },
);

test("HTML is read in the charset that it declares, unless it came as text", async () => {
  const page = '<meta http-equiv="Content-Type" content="text/html; charset=iso-8859-1"><p>Größe';
  expect((await read("a.html", Buffer.from(`${page} \x80`, "latin1"))).text).toBe("Größe €");
  expect((await read("a.html", Buffer.from("<meta charset=shift_jis>\x8e\x78\x95\xa5", "latin1"))).text).toBe("支払");
  expect((await readUpload({ name: "a.html", content: page, encoding: "utf8" }, defaultLimits)).text).toBe("Größe");
});

test("a file that takes too much memory or time is stopped, and the next is read", async () => {
  const bomb = make.pdf([Buffer.alloc(300 * 2 ** 20, " ")]);
  const roomy = { documentMb: 2 };
  await expect(read("bomb.pdf", bomb, roomy)).rejects.toMatchObject({ data: { cause: "too_large_unpacked" } });
  await expect(read("slow.pdf", bomb, { ...roomy, upstreamSeconds: 0.005 })).rejects.toMatchObject({
    data: { cause: "too_slow" },
  });
  const after = await Promise.all([read("a.pdf", PDF), read("a.docx", WORD), read("a.txt", "Terms")]);
  expect(after.map(({ text }) => text)).toEqual(["Terms", "Terms", "Terms"]);
});

test.each(["A sentence. ", "支払条件", "x😀", "ที่", "\n"])(
  "passages of %j lose nothing and split no character",
  (unit) => {
    const text = unit.repeat(3000);
    const cut = Array.from(
      splitPassages(text, { sections: [{ start: 0, heading: null, page: null }] }),
      ({ start, end }) => text.slice(start, end),
    );
    expect(cut.join("")).toBe(text);
    expect(cut.filter((passage) => passage.length > 1201 || /^\p{M}|\p{Cs}/u.test(passage))).toEqual([]);
  },
);
