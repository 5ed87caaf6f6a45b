import { expect, test } from "vitest";
import { pdf, textAt, textPage } from "../../../../../test/support/documents.ts";
import { linesOf, passagesOf, read } from "../../../../../test/support/reading.ts";

const linesOfPages = (...pages) => linesOf("a.pdf", pdf(pages));
const small = (rise, text) => `/F 6 Tf ${rise} Ts (${text}) Tj /F 10 Tf 0 Ts`;
const rule = (left, right, y) => `0.5 w ${left} ${y} m ${right} ${y} l S `;
/** Draws rows cell by cell from a height, with a column every 120 points. A cell may have several lines. */
function drawn(rows, top = 700) {
  let [page, y] = ["", top];
  for (const row of rows) {
    const cells = row.map((text) => text.split("\n").filter(Boolean));
    for (const [column, lines] of cells.entries())
      for (const [at, line] of lines.entries()) page += textAt(50 + column * 120, y - at * 12, line);
    y -= 6 + 12 * Math.max(...cells.map(({ length }) => length));
  }
  return page;
}

test.each([
  ["a power", `(10) Tj ${small(4, "3")} ( litres) Tj`, "10³ litres"],
  ["a negative power", `(10) Tj ${small(4, "-")} ${small(4, "6")}`, "10⁻⁶"],
  ["a footnote's number before its text", `${small(4, "1")} (500 at most) Tj`, "¹500 at most"],
  ["a lowered digit", `(H) Tj ${small(-2, "2")} (O) Tj`, "H₂O"],
  ["small print on the same line", `(10) Tj ${small(0, ".50")}`, "10.50"],
])("%s keeps its meaning", async (_, text, line) => {
  expect(await linesOfPages(`BT /F 10 Tf 50 700 Td ${text} ET`)).toEqual([line]);
});

// A digit is 5.56 points wide, and a space 2.78.
test.each([
  ["a line through a price strikes it out", rule(50, 66.7, 703), "~~120~~ 99"],
  ["a thin rectangle does too", "69.4 702.7 11.2 0.6 re f", "120 ~~99~~"],
  ["an underline does not", rule(50, 66.7, 698.5), "120 99"],
  ["a rule across the page does not", rule(10, 590, 703), "120 99"],
  ["a highlight does not", "1 1 0 rg 50 698 17 10 re f", "120 99"],
])("%s", async (_, drawing, line) => {
  expect(await linesOfPages(textAt(50, 700, "120 99") + drawing)).toEqual([line]);
});

test("the rows after one that is split over two pages keep their header", async () => {
  const rows = Array.from({ length: 30 }, (_, at) => [`Part ${at}`, "Steel, zinc plated", "on request", `${at}.50`]);
  const header = ["Item", "Note", "Stock", "Price"];
  const pages = [drawn([header, ...rows]), drawn([["with a nut", "and boxed"], ...rows])];
  const passages = passagesOf(await read("a.pdf", pdf(pages)));
  expect(passages.length).toBeGreaterThan(2);
  for (const passage of passages) expect(passage.split("\n")[0]).toBe(header.join(" | "));
  expect(passages.join("\n")).toContain("with a nut | and boxed |  |");
});

test("short columns of clauses are read one after the other, and once", async () => {
  const left = ["1.1 The supplier delivers the goods", "to the buyer's works, and bears the", "risk until they are"];
  const right = ["unloaded there.", "1.2 The buyer pays within thirty days", "of the invoice."];
  const column = (x, lines) => lines.map((line, at) => textAt(x, 700 - at * 12, line)).join("");
  expect(await linesOfPages(column(50, left) + column(300, right))).toEqual([...left, ...right]);
});

test.each([
  ["(anonymous)", "a.pdf"],
  ["Untitled 1", "a.pdf"],
  ["about:blank", "a.pdf"],
  ["Microsoft Word - Draft3", "a.pdf"],
  ["prices.xlsx", "a.pdf"],
  ["Anonymous reporting policy", "Anonymous reporting policy"],
])("a PDF with the title %s is called %s", async (given, title) => {
  expect(await read("a.pdf", pdf([textPage("Terms")], `/Info<</Title(${given})>>`))).toMatchObject({ title });
});
