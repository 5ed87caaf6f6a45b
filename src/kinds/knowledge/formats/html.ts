// Extracts the visible text of a web page, and marks its headings, lists and tables as Markdown does.
import type { Extracted, Piece } from "../document.ts";
import { LISTS, startList } from "./html-lists.ts";
import { type Element, ownText, parseMarkup } from "./markup.ts";
import { createBudget } from "./tables/grid.ts";
import { type SpanningRow, tablePieces } from "./tables/spans.ts";

const names = (list: string) => new Set(list.split(" "));
const INVISIBLE = names("script style template noscript svg iframe select title");
const PARAGRAPHS = names(
  "p div section article header footer main nav aside address blockquote figure figcaption details summary form fieldset hr ul ol dl table caption pre h1 h2 h3 h4 h5 h6",
);
const LINES = names("br li dt dd tr td th");
const ROW_GROUPS = names("thead tbody tfoot");
const MOST_COLUMNS = 1000;

const isHidden = ({ name, attributes: { hidden, style = "" } }: Element) =>
  INVISIBLE.has(name) || (hidden !== undefined && hidden !== "until-found") || /display:\s*none/i.test(style);

/** Collects the text of the page, or of one cell. */
interface Output {
  pieces: Piece[];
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
  isPreformatted?: boolean;
  heading?: Piece["heading"];
  markerOf?: (item: Element) => string;
  table?: RowGroup[];
}

const newOutput = (): Output => ({ pieces: [{ text: "" }], gap: "", mark: "" });

function separate(name: string, { output, heading }: Scope): void {
  if (!PARAGRAPHS.has(name) && !LINES.has(name)) return;
  if (heading) output.gap ||= " ";
  else if (output.gap !== "\n\n") output.gap = PARAGRAPHS.has(name) ? "\n\n" : "\n";
}

function write(text: string, { output, heading }: Scope): void {
  const piece = output.pieces.at(-1);
  if (!piece) return;
  const hashes = heading && !piece.text ? `${"#".repeat(heading.level)} ` : "";
  const added = (piece.text && output.gap) + output.mark + text;
  piece.text += hashes + added;
  if (heading) heading.text += added;
  [output.gap, output.mark] = ["", ""];
}

function writeText(text: string, scope: Scope): void {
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
  const { output, table } = outer;
  const cell = table && addToTable(element, table);
  if (cell) return { output: cell, table };
  separate(name, outer);
  if (name === "li") output.mark += outer.markerOf?.(element) ?? "- ";
  if (name === "pre") return { ...outer, isPreformatted: true };
  if (name === "table") return { output, table: [{ name: "tbody", rows: [] }] };
  if (LISTS.has(name)) return { ...outer, markerOf: startList(element, isHidden) };
  if (!/^h[1-6]$/.test(name)) return outer;
  const heading = { level: Number(name[1]), text: "" };
  output.pieces.push({ text: "", heading });
  return { ...outer, heading };
}

export function readHtml(source: string): Extracted {
  const page = newOutput();
  const spend = createBudget(source.length);
  let title = "";

  function close({ name }: Element, { output, table }: Scope, outer: Scope) {
    if (name === "table" && table) {
      if (output.mark) write("", outer);
      for (const piece of tablePieces(rowsOf(table), spend)) output.pieces.push(piece);
      output.pieces.push({ text: "" });
    }
    separate(name, outer);
    if (name === "li") output.mark = "";
  }

  // The steps wait in a stack, because a page can nest more deeply than functions can.
  const steps: (() => void)[] = [];
  function visit(node: Element | string, outer: Scope) {
    if (typeof node === "string") return writeText(node, outer);
    if (node.name === "title") title += ownText(node);
    if (isHidden(node)) return;
    const inner = open(node, outer);
    steps.push(() => close(node, inner, outer));
    for (const child of node.children.toReversed()) steps.push(() => visit(child, inner));
  }
  visit(parseMarkup(source, "html"), { output: page });
  while (steps.length > 0) steps.pop()?.();
  return { title, pieces: page.pieces.filter(({ text }) => text.trim()) };
}
