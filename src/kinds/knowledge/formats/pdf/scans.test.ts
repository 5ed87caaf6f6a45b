import { expect, test } from "vitest";
import { PICTURE_PAGE, pdf, textAt, textPage } from "../../../../../test/support/documents.ts";
import { read } from "../../../../../test/support/reading.ts";

const picture = (width, height, y) => `q ${width} 0 0 ${height} 0 ${y} cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q `;
const STAMPED = `${PICTURE_PAGE} ${textAt(20, 780, "Envelope ID: 4F2A-77C1")}${textAt(300, 20, "Page 2 of 9")}`;
const typed = [0, 1, 2, 3, 4]
  .map((at) => textAt(50, 600 - at * 12, "The supplier delivers the goods weekly."))
  .join("");

test.each([
  ["a scan", PICTURE_PAGE, [2]],
  ["a scan with a stamped header and page number", STAMPED, [2]],
  ["a scan with a stamp across it", `${PICTURE_PAGE} ${textAt(200, 400, "COPY")}`, [2]],
  [
    "a scan in strips",
    [0, 1, 2, 3, 4, 5, 6, 7].map((at) => picture(600, 100, at * 100)).join("") + textAt(300, 20, "2"),
    [2],
  ],
  ["text that was turned into outlines", "50 400 m 51 402 52 403 53 400 c f ".repeat(400), [2]],
  ["a blank page", "1 g 0 0 600 800 re f", []],
  ["a blank page with a logo and a page number", picture(150, 50, 740) + textAt(300, 20, "2"), []],
  ["a typed page on a background", `${PICTURE_PAGE} ${typed}`, []],
  ["a scan that has been through OCR", `${PICTURE_PAGE} BT /F 10 Tf 3 Tr 50 600 Td (Signed) Tj ET`, []],
])("with %s, the unread pages are named", async (_, page, unreadPages) => {
  const parsed = await read("a.pdf", pdf([textPage("Terms"), page]));
  expect(parsed.unreadPages).toEqual(unreadPages);
  expect(parsed.text.includes("is missing here")).toBe(unreadPages.length > 0);
});

test("the warning names runs of pages, and a PDF with nothing but stamped scans is refused", async () => {
  const { warnings } = await read("a.pdf", pdf([STAMPED, typed, STAMPED, STAMPED, STAMPED]));
  expect(warnings).toEqual([expect.stringContaining("Pages 1 and 3–5 are scans")]);
  await expect(read("a.pdf", pdf([STAMPED, STAMPED]))).rejects.toMatchObject({ data: { cause: "no_text" } });
});
