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

const bold = (page) => page.replaceAll("/F ", "/B ");
const level = (ys, left = 45, right = 405) => ys.map((y) => rule(left, right, y)).join("");
const upright = (xs, top, bottom) => xs.map((x) => `${x} ${top} m ${x} ${bottom} l S `).join("");
const EDGES = [45, 165, 285, 405];
const HEADER = ["Item", "Note", "Price"];
const headersOf = async (...pages) => (await read("a.pdf", pdf(pages))).sections.tables.map(({ header }) => header);

test("a cell with borders is in each row and column that it spans", async () => {
  const text = drawn([HEADER, ["Bolts", "M8", "1.50"], ["", "M10", "1.80"], ["Nuts", "on request"]]);
  const lines = [
    level([712, 694, 658, 640]) + level([676], 165),
    upright([45, 165, 405], 712, 640) + upright([285], 712, 658),
  ];
  expect(await linesOfPages(text + lines.join(""))).toEqual([
    "Item | Note | Price",
    "Bolts | M8 | 1.50",
    "Bolts | M10 | 1.80",
    "Nuts | on request | on request",
  ]);
});

test("a border separates cells that are only a space apart", async () => {
  const frames = [694, 676].flatMap((y) => [`45 ${y} 120 18 re S `, `165 ${y} 120 18 re S `]).join("");
  const text =
    textAt(148, 700, "Qty") + textAt(166, 700, "Unit type") + textAt(152.5, 682, "12") + textAt(166.5, 682, "kg");
  expect(await linesOfPages(frames + text)).toEqual(["Qty | Unit type", "12 | kg"]);
});

test.each([
  ["row by row", drawn([HEADER, ["Bolts", "8", "1.50"], ["Nuts", "", "0.50"], ["Pins", "4", "2.00"]])],
  [
    "cell by cell",
    drawn([HEADER, ["Bolts\nNuts\nPins", "8", "1.50\n0.50\n2.00"]]).replace("(8) Tj", "(8) Tj 0 -24 Td (4) Tj"),
  ],
])("rows with no border between them stay apart, if they are drawn %s", async (_, text) => {
  expect(await linesOfPages(text + level([712, 694, 600]) + upright(EDGES, 712, 600))).toEqual([
    "Item | Note | Price",
    "Bolts | 8 | 1.50",
    "Nuts |  | 0.50",
    "Pins | 4 | 2.00",
  ]);
});

test("dates that wrap in cells with borders stay whole", async () => {
  const text = drawn([
    ["Item", "From", "To"],
    ["Bolts", "2027-\n01-04", "2027-\n02-03"],
  ]);
  const lines = await linesOfPages(text + level([712, 694, 664]) + upright(EDGES, 712, 664));
  expect(lines).toEqual(["Item | From | To", "Bolts | 2027-01-04 | 2027-02-03"]);
});

test("the wrapped cells that Calc draws last are in their rows, and a currency stays with its amount", async () => {
  const page = [
    drawn([HEADER]),
    textAt(50, 671, "Bolts") + textAt(290, 671, "\\200                    1.50"),
    textAt(50, 647, "Nuts") + textAt(290, 647, "\\200                    0.50"),
    textAt(170, 682.2, "zinc") + textAt(170, 671, "plated") + textAt(170, 658.2, "in a") + textAt(170, 647, "box"),
  ];
  expect(await linesOf("a.pdf", pdf([page.join("")], "/Info<</Creator(Calc)>>"))).toEqual([
    "Item | Note | Price",
    "Bolts | zinc plated | € 1.50",
    "Nuts | in a box | € 0.50",
  ]);
});

test.each([
  ["the middle", 658],
  ["the bottom", 640],
])("a first cell of several lines is whole in a row that is aligned at %s", async (_, y) => {
  const name = ["Hexagon head bolts", "with a washer and a", "nut, zinc plated, in a", "box"];
  const cell = name.map((line, at) => textAt(50, 676 - at * 12, line)).join("");
  expect(await linesOfPages(drawn([HEADER]) + cell + textAt(170, y, "new") + textAt(290, y, "1.50"))).toEqual([
    "Item | Note | Price",
    `${name.join(" ")} | new | 1.50`,
  ]);
});

const BOLTS = ["Bolts", "steel", "1.50"];
const ON_REQUEST = ["Nuts", "brass", "on request"];

test("a table keeps its header past a page's own header and footer, and a first row with no amount", async () => {
  const margins = (number) =>
    textAt(50, 760, "Acme") +
    textAt(290, 760, "Confidential") +
    textAt(50, 30, "2027") +
    textAt(290, 30, `Page ${number}`);
  const pages = [margins(1) + drawn([HEADER, BOLTS, BOLTS], 725), margins(2) + drawn([ON_REQUEST, BOLTS], 725)];
  expect(await headersOf(...pages)).toEqual(["Item | Note | Price", "Item | Note | Price"]);
  expect(passagesOf(await read("a.pdf", pdf(pages)))[1]).toContain("Confidential\n\nItem | Note | Price\nNuts | brass");
  expect((await linesOfPages(...pages)).slice(-4)).toEqual([
    "Acme Confidential",
    "Nuts | brass | on request",
    "Bolts | steel | 1.50",
    "2027 Page 2",
  ]);
});

test("a table of words goes on to the next page, where a bold row starts another", async () => {
  const [rows, other] = [drawn([ON_REQUEST, ON_REQUEST], 682), bold(drawn([["Service", "Place", "Fee"]]))];
  expect(await headersOf(bold(drawn([HEADER])) + rows, rows, other + rows)).toEqual([
    "Item | Note | Price",
    "Item | Note | Price",
    "Service | Place | Fee",
  ]);
});

test("the head of the next invoice is not put under the last table's header", async () => {
  const head = drawn([
    ["Acme", "Number:", "14"],
    ["Berlin", "Order:", "4711"],
  ]);
  expect((await headersOf(drawn([HEADER, BOLTS]), head)).filter((header) => header.includes("Price"))).toHaveLength(1);
});

test("a letter in the Symbol font is the sign that it shows", async () => {
  expect(await linesOfPages("BT /F 10 Tf 50 700 Td (5 ) Tj /S 10 Tf (m) Tj /F 10 Tf (m) Tj ET")).toEqual(["5 μm"]);
});
