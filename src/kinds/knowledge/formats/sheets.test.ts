import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { xlsx } from "../../../../test/support/documents.ts";
import { linesOf, passagesOf, read } from "../../../../test/support/reading.ts";

test.each([
  ["commas", 'Item,Price\r\nBolt,"1,50"\r\nNut,"2,00"\r\n'],
  ["semicolons", "Item;Price\nBolt;1,50\nNut;2,00"],
  ["tabs", "Item\tPrice\nBolt\t1,50\nNut\t2,00"],
  ["quotes throughout", '"Item";"Price"\n"Bolt";"1,50"\n"Nut";"2,00"'],
  ["spaces after commas", 'Item, Price\nBolt, "1,50"\nNut, "2,00"'],
  ["a sep line", "\uFEFFsep=^\r\nItem^Price\r\nBolt^1,50\r\nNut^2,00"],
  ["empty rows and columns", ";;;\n;Item;Price;\n;Bolt;1,50;\n;;;\n\n;Nut;2,00;"],
  ["values that Excel is told to keep", 'Item;Price\nBolt;="1,50"\nNut;="2,00"'],
])("a CSV file with %s is read", async (_, source) => {
  expect(await linesOf("a.csv", source)).toEqual(["Item | Price", "Bolt | 1,50", "Nut | 2,00"]);
});

test("title rows and values that hold another delimiter do not decide it", async () => {
  expect(await linesOf("a.csv", "Price\n1,50\n2,00 €")).toEqual(["Price", "1,50", "2,00 €"]);
  expect(await linesOf("a.csv", "Prices, 2026\nNet, ex works\n\nItem;Price\nBolt;1,50")).toEqual([
    "Prices, 2026",
    "Net, ex works",
    "Item | Price",
    "Bolt | 1,50",
  ]);
  expect(await linesOf("a.csv", 'Item,Tags,Price\n"Bolt\n""M8""",a;b;c;d,007\n5" pipe,e;f,2')).toEqual([
    "Item | Tags | Price",
    'Bolt "M8" | a;b;c;d | 007',
    '5" pipe | e;f | 2',
  ]);
});

const shown = async (cell, properties) =>
  (await linesOf("a.xlsx", xlsx([{ name: "A", rows: [[cell]] }], properties)))[1];

test.each([
  [0.1 + 0.2, 0, "0.3"],
  [4006381333931, 0, "4006381333931"],
  [1234.5, '#,##0.00 "€"', "1,234.50 €"],
  [1234.5, "[$€-407] #,##0.00", "€ 1,234.50"],
  [1.005, 2, "1.01"],
  [0.075, "0.0%", "7.5%"],
  [42, "00000", "00042"],
  [45123, 14, "2023-07-16"],
  [45123.5, "dd.mm.yyyy hh:mm", "16.07.2023 12:00"],
  [1.5, 46, "36:00:00"],
  [1234.5, 7, "1,234.50 [local currency]"],
  [-1234, 5, "(1,234) [local currency]"],
  [1234.5, 43, "1,234.50"],
  [1234.5, 44, "1,234.50 [local currency]"],
  [0, 44, "-"],
  [12.5, "0.00 USD", "12.50 USD"],
  [12.5, "EUR #,##0.00", "EUR 12.50"],
  [12.5, '0.00" per 100 PCS"', "12.50 per 100 PCS"],
  [-5, "0.00;[Red]0.00", "-5.00"],
  [-5, "0.00;[Red](0.00)", "(5.00)"],
  [1234.5, '_("$"* #,##0.00_)', "$1,234.50"],
])("Excel's %d in the format %j reads %s", async (value, format, text) => {
  expect(await shown({ value, format })).toBe(text);
});

test("a workbook that counts from 1904 gives the same dates and durations", async () => {
  expect(await shown({ value: 43661, format: "d mmm yyyy" }, 'date1904="1"')).toBe("16 Jul 2023");
  expect(await shown({ value: 1.5, format: "[h]:mm" }, 'date1904="1"')).toBe("36:00");
});

test("each visible sheet is read under its name, and what is hidden or not calculated is named", async () => {
  const { text, warnings, format } = await read(
    "a.xlsx",
    xlsx([
      {
        name: "Prices",
        rows: [
          ["Item", "Cost", "Price"],
          ["Bolt", 1, { value: 3, formula: "B2*3" }],
          ["Old", 1, 2],
        ],
        hiddenRows: [3],
        before: '<cols><col min="2" max="2" hidden="1"/></cols>',
      },
      { name: "Margins", state: "hidden", rows: [["Secret"]] },
      { name: "Chart", type: "chartsheet" },
      {
        name: "Freight",
        rows: [
          ["Zone", "Fee"],
          ["North", { formula: "1+1" }],
        ],
        hiddenRows: [2],
        after: '<autoFilter ref="A1:B2"/>',
      },
    ]),
  );
  expect([format, text]).toEqual([
    "excel",
    "# Prices\n\nItem | Price\nBolt | 3\n\n# Freight\n\nZone | Fee\nNorth | [formula not calculated]",
  ]);
  expect(warnings.join()).toMatch(
    /hidden rows or columns of the sheet "Prices".*"Freight" have no saved value.*"Margins"/,
  );
});

const RAISED = '<vertAlign val="superscript"/>';
const run = (text, font) => `<r>${font === undefined ? "" : `<rPr>${font}</rPr>`}<t>${text}</t></r>`;

test.each([
  ["~~15.00~~", { value: 15, format: "0.00", font: "<strike/>" }],
  ["~~Bolt~~", { value: "Bolt", font: "<strike/>" }],
  ["15", { value: 15, font: '<strike val="0"/>' }],
  ["¹", { value: 1, font: RAISED }],
  ["12.50¹", { runs: run("12.50") + run("1", RAISED) }],
  ["~~15~~12", { runs: run("15") + run("12", '<sz val="11"/>'), font: "<strike/>" }],
])("what a cell's font says is kept in %s", async (text, cell) => {
  expect(await shown(cell)).toBe(text);
});

test("a conditional format that changes what a cell says is named, and one that only colours it is not", async () => {
  const rule = (range, style) =>
    `<conditionalFormatting sqref="${range}"><cfRule type="expression" dxfId="${style}" priority="1"><formula>$C1</formula></cfRule></conditionalFormatting>`;
  const price = { value: 10, format: '0.00 "EUR"' };
  const rows = ["Bolt", "Nut", "Pin"].map((item) => [item, price]);
  const { text, warnings } = await read(
    "a.xlsx",
    xlsx(
      [{ name: "Prices", rows, after: rule("B1 B3:B1048576", 0) + rule("A2", 1) + rule("B2", 2) }],
      "",
      `<dxf><numFmt numFmtId="170" formatCode='0.00 "USD"'/></dxf><dxf><font><strike/></font></dxf><dxf><font><b/></font></dxf>`,
    ),
  );
  const either = "10.00 EUR [or 10.00 USD, by a conditional format]";
  expect(text).toBe(`# Prices\n\nBolt | ${either}\nNut | 10.00 EUR\nPin | ${either}`);
  expect(warnings).toEqual([expect.stringMatching(/"Prices".*Check B1, B3:B1048576 and A2 in Excel/)]);
});

test("late passages of a sheet have both rows of their own table's header", async () => {
  const body = (code) => Array.from({ length: 90 }, (_, at) => [`${code}-${at}`, at + 0.5, at + 0.2]);
  const top = [["Supplier:", "Acme", "2027"], [], ["Item", "EUR"], [null, "from 100", "from 500"]];
  const rows = [...top, ...body("A"), [], ["Cables"], ["Item", "USD from 1000", "USD from 5000"], ...body("K")];
  const after = '<mergeCells><mergeCell ref="A3:A4"/><mergeCell ref="B3:C3"/></mergeCells>';
  const passages = passagesOf(await read("a.xlsx", xlsx([{ name: "Prices", rows, after }])));
  const holding = (code) => passages.find((text) => text.includes(code));
  expect(holding("A-89")).toMatch(/^Item \| EUR \| EUR\nItem \| from 100 \| from 500\nA-/);
  expect(holding("K-89")).toMatch(/^Item \| USD from 1000 \| USD from 5000\nK-/);
});

test.each([
  ["Sheet", "a.xlsx"],
  ["Tabelle1", "a.xlsx"],
  ["Price sheet", "Price sheet"],
])("a workbook whose first sheet is %s has the title %s", async (name, title) => {
  expect((await read("a.xlsx", xlsx([{ name, rows: [["Bolt"]] }]))).title).toBe(title);
});

test("a workbook with several sheets is not named after its first", async () => {
  const sheets = ["Screws", "Freight"].map((name) => ({ name, rows: [["Bolt"]] }));
  expect((await read("a.xlsx", xlsx(sheets))).title).toBe("a.xlsx");
});

const TABLE = "<table><tr><td>Item<td>Größe<tr><td>Bolt<td>8</table>";

test.each([
  ["a.xls", "html", `\uFEFF\r\n${TABLE}`],
  ["a.xls", "html", Buffer.from(`<meta charset=windows-1252>${TABLE}`, "latin1")],
  ["a.doc", "html", `<?xml version="1.0"?><!DOCTYPE html><html>${TABLE}`],
  ["a.xlsx", "csv", "sep=;\nItem;Größe\nBolt;8"],
  ["a.XLS", "csv", Buffer.from("\uFEFFItem\tGröße\r\nBolt\t8", "utf16le")],
])("an export named %s is read as the %s that it is", async (name, format, bytes) => {
  expect(await read(name, bytes)).toMatchObject({ format, text: "Item | Größe\nBolt | 8" });
});

test.each([
  ["a.xls", "This is XML", '<?xml version="1.0"?><Workbook><Table/></Workbook>'],
  ["a.xls", "web archive", "MIME-Version: 1.0\nContent-Type: multipart/related; a\nb;c"],
  ["a.xls", "sheets are in other files", '<html><meta name="Excel Workbook Frameset">'],
  ["a.xls", "SYLK", "ID;PWXL\nC;Y1;X1;K5"],
  ["a.doc", "Rich Text", "{\\rtf1 Terms}"],
  ["a.xlsx", "plain text", "Access denied"],
  ["a.xlsx", "damaged", "\0\0\0\0a;b\nc;d"],
])("the refusal of a misnamed %s says %j", async (name, words, bytes) => {
  await expect(read(name, bytes)).rejects.toThrow(words);
});

test.each([
  ["each line in one cell", '"Item,Text,Price"\n"1,""Pipe 1"""", long"",3.50"'],
  ["each line in the first of several cells", 'Item,Text,Price;;\n"1,""Pipe 1"""", long"",3.50";;'],
  ["backslashes before quotation marks", '"Item","Text","Price"\n"1","Pipe 1\\", long","3.50"'],
])("a CSV file with %s has its columns", async (_, text) => {
  expect(await read("a.csv", text)).toMatchObject({ text: 'Item | Text | Price\n1 | Pipe 1", long | 3.50' });
});

test.each([
  ['Path,Size\n"C:\\",5', "Path | Size\nC:\\ | 5"],
  ['"Acme, Bonn, DE"\n"Brix, Graz, AT"', "Acme, Bonn, DE\nBrix, Graz, AT"],
  ['Item,Text,Price\n1,"long, thin,\nred, new, dry",2', "Item | Text | Price\n1 | long, thin, red, new, dry | 2"],
  ["Zone,Fee\nNorth,5\nItem,Net,Gross\nBolt,1,2", "Zone | Fee\nNorth | 5\nItem | Net | Gross\nBolt | 1 | 2"],
])("the sound CSV file %j is read as it is, with no warning", async (source, text) => {
  expect(await read("a.csv", source)).toMatchObject({ text, warnings: [] });
});

test.each([
  ["a comma that is not quoted", "Item,Text,Price\n1,Bolt, M8,1.50\n2,Nut,2.00"],
  ["ditto marks", 'Item;Text;Price\n1;";1,50\n2;";2,00'],
])("a CSV row that %s can break is named", async (_, text) => {
  expect((await read("a.csv", text)).warnings).toEqual([expect.stringContaining("row 2 may be under the wrong")]);
});

/** Returns a workbook of one sheet, after a change to each of its parts' name and text. */
function rewritten(sheet, change) {
  const parts = Object.entries(unzipSync(xlsx([{ name: "Prices", ...sheet }])));
  const changed = parts.map(([name, bytes]) => change(name, strFromU8(bytes)));
  return zipSync(Object.fromEntries(changed.map(([name, text]) => [name, strToU8(text)])));
}

test.each([
  ["backslashes in its paths", (name, text) => [name.replaceAll("/", "\\"), text]],
  ["a part whose link is spelled otherwise", (name, text) => [name.replace("styles", "Styles"), text]],
  [
    "a style in its very last cell",
    (name, text) => [name, text.replace("</sheetData>", '<row r="1048576"><c r="XFD1048576" s="1"/></row>$&')],
  ],
])("a workbook with %s is read", async (_, change) => {
  const bytes = rewritten({ rows: [["Rebate", { value: 0.05, format: "0%" }]] }, change);
  expect(await linesOf("a.xlsx", bytes)).toEqual(["# Prices", "Rebate | 5%"]);
});

test.each([
  [0, '<calcPr fullCalcOnLoad="1"/>', "[formula not calculated] | [formula not calculated]"],
  [5, '<calcPr fullCalcOnLoad="1"/>', "0 | 5"],
  [0, "", "0 | 0"],
])("formulas saved as 0 and %d, with %j, read %s", async (value, setting, text) => {
  const rows = [[0, value].map((saved) => ({ value: saved, formula: "C1*2" }))];
  const bytes = rewritten({ rows }, (name, xml) => [name, xml.replace("</sheets>", `$&${setting}`)]);
  expect(await linesOf("a.xlsx", bytes)).toEqual(["# Prices", text]);
});

test("a column with no width, and text in the format that hides it, are left out", async () => {
  const rows = [["Bolt", "cost", 5, { value: "margin", format: ";;;" }]];
  const bytes = xlsx([{ name: "Prices", rows, before: '<cols><col min="2" max="2" width="0"/></cols>' }]);
  expect(await linesOf("a.xlsx", bytes)).toEqual(["# Prices", "Bolt | 5"]);
});

test("the row that has a filter's buttons is the header, whatever it holds", async () => {
  const rows = [
    ["Item", 10, 5],
    ["Bolt", 1, 2],
  ];
  const { sections } = await read("a.xlsx", xlsx([{ name: "Prices", rows, after: '<autoFilter ref="A1:C2"/>' }]));
  expect(sections.tables).toMatchObject([{ header: "Item | 10 | 5" }]);
});
