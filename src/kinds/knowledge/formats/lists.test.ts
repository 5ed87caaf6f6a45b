import { expect, test } from "vitest";
import { docx, paragraph } from "../../../../test/support/documents.ts";
import { linesOf, read } from "../../../../test/support/reading.ts";

const set = (name, value) => `<w:${name} w:val="${value}"/>`;
const run = (text) => `<w:r><w:t>${text}</w:t></w:r>`;
const inList = (id, depth = 0) => `<w:numPr>${set("ilvl", depth)}${set("numId", id)}</w:numPr>`;
const item = (text, id = 1, depth = 0, more = "") =>
  `<w:p><w:pPr>${inList(id, depth)}${more}</w:pPr>${run(text)}</w:p>`;
const level = (depth, format, text, more = "", start = 1) =>
  `<w:lvl w:ilvl="${depth}">${set("start", start)}${set("numFmt", format)}${more}${set("lvlText", text)}</w:lvl>`;
const definition = (id, levels) => `<w:abstractNum w:abstractNumId="${id}">${levels}</w:abstractNum>`;
const instance = (id, of, more = "") => `<w:num w:numId="${id}">${set("abstractNumId", of)}${more}</w:num>`;
const style = (id, content) => `<w:style w:styleId="${id}">${content}</w:style>`;
const list = (levels) => definition(0, levels) + instance(1, 0);

const CLAUSES = list(
  level(0, "decimal", "%1.") +
    level(1, "decimal", "%1.%2") +
    level(2, "lowerLetter", "%1.%2(%3)") +
    level(3, "lowerRoman", "(%4)", set("lvlRestart", 0)),
);
const word = (blocks, parts = {}) => linesOf("a.docx", docx(blocks.join(""), { numbering: CLAUSES, ...parts }));

test("Word's clauses count on past a paragraph and through a table", async () => {
  const table = `<w:tbl><w:tr><w:tc>${item("")}</w:tc><w:tc>${paragraph("Fees")}</w:tc></w:tr></w:tbl>`;
  expect(await word([item("Scope"), item("Price"), paragraph("Net."), item("Notice"), table, item("Law")])).toEqual([
    "1. Scope",
    "2. Price",
    "Net.",
    "3. Notice",
    "4. | Fees",
    "5. Law",
  ]);
});

test("a level restarts after a higher one unless it says never, and a skipped level counts", async () => {
  const lines = await word([1, 1, 2, 3, 2, 3, 0, 1, 2].map((depth) => item("", 1, depth)));
  expect(lines.join(" ")).toBe("1.1 1.2 1.2(a) (i) 1.2(b) (ii) 2. 2.1 2.1(a)");
});

test("instances of a list share its count, until one overrides the start", async () => {
  const override = (content) => `<w:lvlOverride w:ilvl="0">${content}</w:lvlOverride>`;
  const numbering = [
    CLAUSES,
    instance(2, 0),
    instance(3, 0, override(set("startOverride", 8))),
    instance(4, 0, override(level(0, "upperRoman", "%1)"))),
    definition(1, set("numStyleLink", "Clauses")),
    instance(5, 1),
    definition(2, level(0, "decimal", "§ %1", "", 4)),
    instance(6, 2),
  ].join("");
  const styles = style("Clauses", `<w:pPr>${inList(1)}</w:pPr>`);
  const lines = await word(
    [1, 2, 3, 3, 6, 1, 4, 5].map((id) => item("", id)),
    { numbering, styles },
  );
  expect(lines).toEqual(["1.", "2.", "8.", "9.", "§ 4", "10.", "XI)", "12."]);
});

test.each([
  ["upperLetter", 28, "BB"],
  ["lowerRoman", 49, "xlix"],
  ["decimalZero", 7, "07"],
  ["ordinal", 22, "22nd"],
  ["ordinalText", 12, "Twelfth"],
  ["cardinalText", 21, "Twenty-one"],
  ["chineseCounting", 21, "二十一"],
  ["bullet", 1, "-"],
])("the format %s writes %i as %s", async (format, start, shown) => {
  expect(await word([item("x")], { numbering: list(level(0, format, "%1", "", start)) })).toEqual([`${shown} x`]);
});

test("headings take their numbers from styles, in legal numbering too", async () => {
  const numbering = list(
    level(0, "upperRoman", "Article %1", set("pStyle", "Titre1"), 4) +
      level(1, "decimalZero", "Section %1.%2", `${set("pStyle", "Titre2")}<w:isLgl/>`),
  );
  const numbered = `<w:pPr><w:numPr>${set("numId", 1)}</w:numPr></w:pPr>`;
  const styles =
    style("Titre1", set("name", "heading 1") + numbered) +
    style("Titre2", set("name", "heading 2") + numbered) +
    style("Clause", set("basedOn", "Titre2"));
  const body = [
    paragraph("Term", "Titre1"),
    paragraph("Start", "Titre2"),
    paragraph("End", "Clause"),
    item("Annex", 0, 0, set("pStyle", "Titre1")),
  ];
  const { text, sections } = await read("a.docx", docx(body.join(""), { numbering, styles }));
  expect(text).toBe("# Article IV Term\n\n## Section 4.01 Start\n\nSection 4.02 End\n\n# Annex");
  expect(sections.sections[1].heading).toBe("Article IV Term > Section 4.01 Start");
});

test("a deleted, moved or hidden clause is not read and takes no number", async () => {
  const gone = (how) =>
    `<w:p><w:pPr>${inList(1)}<w:rPr><w:${how}/></w:rPr></w:pPr><w:${how}>${run("Old")}</w:${how}></w:p>`;
  const vanish = "<w:rPr><w:vanish/></w:rPr>";
  const hidden = `<w:p><w:pPr>${inList(1)}${vanish}</w:pPr><w:r>${vanish}<w:t>Draft</w:t></w:r></w:p>`;
  const added = `<w:p><w:pPr>${inList(1)}</w:pPr><w:ins>${run("New")}</w:ins></w:p>`;
  expect(await word([item("One"), gone("del"), gone("moveFrom"), hidden, added])).toEqual(["1. One", "2. New"]);
});

test("notes are numbered as they are cited, and a cross-reference keeps its number", async () => {
  const cite = (kind, id) => `<w:r><w:${kind}Reference w:id="${id}"/></w:r>`;
  const note = (kind, id, text) => `<w:${kind} w:id="${id}">${paragraph(text)}</w:${kind}>`;
  const field = (type) => `<w:r><w:fldChar w:fldCharType="${type}"/></w:r>`;
  const body = [
    `<w:p>${run("See ")}<w:fldSimple w:instr="REF a">${run("3.2")}</w:fldSimple>${cite("footnote", 9)}</w:p>`,
    `<w:p>${field("begin")}${run("REF b")}${field("separate")}${run("4.1")}${field("end")}${cite("footnote", 2)}${cite("endnote", 2)}</w:p>`,
    `<w:sectPr><w:footnotePr>${set("numStart", 5)}</w:footnotePr></w:sectPr>`,
  ];
  const parts = {
    footnotes: note("footnote", 2, "Net") + note("footnote", 9, "Gross"),
    endnotes: note("endnote", 2, "Law"),
  };
  expect(await word(body, parts)).toEqual(["See 3.2[5]", "4.1[6][i]", "[5] Gross", "[6] Net", "[i] Law"]);
});

test("a text box is read once, though the file has it twice", async () => {
  const box = `<w:txbxContent>${item("Boxed")}</w:txbxContent>`;
  const both = `<mc:AlternateContent><mc:Choice>${box}</mc:Choice><mc:Fallback>${box}</mc:Fallback></mc:AlternateContent>`;
  expect(await word([`<w:p>${run("Text")}<w:r>${both}</w:r></w:p>`])).toEqual(["Text", "1. Boxed"]);
});

test.each([
  ["<ol start=0><li>x<li value=7>x<li hidden>x<li>x</ol>", "0. x,7. x,8. x"],
  ["<ol type=a start=26><li>x<li>x<li type=I>x</ol>", "z. x,aa. x,XXVIII. x"],
  ["<ol reversed><li>x<ol><li>y<li>y</ol><li>x<li>x</ol>", "3. x,  1. y,  2. y,2. x,1. x"],
  ['<ol type=A style="list-style: inside lower-roman"><div><li>x</li></div><li><p>x<li>x</ol>', "i. x,ii. x,iii. x"],
  ["<ol><li><h2>Term</h2><ul><li>x</ul></ol>", "## 1. Term,  - x"],
])("HTML's %s is numbered as in a browser", async (page, shown) => {
  expect((await linesOf("a.html", page)).join()).toBe(shown);
});

test.each([
  ["3. a\n3. b\n   1) c\n   1) d\n3. e", "3. a\n4. b\n   1) c\n   2) d\n5. e"],
  ["> 1. 1. a\n>    1. b\n> 1. c", "> 1. 1. a\n>    2. b\n> 2. c"],
  [
    "1. a\n2. b\n4. c\n\nText\n\n5. d\n\n```\n1. e\n1. f\n```",
    "1. a\n2. b\n4. c\n\nText\n\n5. d\n\n```\n1. e\n1. f\n```",
  ],
])("Markdown's %j is numbered only where its author left that to the renderer", async (source, shown) => {
  expect((await read("a.md", source)).text).toBe(shown);
});
