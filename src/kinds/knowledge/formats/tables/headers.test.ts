import { expect, test } from "vitest";
import { findTables } from "./headers.ts";

const PARTS = "A-1;Bolt;1.5;1.2/A-2;Nut;2.5;2.2/A-3;Pin;3;2.9";
const CABLES = "K-1;Cable;7.5;7.2/K-2;Wire;8.5;8.2/K-3;Cord;9;8.9";
const FIRST = `>Article;Name;EUR from 100;EUR from 500/${PARTS}`;

/** In each sheet, `/` ends a row, `>` starts a row that belongs to a header, and `*` one that is bold. */
test.each(
  Object.entries({
    "a second table below a title": `${FIRST}//Cables/>Article;Name;USD from 1000;USD from 5000/${CABLES}`,
    "a second table with other names": `${FIRST}//Cables/>Type;Text;USD from 1000;USD from 5000/${CABLES}`,
    "a second table with only a title before it": `${FIRST}/Cables/>Type;Text;Net;Gross/${CABLES}`,
    "a second table with nothing before it": `${FIRST}/>Article;Name;Net;Gross/${CABLES}`,
    "a second table with a title and an empty row": `${FIRST}//Cables//>Type;Text;Net;Gross//${CABLES}`,
    "a second table whose columns are quantities": `${FIRST}//>Type;Text;1000;5000/${CABLES}`,
    "a second table with two header rows": `${FIRST}//>Type;Text;USD;/>;;1000;5000/${CABLES}`,
    "a second table that is not bold": `>*Article;Name;Net;Gross/${PARTS}//>Type;Text;Road;Air/${CABLES}`,
    "a second table that is narrower": `${FIRST}//Freight/>Zone;Fee/North;5/South;7`,
    "a second table of words": `${FIRST}//Contacts/>Team;Town/Sales;Bonn/Service;Graz`,
    "new steps beside a group's title": `${FIRST}/>Cables;;from 1000;from 5000/${CABLES}`,
    "new steps alone": `${FIRST}//Cables/>;;from 1000;from 5000/${CABLES}`,
    "a second table with new names and nothing before it": `${FIRST}/>Service;Place;Weekday;Weekend/${CABLES}`,
    "a second table whose columns are sizes": `${FIRST}//Steel/>A2 steel;Text;M12;M16/${CABLES}`,
    "a second table of rates": ">Item;Net;Gross/Bolt;1;2//Labour/>Trade;per hour;per day/Fitter;60;450",
    "three short tables": ">Item;EUR/Bolt;1//>Item;USD/Bolt;2//>Item;CHF/Bolt;3",

    "empty rows": `${FIRST}///${CABLES}`,
    "a group's title": `${FIRST}//*Cables/${CABLES}/;Wires/${CABLES}`,
    "a group's title with a remark": `${FIRST}//*Cables;copper/${CABLES}`,
    "a group that starts with no price": `${FIRST}//Cables/K-0;Rope;ask us;sold out/${CABLES}`,
    "a group that starts with a price on request": ">Item;Price/Bolt;1//Cables/Rope;on request/Wire;2/Cord;3",
    "a group that starts with one remark twice": ">Item;Net;Gross/Bolt;1;2//Rope;ask;ask/Wire;2;3/Cord;3;4",
    "a group of remarks": ">Item;Price/Bolt;1/Nut;2//Cables/Rope;ask/Wire;ask/Cord;ask",
    "a group that starts with whole prices": ">Item;Net;Gross/Bolt;1.5;1.8//Rope;10;12/Wire;2.5;3/Cord;3.5;4.2",
    "a remark among prices": ">Item;Net;Gross/Bolt;1;2/Rope;sold out;see Wire/Wire;2;3/Cord;3;4",
    "a group that starts with a remark": ">Item;Price/Bolt;1/Nut;2//Cables/Rope;sold out/Wire;2/Cord;3",
    "a row with no digits among codes": `${FIRST}/MISC;Special;by effort;ask us/${CABLES}`,
    "a first row with no prices": `>Article;Name;Net;Gross/Extras;various;dropped;dropped/${PARTS}`,
    "a later group that starts with a remark": ">Item;Price/Bolts/Bolt;1//Cables/Rope;CALL/Wire;2/Cord;3",
    "a bold sum": `${FIRST}//*Sum;all;7;9//${CABLES}`,
    "prices with units among plain ones": ">Item;Net;Gross/Bolt;1;2/Rope;1.50 a m;1.80 a m/Wire;2;3/Cord;3;4",
    "a bold row of words": ">*Team;Town/Sales;Bonn/*Service;Graz/Stores;Linz",
    "a heading that its rows repeat": ">Bolts;Net;Gross/Bolts;1.5;2/Bolts;2.5;3",
    "groups of words": ">Team;Town/Sales;Bonn//South/Service;Graz/Stores;Linz",
    "terms and their values": ">Term;Value/Days;30/Incoterm;DAP/Least order;100/Rebate;3",

    "merged headings": `Prices//>Article;Name;Price;Price/>Article;Name;from 100;from 500/${PARTS}`,
    "merged headings over quantities": `>Article;Name;From;From/>Article;Name;100;500/${PARTS}`,
    "repeated headings": `>Article;Name;Price;Price/>;;from 100;from 500/${PARTS}`,
    "a heading that only seems to span": `>Article;Name;Price;/>;;from 100;from 500/${PARTS}`,
    "a heading over sizes": `>Article;Name;Gauge;/>;;0.50;0.75/${PARTS}`,
    "a heading above the names": `>;;From;From/>Article;Name;100;500/${PARTS}`,
    "three header rows": `>Article;Name;Price;Price/>Article;Name;100+;500+/>;;€;€/${PARTS}`,
    "an empty corner": ">;from 100;from 500/C-1;1.5;1.2/C-2;2.5;2.2",
    "an empty corner over words": ">;Road;Air/North;yes;no/South;no;yes",
    "a column with no name": `>Article;Name;Price/${PARTS}`,
    "a merged heading over values": `>Article;Name;Price;Price/${PARTS}`,
    "quantities as names": `>Article;Name;100;500/${PARTS}`,
    "years and dates as names": `>Article;Name;2026;2027-01-01/${PARTS}`,
    "dates with points as names": `>Article;Name;01.01.2027;01.04.2027/${PARTS}`,
    "merged quantities over names": ">Item;100;100;500;500/>Item;Net;Gross;Net;Gross/Bolt;2.1;2.5;1.9;2.3",
    "weights in halves as names": ">Zone;0,5;1;1,5;2/North;4,10;5,20;6,30;7,40/South;4,90;5,90;6,90;7,90",
    "a heading as long as a paragraph": `>Article;Name;${"Price without tax, ".repeat(9)};Gross/${PARTS}`,
    "names in two languages": `>Artikel;Name;Netto;Brutto/>Article;Text;Net;Gross/${PARTS}`,
    "every row bold": ">*Item;Price/*Bolt;1/*Nut;2//*Pin;3/*Rod;4",

    "a line about the supplier": `Supplier:;Acme;Valid from:;2027-01-01//${FIRST}`,
    "a bold line about the supplier, with no empty row": `*Supplier:;Acme;Currency:;EUR/${FIRST}`,
    "lines about the supplier in single cells": `Supplier: Acme;;;Currency: EUR/${FIRST}`,
    "short lines about the supplier": `Supplier;Acme/Customer;4711/Currency;EUR/${FIRST}`,
    "names that end in colons": ">Item:;Price:/Bolt;1/Nut;2",
    "no header": `${PARTS}//${CABLES}`,
    "no header, and whole numbers": "Bolt;10;12/Nut;20;24/Pin;30;36",
  }),
)("the headers are found in a sheet with %s", (_, sheet) => {
  const lines = sheet.split("/");
  const rows = lines.map((line) => ({ cells: line.replace(/^>?\*?/, "").split(";"), isMarked: /^>?\*/.test(line) }));
  const found = findTables(rows).flatMap(({ start, body }) => lines.slice(start, body));
  expect(found).toEqual(lines.filter((line) => line.startsWith(">")));
});

const lastHeader = (sheet: string) => {
  const lines = sheet.split("/");
  const { start = 0, body = 0 } = findTables(lines.map((line) => ({ cells: line.split(";") }))).at(-1) ?? {};
  return lines.slice(start, body);
};

test.each(["//", "/", "/Town;Bonn;Terms;DAP/Agent;Sales;Tax;none/Unit;piece;Packing;box/Land;DE;Bank;none/"])(
  "a line about the supplier with no colons does not take the header's place, before %j",
  (between) => {
    const header = "Article;Name;Net;Gross";
    expect(lastHeader(`Supplier;Acme;Currency;EUR${between}${header}/${PARTS}`).at(-1)).toBe(header);
  },
);

test("wider rows with no header do not get the header of the table before them", () => {
  expect(lastHeader(`Zone;Fee/North;5//${PARTS}`)).toEqual([]);
});

test.each([
  ["Supplier;Acme/Customer;4711/Currency;EUR", "Item;Price", "Bolt;1.5/Nut;2"],
  ["Supplier;4711;Rebate;3.5", "Article;Name;Net;Gross", PARTS],
  ["Supplier;Contract;From;Currency/Acme;C-14;2027-01-01;GBP", "Article;Name;Net;Gross", PARTS],
])("the lines %j right above a header are no part of it", (lines, header, body) => {
  expect(lastHeader(`${lines}/${header}/${body}`)).toEqual([header]);
});
