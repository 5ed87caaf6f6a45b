import { expect, test } from "vitest";
import { docx, ENCRYPTED, PICTURE_PAGE, paragraph, pdf, textPage, zip } from "../../test/support/documents.ts";
import { PIXELS } from "../../test/support/image-server.ts";
import { defaultLimits } from "../platform/limits.ts";
import { readFileText } from "./text.ts";

const read = (bytes, name = null, contentType = "application/octet-stream", limits = {}) =>
  readFileText({ bytes: Buffer.from(bytes), name, contentType }, { ...defaultLimits, ...limits });

const CSV = 'id;name\r\n1;"Müller;\tSöhne"\r\n\r\n';

test.each([
  ["CSV", CSV, "bills.csv", "text/csv", CSV],
  ["CSV with a byte-order mark", `\uFEFF${CSV}`, "bills.csv", "application/vnd.ms-excel", CSV],
  ["UTF-16", Buffer.from(`\uFEFF${CSV}`, "utf16le"), null, undefined, CSV],
  ["a declared charset", Buffer.from(CSV, "latin1"), null, "text/csv; charset=windows-1252", CSV],
  ["JSON", '{"id": 12345678901234567890}', "a.json", undefined, '{"id": 12345678901234567890}'],
  ["Markdown", "# Terms\n\n*30* days\n", "a.md", undefined, "# Terms\n\n*30* days\n"],
  ["an empty file", "", "a.txt", undefined, ""],
  [
    "XML that names its encoding",
    Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><a>ü</a>', "latin1"),
    "a.xml",
    undefined,
    '<?xml version="1.0" encoding="ISO-8859-1"?><a>ü</a>',
  ],
])("%s comes back as its own text", async (_kind, bytes, name, contentType, text) => {
  expect(await read(bytes, name, contentType)).toEqual({ text, warnings: [] });
});

test.each([
  ["a PDF without a name or type", pdf([textPage("Total 119")]), null, undefined],
  ["a PDF under the name of a script", pdf([textPage("Total 119")]), "download.php", "text/plain"],
  ["a Word file", docx(paragraph("Total 119")), null, undefined],
  ["a web page", "<html><script>x()</script><p>Total 119</p>", null, "text/html; charset=utf-8"],
])("%s is read as a document", async (_kind, bytes, name, contentType) => {
  expect((await read(bytes, name, contentType)).text).toBe("Total 119");
});

test("a page that could not be read is named", async () => {
  const { text, warnings } = await read(pdf([textPage("Total 119"), PICTURE_PAGE]));
  expect([text, warnings]).toEqual([
    expect.stringMatching(/^Total 119\s+\[This page has no text/),
    [expect.stringMatching(/page 2/i)],
  ]);
});

test.each([
  ["a scan", pdf([PICTURE_PAGE]), /scan/i],
  ["an encrypted PDF", pdf([textPage("x")], ENCRYPTED), /password|encrypted/],
  ["an image", PIXELS, /is an image \(image\/png\)/],
  ["an archive", zip({ "a.txt": "x" }), /ZIP archive/],
  ["text in an encoding that nothing names", Buffer.from(CSV, "latin1"), /charset=windows-1252/],
  ["text that only begins like a bitmap", Buffer.from("BMW;Müller", "latin1"), /charset=windows-1252/],
])("%s is refused with its cause", async (_kind, bytes, message) => {
  await expect(read(bytes)).rejects.toMatchObject({
    code: "invalid_document",
    message: expect.stringMatching(message),
  });
});

test("a document past a knowledge base's limit is refused", async () => {
  await expect(read(pdf([textPage("x")]), null, undefined, { documentMb: 0.0001 })).rejects.toMatchObject({
    code: "limit_exceeded",
  });
});
