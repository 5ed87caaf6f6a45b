import { expect, test } from "vitest";
import { docx, paragraph, pdf, textAt, xlsx } from "../../../../../test/support/documents.ts";
import { linesOf, passagesOf, read } from "../../../../../test/support/reading.ts";

const cell = (text, properties = "") => `<w:tc><w:tcPr>${properties}</w:tcPr>${paragraph(text)}</w:tc>`;
const row = (cells, properties = "") => `<w:tr><w:trPr>${properties}</w:trPr>${cells.join("")}</w:tr>`;
const wordTable = (rows) => docx(`<w:tbl>${rows.join("")}</w:tbl>`);
/** Draws rows from the top of a page, with a column every 120 points. */
const drawn = (rows) =>
  rows
    .flatMap((cells, at) => cells.map((text, column) => (text ? textAt(50 + column * 120, 750 - at * 17, text) : "")))
    .join("");

const MERGED = ["Item | Net | Gross", "Bolts | 10 | 12", "Bolts | 20 | 24", "Nuts | free | free", " |  | 5"];
const MERGED_HTML = `<table><tr><th>Item<th>Net<th>Gross<tr><td rowspan=2><p>Bolts<td>10<td>12<tr><td>20<td>24
<tr><td>Nuts<td colspan=2>free<tr><td><td><td>5</table>`;

test.each(
  Object.entries({
    "a.html": MERGED_HTML,
    "a.md": MERGED_HTML,
    "a.docx": wordTable([
      row(["Item", "Net", "Gross"].map((text) => cell(text))),
      row([cell("Bolts", '<w:vMerge w:val="restart"/>'), cell("10"), cell("12")]),
      row([cell("", "<w:vMerge/>"), cell("20"), cell("24")]),
      row([cell("Old"), cell("1"), cell("2")], "<w:del/>"),
      row([cell("Nuts"), `<w:sdt><w:sdtContent>${cell("free", '<w:gridSpan w:val="2"/>')}</w:sdtContent></w:sdt>`]),
      row([cell("5")], '<w:gridBefore w:val="2"/>'),
    ]),
    "a.xlsx": xlsx([
      {
        name: "Prices",
        rows: [
          ["Item", "Net", "Gross"],
          ["Bolts", 10, 12],
          [null, 20, 24],
          ["Nuts", "free"],
          [null, null, 5],
        ],
        after: '<mergeCells><mergeCell ref="A2:A3"/><mergeCell ref="B4:C4"/></mergeCells>',
      },
    ]),
  }),
)("in %s, a merged cell is in each place that it covers", async (name, bytes) => {
  expect((await linesOf(name, bytes)).filter((line) => line !== "# Prices")).toEqual(MERGED);
});

test.each([
  [
    "<tr><td>a<td rowspan=0>b<td>c<tr><td>d<td>e|f<tbody><tr><td>g<td>h<td>i",
    ["a | b | c", "d | b | e\\|f", "g | h | i"],
  ],
  ["<tr><td colspan=2>Title<tr><td>a<td>b", ["Title", "a | b"]],
  [
    "<tr><td>a<td>b<td>c<tr><td>d<td><table><tr><td>1<td>2<tr><td>3<td>4</table><td><h3>e</h3>",
    ["a | b | c", "d | [1 / 2; 3 / 4] | e"],
  ],
  [
    "<tr><td>Menu<td><h1>Prices</h1><table><tr><td>a<td>b<tr><td>1<td>2</table>",
    ["Menu", "# Prices", "a | b", "1 | 2"],
  ],
])("the HTML table %s keeps its columns", async (rows, lines) => {
  expect(await linesOf("a.html", `<table>${rows}</table>`)).toEqual(lines);
});

test("a PDF's empty cells keep their places, under headings that are aligned differently", async () => {
  const page = [
    drawn([["Item", "Net", "Gross"]]),
    textAt(50, 730, "Bolts with") + textAt(50, 719, "a nut") + textAt(370, 730, "12"),
    textAt(250, 700, "20"),
    textAt(50, 683, "Nuts") + textAt(250, 683, "30") + textAt(370, 683, "36"),
  ];
  expect(await linesOf("a.pdf", pdf([page.join("")]))).toEqual([
    "Item | Net | Gross",
    "Bolts with a nut |  | 12",
    " | 20 |",
    "Nuts | 30 | 36",
  ]);
});

test("a PDF's header can have two rows, with headings that are centred across both", async () => {
  const header =
    textAt(50, 780, "Item") +
    textAt(170, 792, "Price") +
    textAt(410, 780, "Days") +
    textAt(170, 767, "Net") +
    textAt(290, 767, "Gross");
  const { sections } = await read("a.pdf", pdf([header + drawn([["Bolts", "10", "12", "30"]])]));
  expect(sections.tables[0].header).toBe("Item | Price |  | Days\n | Net | Gross |");
  const rightAligned =
    textAt(50, 750, "Bolts") + textAt(250, 750, "10") + textAt(370, 750, "12") + textAt(410, 750, "30");
  const shifted = header.replace("170 792", "135 792");
  const [, below, values] = (await linesOf("a.pdf", pdf([shifted + rightAligned]))).map((line) => line.split(" | "));
  expect([values[below.indexOf("Net")], values[below.findIndex((text) => text.startsWith("Gross"))]]).toEqual([
    "10",
    "12",
  ]);
});

test("a PDF's numbered clauses and columns of prose are not taken for tables", async () => {
  const column = (x) =>
    Array.from({ length: 30 }, (_, at) => textAt(x, 700 - at * 12, `column ${x} line ${at}`)).join("");
  // Both of these lines end at 200.
  const justified =
    textAt(50, 700, "pays") + textAt(183.32, 700, "one") + textAt(50, 688, "then") + textAt(177.76, 688, "deep");
  const { text } = await read(
    "a.pdf",
    pdf([
      drawn([
        ["1.", "Scope"],
        ["2.", "Price"],
      ]),
      column(50) + column(300),
      justified,
    ]),
  );
  expect(text).toMatch(/^1\. Scope\n2\. Price\n\ncolumn 50 line 0\ncolumn 50 line 1\n.*pays one\nthen deep$/s);
  expect(text).not.toContain("|");
});

const HEADER = ["Item", "Note", "Price"];
const ROWS = Array.from({ length: 120 }, (_, at) => [at % 7 ? `Part ${at}` : "", "Steel. Zinc.", `${at}.50`]);
const TITLED = [["Price list"], ["Valid from", "2026"], [], HEADER, ...ROWS.slice(0, 60), [], ...ROWS.slice(60)];

test.each(
  Object.entries({
    "a.csv": TITLED.map((cells) => cells.join(";")).join("\n"),
    "a.txt": TITLED.map((cells) => cells.join("\t")).join("\n"),
    "a.xlsx": xlsx([{ name: "Prices", rows: TITLED }]),
    "a.md": `Prices:\n${[HEADER, ["-", "-", "-"], ...ROWS].map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`,
    "a.html": `<p>Prices<table>${[HEADER, ...ROWS].map((cells) => `<tr><td>${cells.join("<td>")}`).join("")}</table>`,
    "a.docx": wordTable([HEADER, ...ROWS].map((cells) => row(cells.map((text) => cell(text))))),
    "a.pdf": pdf([drawn([HEADER, ...ROWS.slice(0, 40)]), drawn(ROWS.slice(40, 80)), drawn(ROWS.slice(80))]),
  }),
)("each passage of a long table in %s has the header and whole rows", async (name, bytes) => {
  const cellsOf = (line) => (name === "a.md" ? line.slice(1, -1) : line).split(/[|\t]/).map((text) => text.trim());
  const passages = passagesOf(await read(name, bytes)).map((text) => text.split("\n").map(cellsOf));
  expect(passages.length).toBeGreaterThan(2);
  for (const passage of passages) expect(passage).toContainEqual(HEADER);
  expect(passages.flat().filter((cells) => /\.50$/.test(cells.at(-1)))).toEqual(ROWS);
});

test("a second table on a sheet has its own header, and a header can have two rows", async () => {
  const second = "Freight\n;Net;\nZone;Road;Air\nNorth;5;9";
  const { sections } = await read("a.csv", `Item;Price\nBolt;1,50\n\n${second}`);
  expect(sections.tables.map(({ header }) => header)).toEqual(["Item | Price", " | Net | \nZone | Road | Air"]);
  const tiers = await read("a.csv", "Item;Price;\n;Net;Gross\nBolt;1;2\nNut;3;4");
  expect(tiers.sections.tables[0].header).toBe("Item | Price | \n | Net | Gross");
});

test("the end of a row that is longer than any passage stays under its heading", async () => {
  const passages = passagesOf(await read("a.csv", `Item,Note,Price\nBolt,${"word ".repeat(2000)},5`));
  expect(passages.at(-1)).toMatch(/^Item \| Note \| Price\n \| [word ]+ \| 5$/);
});
