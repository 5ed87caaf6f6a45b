import { expect, test } from "vitest";
import { read } from "../../../../../test/support/reading.ts";

async function show(sheet, body) {
  const { text, warnings } = await read("a.html", `<style>${sheet}</style>${body}`);
  return { text: text.replace(/\n+/g, ","), warnings };
}

const STRIKE = "{text-decoration: line-through}";
const PRICES = '<p id=p><span class="old price">12</span> <span class=price>9</span>';

test.each([
  [`.old${STRIKE}`, "~~12~~ 9"],
  [`<!-- body P > SPAN:first-child${STRIKE} -->`, "~~12~~ 9"],
  [`.price${STRIKE} span + span{text-decoration: none}`, "~~12 9~~"],
  [`.price${STRIKE} #p span + span{text-decoration: none}`, "~~12~~ 9"],
  [`.old{text-decoration-line: line-through !important} #p .price{text-decoration: none}`, "~~12~~ 9"],
  [`@layer base{#p span${STRIKE}} span + span{text-decoration: none}`, "~~12~~ 9"],
  [`@media screen and (min-width: 48em){.old${STRIKE}}`, "~~12~~ 9"],
  [`@media print, (max-width: 600px){.old${STRIKE}} .old:hover${STRIKE}`, "12 9"],
  [`p{color: ; ]} a..b{top: 0} [class~=old]${STRIKE} .open{`, "~~12~~ 9"],
  [".old{vertical-align: super}", "¹² 9"],
  ['.price::after{content: " €"} .old::before{content: "\\e900"}', "12 € 9 €"],
  ["body{display: none; visibility: hidden}", "12 9"],
])("the style sheet %s gives %j", async (sheet, text) => {
  expect(await show(sheet, PRICES)).toEqual({ text, warnings: [] });
});

test("a style sheet that nests thousands of rules does not stop the page from being read", async () => {
  expect((await show("@media all{".repeat(20_000), PRICES)).text).toBe("12 9");
});

const LIST = "<ol><li>a<ol><li>b<li>c</ol><li>d</ol>";

test.each([
  ["ol ol{list-style: lower-alpha}", LIST, "1. a,  a. b,  b. c,2. d"],
  ['li::marker{content: counters(list-item, ".") ")"}', LIST, "1) a,  1.1) b,  1.2) c,2) d"],
  [
    'ol{counter-reset: n} li{display: block} li:before{counter-increment: n; content: counters(n, ".")}',
    "<ol><li>a</li><ol><li>b<li>c</ol><li>d</ol>",
    "1 a,  1.1 b,  1.2 c,2 d",
  ],
  [
    'ol{list-style: none} .start{counter-reset: N 2} li{counter-increment: N} li:before{content: "(" counter(N, lower-roman) ") "}',
    "<ol class=start><li>a</ol><p>Text</p><ol><li>b</ol>",
    "(iii) a,Text,(iv) b",
  ],
  [
    'body{counter-reset: a} h2{counter-reset: b} h2:before{counter-increment: a; content: "§ " counter(a)} p:before{counter-increment: b; content: counter(a) "." counter(b)}',
    "<h2>Term</h2><p>a<p>b</p><h2>Price</h2><p>c",
    "## § 1 Term,1.1 a,1.2 b,## § 2 Price,2.1 c",
  ],
  ['ul{list-style: none} li:before{content: "\\25cf  "}', "<ul><li>a</ul>", "- a"],
])("the style sheet %s numbers as a browser does", async (sheet, body, text) => {
  expect(await show(sheet, body)).toEqual({ text, warnings: [] });
});

test.each([
  [".old{display: none}", PRICES, "9", "was left out"],
  ["p{visibility: hidden} span + span{visibility: visible}", PRICES, "9", "was left out"],
  [`@container (width > 9em){.old${STRIKE}}`, PRICES, "12 9", "could not be applied"],
  [`p{.old${STRIKE}}`, PRICES, "12 9", "could not be applied"],
  [`i:nth-child(2)${STRIKE}`, `${"<i></i>".repeat(2000)}<i>9</i>`, "9", "could not be applied"],
  ["ol{list-style: hebrew}", "<ol><li>a</ol>", "1. a", "missing or different"],
  ["@import 'site.css';", PRICES, "12 9", "in other files"],
  ["", `<link rel=stylesheet href=site.css>${PRICES}`, "12 9", "in other files"],
])("the style sheet %j gives a warning", async (sheet, body, text, words) => {
  expect(await show(sheet, body)).toEqual({ text, warnings: [expect.stringContaining(words)] });
});
