import { expect, test } from "vitest";
import * as make from "../../../test/support/documents.ts";
import { defaultLimits } from "../../platform/limits.ts";
import { splitPassages } from "./passages.ts";
import { readUpload } from "./reading.ts";

const LIMITS = { ...defaultLimits, documentMb: 1 };
const read = (name, bytes, limits = LIMITS) =>
  readUpload({ name, content: Buffer.from(bytes).toString("base64"), encoding: "base64" }, limits);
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
  ["sheet.xlsx", "unknown_type", make.zip({ "xl/workbook.xml": "<a/>" })],
  ["photo.png", "unknown_type", "\x89PNG"],
  ["empty.md", "empty", ""],
  ["blank.txt", "empty", "\uFEFF \r\n"],
  ["ansi.txt", "not_utf8", Buffer.from("Délai", "latin1")],
  ["wide.txt", "not_utf8", Buffer.from("Terms", "utf16le")],
])("%s is refused as %s", async (name, cause, bytes) => {
  await expect(read(name, bytes)).rejects.toMatchObject({ code: "invalid_document", data: { cause } });
});

test("a file that takes too much memory or time is stopped, and the next is read", async () => {
  const bomb = make.pdf([Buffer.alloc(300 * 2 ** 20, " ")]);
  const roomy = { ...LIMITS, documentMb: 2 };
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
    const cut = Array.from(splitPassages(text, [{ start: 0, heading: null, page: null }]), ({ start, end }) =>
      text.slice(start, end),
    );
    expect(cut.join("")).toBe(text);
    expect(cut.filter((passage) => passage.length > 1201 || /^\p{M}|\p{Cs}/u.test(passage))).toEqual([]);
  },
);
