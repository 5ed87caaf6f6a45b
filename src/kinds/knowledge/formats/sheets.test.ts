import { expect, test } from "vitest";
import { xlsx } from "../../../../test/support/documents.ts";
import { linesOf, read } from "../../../../test/support/reading.ts";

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
