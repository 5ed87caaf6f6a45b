import { expect, test } from "vitest";
import { docx, pdf, textAt } from "../../../test/support/documents.ts";
import { read } from "../../../test/support/reading.ts";
import { findClauses } from "./clauses.ts";
import { splitPassages } from "./passages.ts";

/** Returns the clause that is named at each @ of a file. */
async function clausesIn(name, bytes) {
  const { text, sections } = await read(name, bytes);
  const clauseOf = findClauses(text, sections);
  return Array.from(text.matchAll(/@/g), ({ index }) => clauseOf({ start: index, end: index + 1 }));
}

test.each([
  ["7. Fees\n7.1 @\n(a) x\n(b) @\n(i) @\n(ii) x\n(c) @\n7.2 @", ["7.1", "7.1(b)", "7.1(b)(i)", "7.1(c)", "7.2"]],
  [`1. Fees\n${[..."abcdefgh"].map((letter) => `(${letter}) x\n`).join("")}(i) @\n(j) x`, ["1(i)"]],
  [`1. Fees\n${[..."abcdefgh"].map((letter) => `(${letter}) x\n`).join("")}(i) @\n(ii) x`, ["1(h)(i)"]],
  ["## § 7 Haftung\n\n(1) x\n\n(2) @\n\na) @\n\n## Anhang\n\n@", ["§ 7(2)", "§ 7(2) a)", null]],
  ["1. Term\n\nMore @\n\n2. Price\n\nSigned @", ["1", null]],
  ["(1) Buyer\n\n(2) Seller\n\nBackground\n\n(A) @", ["(A)"]],
  ["12.50 is the price @\n\n31. December @", [null, null]],
])("in %j the clauses are %j", async (text, names) => {
  expect(await clausesIn("a.md", text)).toEqual(names);
});

test("lists whose levels look alike are told apart, in HTML and in Word", async () => {
  const page = "<ol><li>x<ol><li>x<li>@<ol type=a><li>@</ol></ol><li>@</ol>";
  const levels = ["decimal", "decimal", "lowerLetter"].map(
    (format, at) => `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/></w:lvl>`,
  );
  const numbering = `<w:abstractNum w:abstractNumId="0">${levels.join("")}</w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>`;
  const items = [0, 1, 1, 2, 0].map(
    (depth, at) => `<w:p><w:pPr><w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="1"/></w:numPr></w:pPr>
      <w:r><w:t>${at < 2 ? "x" : "@"}</w:t></w:r></w:p>`,
  );
  expect(await clausesIn("a.html", page)).toEqual(["1.2", "1.2.a", "2"]);
  expect(await clausesIn("a.docx", docx(items.join(""), { numbering }))).toEqual(["1.2", "1.2.a", "2"]);
});

const page = (number, lines, more = "") =>
  textAt(50, 760, "Supply agreement") +
  lines.map((line, at) => textAt(50, 650 - at * 14, line)).join("") +
  more +
  textAt(50, 30, `Page ${number}`);

test("a page's header does not make a passage begin in the clause before", async () => {
  const pages = [page(1, ["6.1 Either party may terminate:", "(a) on insolvency;"]), page(2, ["(b) on breach."])];
  const { text, sections } = await read("a.pdf", pdf(pages));
  expect(Array.from(splitPassages(text, sections), findClauses(text, sections))).toEqual([null, "6.1(b)"]);
});

test("a footnote is no part of the clause above it", async () => {
  const note = textAt(50, 100, "1 Freight is waived @").replace("/F 10", "/F 8");
  const pages = [
    page(1, ["3.1 The freight is 120 for each shipment.", "3.2 These prices @"], note),
    page(2, ["3.3 @"]),
  ];
  expect(await clausesIn("a.pdf", pdf(pages))).toEqual(["3.2", null, "3.3"]);
});
