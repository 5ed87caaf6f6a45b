// Extracts the visible text of a web page, and marks its headings, lists and tables as Markdown does.
import { Parser } from "htmlparser2";
import { badFile, type Extracted, type Piece } from "../document.ts";
import { HTML_DEPTH } from "../limits.ts";

const names = (list: string) => new Set(list.split(" "));
const INVISIBLE = names("script style template noscript svg iframe select title");
const PARAGRAPHS = names(
  "p div section article header footer main nav aside address blockquote figure figcaption details summary form fieldset hr ul ol dl table caption pre h1 h2 h3 h4 h5 h6",
);
const LINES = names("br li dt dd tr");
const CELLS = names("td th");

const isHidden = (name: string, { hidden, style = "" }: Record<string, string>) =>
  INVISIBLE.has(name) || (hidden !== undefined && hidden !== "until-found") || /display:\s*none/i.test(style);

const headingLevel = (name: string) => Number(/^h([1-6])$/.exec(name)?.[1] ?? 0);

/** The state at one point in the page, as set by the enclosing elements. */
interface Scope {
  name: string;
  hidden: boolean;
  preformatted: boolean;
  /** True inside a table cell or a heading, whose text stays on one line. */
  inline: boolean;
  /** How many list items or row cells have been seen so far. */
  count: number;
}

const PAGE: Scope = { name: "", hidden: false, preformatted: false, inline: false, count: 0 };

export function readHtml(source: string): Extracted {
  let piece: Piece = { text: "" };
  const pieces = [piece];
  const scopes: Scope[] = [];
  const scope = () => scopes.at(-1) ?? { ...PAGE };
  let title = "";
  // To be written before the next text: the widest gap requested, then the marker of a list item, cell or heading.
  let [gap, mark] = ["", ""];

  function separate(name: string, { inline }: Scope) {
    if (!PARAGRAPHS.has(name) && !LINES.has(name)) return;
    if (inline) gap ||= " ";
    else if (gap !== "\n\n") gap = PARAGRAPHS.has(name) ? "\n\n" : "\n";
  }

  function write(text: string) {
    piece.text += (gap === " " && mark ? "" : gap) + mark + text;
    if (piece.heading && scopes.some(({ name }) => headingLevel(name))) piece.heading.text += gap + text;
    [gap, mark] = ["", ""];
  }

  function open(name: string, attributes: Record<string, string>) {
    if (scopes.length >= HTML_DEPTH)
      throw badFile("damaged", `This page nests more than ${HTML_DEPTH} elements. Print it to PDF, and upload that.`);
    const outer = scope();
    const level = headingLevel(name);
    const hidden = outer.hidden || isHidden(name, attributes);
    scopes.push({
      name: name === "title" && outer.hidden ? "" : name,
      hidden,
      preformatted: outer.preformatted || name === "pre",
      inline: (outer.inline && name !== "table") || CELLS.has(name) || level > 0,
      count: Number(attributes.start ?? 1) - 1 || 0,
    });
    if (hidden) return;
    separate(name, outer);
    if (name === "tr") mark = "";
    if (name === "li") mark = `${outer.inline ? " " : ""}${outer.name === "ol" ? `${++outer.count}. ` : "- "}`;
    if (CELLS.has(name) && outer.count++ > 0) mark += " | ";
    if (!level) return;
    piece = { text: "", heading: { level, text: "" } };
    pieces.push(piece);
    mark = `${"#".repeat(level)} `;
  }

  new Parser({
    onopentag: open,
    onclosetag(name) {
      if (scopes.pop()?.hidden) return;
      separate(name, scope());
      if (name === "li" || name === "tr" || headingLevel(name)) mark = "";
    },
    ontext(text) {
      const { name, hidden, preformatted } = scope();
      if (name === "title") title += text;
      if (hidden) return;
      if (preformatted) return write(text);
      if (/^\s/.test(text)) gap ||= " ";
      if (text.trim()) write(text.trim().replace(/\s+/g, " "));
      if (/\s$/.test(text)) gap ||= " ";
    },
  }).end(source);
  return { title, pieces: pieces.map((found) => ({ ...found, text: found.text.trimStart() })) };
}
