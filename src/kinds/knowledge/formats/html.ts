// Extracts the visible text of a web page, and marks its headings, lists and tables as Markdown does.
import type { Extracted, Piece } from "../document.ts";
import { readStyles } from "./css/cascade.ts";
import { isHidden, type Look, lookOf } from "./html-look.ts";
import { LISTS, startNumbering } from "./html-numbering.ts";
import { joinMarked, type MarkedText } from "./marks.ts";
import { type Element, hasText, ownText, parseMarkup } from "./markup.ts";
import { fromSymbolFont } from "./symbol-fonts.ts";
import { createBudget } from "./tables/grid.ts";
import { type SpanningRow, tablePieces } from "./tables/spans.ts";

const names = (list: string) => new Set(list.split(" "));
const PARAGRAPHS = names(
  "p div section article header footer main nav aside address blockquote figure figcaption details summary form fieldset hr ul ol dl table caption pre h1 h2 h3 h4 h5 h6",
);
const LINES = names("br li dt dd tr td th");
const ROW_GROUPS = names("thead tbody tfoot");
const MOST_COLUMNS = 1000;

/** Matches the values of `display` that give any element a line of its own. */
const OWN_LINE = /^(block|flex|grid|list-item|table)/;
/** Matches those that make it a box on the line, whose text is apart from the text beside it. */
const OWN_BOX = /^(inline-|table-cell)/;
const INDENT = "  ";
const DEEPEST_INDENT = 8;

type Run = MarkedText & Look;

/** Collects the text of the page, or of one cell. */
interface Output {
  pieces: Piece[];
  /** The text that has not been added to the last piece yet, because its formatting may go on. */
  runs: Run[];
  /** To be written before the next text: the widest gap requested, then the markers of list items. */
  gap: string;
  mark: string;
}

interface RowGroup {
  name: string;
  rows: SpanningRow[];
}

/** The state at one point in the page, as set by the enclosing elements. */
interface Scope {
  output: Output;
  look: Look;
  /** How many lists are open. */
  depth?: number;
  isPreformatted?: boolean;
  heading?: Piece["heading"];
  table?: RowGroup[];
}

const newOutput = (): Output => ({ pieces: [{ text: "" }], runs: [], gap: "", mark: "" });

function flush({ output, heading }: Scope): void {
  const piece = output.pieces.at(-1);
  if (!piece || output.runs.length === 0) return;
  const added = joinMarked(output.runs.splice(0));
  piece.text += (heading && !piece.text ? `${"#".repeat(heading.level)} ` : "") + added;
  if (heading) heading.text += added;
}

function separate(name: string, scope: Scope): void {
  if (!PARAGRAPHS.has(name) && !LINES.has(name)) return;
  const { output, heading } = scope;
  flush(scope);
  if (heading) output.gap ||= " ";
  else if (output.gap !== "\n\n") output.gap = PARAGRAPHS.has(name) ? "\n\n" : "\n";
}

function write(text: string, { output, heading, look }: Scope): void {
  const gap = output.runs.length > 0 || output.pieces.at(-1)?.text ? output.gap : "";
  const before = gap + (heading ? output.mark.trimStart() : output.mark);
  if (before) output.runs.push({ text: before });
  // A few lifted signs that touch the text before them are raised, as the cents of a price are.
  const isRaised =
    look.isLifted && text.length <= 3 && !before && output.runs.length > 0 && !output.runs.at(-1)?.isLifted;
  output.runs.push({
    ...look,
    position: look.position ?? (isRaised ? "raised" : undefined),
    text: fromSymbolFont(text, look.font),
  });
  [output.gap, output.mark] = ["", ""];
}

function writeText(text: string, scope: Scope): void {
  if (scope.look.isInvisible) {
    scope.output.gap ||= " ";
    return;
  }
  if (scope.isPreformatted) {
    write(text, scope);
    return;
  }
  if (/^\s/.test(text)) scope.output.gap ||= " ";
  if (text.trim()) write(text.trim().replace(/\s+/g, " "), scope);
  if (/\s$/.test(text)) scope.output.gap ||= " ";
}

/** Adds a row or a cell to a table, and returns the output for a cell's text. */
function addToTable({ name, attributes }: Element, table: RowGroup[]): Output | undefined {
  if (ROW_GROUPS.has(name)) table.push({ name, rows: [] });
  const group = table.at(-1);
  const isCell = name === "td" || name === "th";
  if (name === "tr" || (isCell && group?.rows.length === 0)) group?.rows.push({ cells: [], isMarked: true });
  const row = group?.rows.at(-1);
  if (!isCell || !row) return undefined;
  const [columns = 1, rows = 1] = [attributes.colspan, attributes.rowspan].map((span) =>
    Number.parseInt(span ?? "", 10),
  );
  const output = newOutput();
  row.isMarked &&= name === "th" || group?.name === "thead";
  row.cells.push({
    pieces: output.pieces,
    columns: columns > 0 ? Math.min(columns, MOST_COLUMNS) : 1,
    rows: rows === 0 ? Infinity : rows > 0 ? rows : 1,
  });
  return output;
}

/** Returns a table's rows, with its foot last. A cell spans no further than its own group of rows. */
const rowsOf = (table: RowGroup[]): SpanningRow[] =>
  table
    .toSorted((a, b) => Number(a.name === "tfoot") - Number(b.name === "tfoot"))
    .flatMap(({ rows }) =>
      rows.map((row, at) => ({
        ...row,
        cells: row.cells.map((cell) => ({ ...cell, rows: Math.min(cell.rows, rows.length - at) })),
      })),
    );

/** Starts an element, and returns the scope of what is inside it. */
function open(element: Element, outer: Scope): Scope {
  const { name } = element;
  const { output, table, look, depth = 0 } = outer;
  const cell = table && addToTable(element, table);
  if (cell) return { output: cell, table, look };
  separate(name, outer);
  // Without the indent, item 2 of an inner list would look like item 2 of the outer one.
  if (name === "li") output.mark ||= INDENT.repeat(Math.min(Math.max(depth - 1, 0), DEEPEST_INDENT));
  if (name === "pre") return { ...outer, isPreformatted: true };
  if (name === "table") return { output, look, table: [{ name: "tbody", rows: [] }] };
  if (LISTS.has(name)) return { ...outer, depth: depth + 1 };
  if (!/^h[1-6]$/.test(name)) return outer;
  const heading = { level: Number(name[1]), text: "" };
  output.pieces.push({ text: "", heading });
  return { ...outer, heading };
}

export function readHtml(source: string): Extracted {
  const page = newOutput();
  const spend = createBudget(source.length);
  // A page may leave these tags out, and its styles may still name them.
  const implied = ["html", "body"].map((name) => (new RegExp(`<${name}[\\s>]`, "i").test(source) ? "" : `<${name}>`));
  const root = parseMarkup(implied.join("") + source, "html");
  const styles = readStyles(root);
  const numbering = startNumbering(styles);
  let title = "";

  function close({ name }: Element, inner: Scope, outer: Scope) {
    const { output, table } = inner;
    if (output !== outer.output || inner.heading !== outer.heading) flush(inner);
    if (name === "table" && table) {
      if (output.mark) write("", outer);
      flush(outer);
      for (const piece of tablePieces(rowsOf(table), spend)) output.pieces.push(piece);
      output.pieces.push({ text: "" });
    }
    separate(name, outer);
    if (name === "li") output.mark = "";
  }

  // The steps wait in a stack, because a page can nest more deeply than functions can.
  const steps: (() => void)[] = [];
  function visit(node: Element | string, outer: Scope, outerDisplay = "") {
    if (typeof node === "string") {
      if (outer.look.isInvisible && node.trim()) styles.warn("hidden");
      return writeText(node, outer);
    }
    if (node.name === "title") title += ownText(node);
    const style = styles.of(node);
    if (isHidden(node, style)) {
      if (!isHidden(node, {}) && hasText(node)) styles.warn("hidden");
      return;
    }
    const { display = "", opacity } = style;
    // Pages also make text transparent only to fade it in, so it is kept.
    if (opacity && Number.parseFloat(opacity) === 0 && hasText(node)) styles.warn("text");
    const setApart = () => {
      if (OWN_LINE.test(display)) separate("br", outer);
      else if (OWN_BOX.test(display) || /flex|grid/.test(outerDisplay)) outer.output.gap ||= " ";
    };
    setApart();
    const inner = open(node, { ...outer, look: lookOf(node, style, outer.look) });
    const { mark, before } = numbering.open(node);
    inner.output.mark += mark;
    if (before) writeText(before, inner);
    steps.push(() => {
      const after = numbering.close(node);
      if (after) writeText(after, inner);
      close(node, inner, outer);
      setApart();
    });
    for (const child of node.children.toReversed()) steps.push(() => visit(child, inner, display));
  }
  const scope = { output: page, look: {} };
  visit(root, scope);
  while (steps.length > 0) steps.pop()?.();
  flush(scope);
  return { title, pieces: page.pieces.filter(({ text }) => text.trim()), warnings: styles.warnings() };
}
