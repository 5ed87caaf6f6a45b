// Splits Markdown at its headings and tables. The text stays as it was written, except where that would mislead: a
// list that leaves the counting to the renderer is numbered, a table in HTML is laid out, and HTML that strikes out or
// raises text is written as in every other format.
import MarkdownIt, { type Token } from "markdown-it";
import type { Extracted, Piece } from "../document.ts";
import { readHtml } from "./html.ts";
import { cutAtTables, type RowSpan } from "./tables/headers.ts";

const FRONT_MATTER = /^---[ \t]*\n(?=[\w-]+:)(.*?\n)---[ \t]*(?:\n|$)/s;
/** Matches the line of dashes under a table's header. */
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s>|:-]+$/;
const ITEM_NUMBER = /\d+(?=[.)](?:\s|$))/g;
/** Matches a code span, or else an element that may strike out, raise or hide its text. */
const MARKING =
  /(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|(?<!\\)<(s|strike|del|sup|sub|span(?= [^<>]*style=))(?: [^<>]*)?>(?:(?!<\/?\2[ >]).)*<\/\2>/gis;
const HAS_MARKING = /<\/(s|strike|del|sup|sub|span)>/i;

// Only the blocks are needed. A table is left as a paragraph, because a token for each cell would take much memory.
const parser = new MarkdownIt("commonmark", { maxNesting: 100 }).disable(["inline", "text_join"]);

type ReadHtml = (html: string) => Piece[];

/** Rewrites the HTML in paragraphs and headings that changes what their text says. Code, links and line breaks stay as they are. */
function withMarks(source: string, piecesOf: ReadHtml): string {
  if (!HAS_MARKING.test(source)) return source;
  const lines: (string | null)[] = source.split("\n");
  const rewrite = (whole: string, code?: string) =>
    code || /<br|\]\(/i.test(whole)
      ? whole
      : piecesOf(`<pre>.${whole}.</pre>`)
          .map(({ text }) => text)
          .join("")
          .slice(1, -1);
  for (const { type, map, content } of parser.parse(source, {})) {
    const isProse = type === "inline" || (type === "html_block" && !/^\s*<(table|ol|pre|script|!)/i.test(content));
    if (!map || !isProse || !HAS_MARKING.test(content)) continue;
    const block = lines.slice(...map).join("\n");
    lines.fill(null, ...map)[map[0]] = block.replace(MARKING, rewrite);
  }
  return lines.filter((line) => line !== null).join("\n");
}

/** Numbers each list that repeats a number, as in "1. 1. 1.". Other lists keep the numbers that their author chose. */
function numberLists(tokens: Token[], lines: string[]): void {
  const open: { line: number; place: number; written: number }[][] = [];
  let last = { line: -1, place: 0, written: 0 };
  for (const { type, info, map } of tokens) {
    if (type === "ordered_list_open") open.push([]);
    if (type === "list_item_open" && info && map) {
      // A nested list can start on its parent's line.
      last = { line: map[0], place: map[0] === last.line ? last.place + 1 : 0, written: Number(info) };
      open.at(-1)?.push(last);
    }
    const items = (type === "ordered_list_close" && open.pop()) || [];
    if (!items.some(({ written }, at) => written === items[at - 1]?.written)) continue;
    for (const [at, { line, place }] of items.entries()) {
      let seen = 0;
      const number = String((items[0]?.written ?? 1) + at);
      lines[line] = lines[line]?.replace(ITEM_NUMBER, (written) => (seen++ === place ? number : written)) ?? "";
    }
  }
}

function tableIn(lines: string[], [from, end]: [number, number]): RowSpan | undefined {
  const rule = lines.slice(from + 1, end).findIndex((line) => TABLE_RULE.test(line));
  return rule < 0 ? undefined : { start: from + rule, body: from + rule + 2, end };
}

/** Returns the line after the HTML table or numbered list that starts a block, or -1 if it is never closed. */
function htmlEnd(lines: string[], from: number): number | undefined {
  const name = /^\s*<(table|ol)\b/i.exec(lines[from] ?? "")?.[1];
  const tags = new RegExp(`<(/?)${name}\\b`, "gi");
  for (let [at, depth] = [from, 0]; name && at < lines.length; at++) {
    for (const [, slash] of lines[at]?.matchAll(tags) ?? []) depth += slash ? -1 : 1;
    if (depth <= 0) return at + 1;
  }
  return name ? -1 : undefined;
}

export function readMarkdown(source: string): Extracted {
  const [front = "", fields = ""] = FRONT_MATTER.exec(source) ?? [];
  const warnings = new Set<string>();
  const piecesOf: ReadHtml = (html) => {
    const read = readHtml(html);
    for (const warning of read.warnings ?? []) warnings.add(warning);
    return read.pieces;
  };
  const body = withMarks(source.slice(front.length), piecesOf);
  const lines = body.split("\n");
  const tokens = parser.parse(body, {});
  numberLists(tokens, lines);

  const groups: Piece[][] = [[{ text: front }]];
  let run: { from: number; tables: RowSpan[]; heading?: Piece["heading"] } = { from: 0, tables: [] };
  let isHtmlOpen = false;
  function endRun(end: number) {
    const { from, tables, heading } = run;
    const [first, ...rest] = cutAtTables(lines.slice(from, end), tables);
    if (first) groups.push([{ ...first, ...(heading && { heading }) }], rest);
  }
  for (const [index, { type, tag, map, level }] of tokens.entries()) {
    if (!map || map[0] < run.from) continue;
    const table = type === "paragraph_open" && tableIn(lines, map);
    const end: number | undefined = type === "html_block" && !isHtmlOpen ? htmlEnd(lines, map[0]) : undefined;
    isHtmlOpen ||= end === -1;
    if (table) {
      run.tables.push({ start: table.start - run.from, body: table.body - run.from, end: table.end - run.from });
    } else if (end && !isHtmlOpen) {
      endRun(map[0]);
      groups.push(piecesOf(lines.slice(map[0], end).join("\n")));
      run = { from: end, tables: [] };
    } else if (type === "heading_open" && (level === 0 || lines[map[0]]?.trimStart().startsWith("#"))) {
      endRun(map[0]);
      run = { from: map[0], tables: [], heading: { level: Number(tag[1]), text: tokens[index + 1]?.content ?? "" } };
    }
  }
  endRun(lines.length);
  const title = /^title:(.*)/m.exec(fields)?.[1]?.trim();
  return { title: title?.replace(/^(["'])(.*)\1$/, "$2"), pieces: groups.flat(), warnings: [...warnings] };
}
