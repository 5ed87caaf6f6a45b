import { expect, test } from "vitest";
import { docx } from "../../../../test/support/documents.ts";
import { passagesOf, read } from "../../../../test/support/reading.ts";

const set = (name, value) => `<w:${name} w:val="${value}"/>`;
const run = (text, look = "") => `<w:r><w:rPr>${look}</w:rPr><w:t>${text}</w:t></w:r>`;
const RAISED = set("vertAlign", "superscript");
const SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>';
const styles = `<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>`;
const math = (name, ...parts) => `<m:${name}>${parts.join("")}</m:${name}>`;
const term = (name, text) => math(name, math("r", math("t", text)));

test.each([
  ["10³ CO₂", run("10") + run("3", RAISED) + run(" CO") + run("2", set("vertAlign", "subscript"))],
  ["19⁹⁹", run("19") + run("99", set("position", 8))],
  ["1999", run("19", set("position", 8)) + run("99", set("position", 8))],
  ["~~12 EUR~~ 9", run("12", "<w:strike/>") + run(" EUR", "<w:dstrike/>") + run(" 9", set("strike", 0))],
  ["~~12~~ 9", run("12", set("rStyle", "Old")) + run(" 9", set("rStyle", "Old") + set("strike", "false"))],
  ["5 μm ≥ 4", run("5 ") + run("m", SYMBOL) + run("m ") + run("\uF0B3", SYMBOL) + run(" 4")],
  ["4 kΩ", `${run("4 k")}<w:r><w:sym w:font="Symbol" w:char="F057"/></w:r>`],
  ["10^(3)", math("oMath", math("sSup", term("e", "10"), term("sup", "3")))],
  ["((a+1)/(2))", math("oMath", math("d", math("e", math("f", term("num", "a+1"), term("den", "2")))))],
  ["√(2)", math("oMath", math("rad", math("deg", math("ctrlPr")), term("e", "2")))],
])("Word shows %s", async (shown, content) => {
  expect((await read("a.docx", docx(`<w:p>${content}</w:p>`, { styles }))).text).toBe(shown);
});

test.each([
  ["10³ CO₂", "10<sup>3</sup> CO<sub>2</sub>"],
  ["~~12 EUR~~ 9", "<s>12 <b>EUR</b></s> 9"],
  ["~~One~~\n\n~~Two~~", "<del><p>One</p><p>Two</p></del>"],
  ["Item | Price\nBolt | ~~12~~ 9", "<table><tr><th>Item<th>Price<tr><td>Bolt<td><strike>12</strike> 9</table>"],
  ["19⁹⁹", '19<span style="vertical-align: top">99</span>'],
  ["19⁹⁹", '19<span style="position: relative; top: -.5em">99</span>'],
  ["Pack 50", 'Pack <span style="vertical-align: top">50</span>'],
  ["10 25", '<div style="display: flex"><span>10</span><span>25</span></div>'],
  ["5 μm", '5 <font face="Symbol">m</font>m'],
  ["5 μm", "5 <span style='font: 12pt \"Symbol\", serif'>m</span>m"],
])("HTML shows %j for %s", async (shown, page) => {
  expect((await read("a.html", page)).text).toBe(shown);
});

test.each([
  ["10<sup>3</sup> at <del>12</del> ~~11~~ 9", "10³ at ~~12~~ ~~11~~ 9"],
  ["# Area in m<sup>2</sup>", "# Area in m²"],
  ["`<s>a</s>`\n\n```\n<s>b</s>\n```", "`<s>a</s>`\n\n```\n<s>b</s>\n```"],
  ["Fee<sup>[1](#n1)</sup> <s>1<br>2</s>", "Fee<sup>[1](#n1)</sup> <s>1<br>2</s>"],
])("Markdown's %j is read as %j", async (source, shown) => {
  expect((await read("a.md", source)).text).toBe(shown);
});

test("every passage of a long struck-out clause is marked as struck out", async () => {
  const passages = passagesOf(await read("a.html", `<s>${"The old price holds. ".repeat(150)}</s>`));
  expect(passages).toHaveLength(3);
  for (const passage of passages) expect(passage).toMatch(/^~~The [^~]+\.~~$/);
});

test.each([
  'Pay <span style="display: none">12</span>9',
  '<table><tr><td>Pay</td><td><b style="visibility: hidden">12</b>9</td></tr></table>',
])("Markdown says that it left out the hidden text of %s", async (source) => {
  const { text, warnings } = await read("a.md", source);
  expect(text).not.toContain("12");
  expect(warnings).toEqual([expect.stringContaining("was left out")]);
});

test("transparent text is kept, with a warning", async () => {
  const warningsAt = async (opacity) => (await read("a.html", `<p style="opacity: ${opacity}">12</p>`)).warnings;
  expect(await read("a.html", '<p style="opacity: 0">12</p>')).toMatchObject({ text: "12" });
  expect([await warningsAt("0"), await warningsAt(".5")]).toEqual([[expect.stringContaining("styles that hide")], []]);
});
