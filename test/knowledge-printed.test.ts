// Reads PDFs that Chromium prints, because a browser draws a page in another order than a person reads it.
import { expect, test } from "vitest";
import { sharedBrowser } from "./support/browser.ts";
import { linesOf } from "./support/reading.ts";

const open = sharedBrowser();

const STYLE = `body { font: 14px/1.5 sans-serif } table { width: 100% } th { text-align: left } td { padding: 6px }
  sup { position: relative; top: -0.5em; vertical-align: baseline; font-size: 75%; line-height: 0 }
  .faded { opacity: 0.6 } .shifted { position: relative }`;

async function printed(body) {
  const page = await open("about:blank");
  await page.setContent(`<style>${STYLE}</style>${body}`);
  return linesOf("a.pdf", await page.pdf());
}

test("words that a style shifts or fades stay in their sentence", async () => {
  const body = `<p>It holds 10<sup>3</sup> litres, at <s class=faded>120 EUR</s> 99 EUR per m<sup>2</sup>
    <p>The buyer shall <span class=shifted>not</span> resell it.<p><span class=faded>Only</span> cash is taken.`;
  expect(await printed(body)).toEqual([
    "It holds 10³ litres, at ~~120 EUR~~ 99 EUR per m²",
    "The buyer shall not resell it.",
    "Only cash is taken.",
  ]);
});

test("cells that a style shifts or fades stay in their row", async () => {
  const body = `<table><tr><th>Item<th>Stock<th>Price
    <tr><td>Bolts<br><small class=faded>zinc plated</small><td>many<td>1.50
    <tr><td>Nuts<td class=shifted>sold out<td>0.10<tr><td>Pins<td><td class=shifted>44.00<tr><td>Clips<td>few<td>2.00</table>`;
  expect(await printed(body)).toEqual([
    "Item | Stock | Price",
    "Bolts zinc plated | many | 1.50",
    "Nuts | sold out | 0.10",
    "Pins |  | 44.00",
    "Clips | few | 2.00",
  ]);
});

test("an amount that floats to the right stays with its label", async () => {
  const line = (label, amount) => `<div><span style="float: right">${amount}</span>${label}</div>`;
  const lines = await printed(`<h1>Fees</h1>${line("Handling", "12.00")}${line("Insurance", "7.00")}`);
  expect(lines).toEqual(["Fees", "Handling | 12.00", "Insurance | 7.00"]);
});

test("spaced-out letters are words, and text with a shadow is read once", async () => {
  const body = `<h1 style="letter-spacing: 0.2em">OFFER 120</h1><p style="text-shadow: 1px 1px gray">Net prices`;
  expect(await printed(body)).toEqual(["OFFER 120", "Net prices"]);
});

test("justified clauses in two columns are read in order, and once", async () => {
  const words = "The supplier delivers the goods within 30 days, notwithstanding any claim for indemnification".split(
    " ",
  );
  const clauses = Array.from({ length: 12 }, (_, at) => `1.${at + 1} ${[...words.slice(at), ...words].join(" ")}.`);
  const lines = await printed(`<div style="columns: 2; text-align: justify"><p>${clauses.join("<p>")}</div>`);
  expect(lines.join(" ")).toBe(clauses.join(" "));
});
