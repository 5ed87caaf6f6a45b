// Cuts a document into passages, which searches return, and parts, which are read whole. No passage spans two parts.
import type { Layout, Section, TableSpan, TextSpan } from "./document.ts";
import { PART_LENGTH, PASSAGE_LENGTH, ROW_LENGTH } from "./limits.ts";
import { countLeading } from "./sorted.ts";

export interface Passage extends Section {
  end: number;
  part: number;
  /** Whether the passage is cut out of struck-out text, at its start and at its end. */
  isStruck: [boolean, boolean];
}

export interface Structure {
  sections: Section[];
  tables?: TableSpan[];
  asides?: TextSpan[];
}

/** Places to cut, from best to worst. Each pattern matches up to its last occurrence. */
const BREAKS = [/^.*\n\s*\n/s, /^.*(?:[.!?]\s|[。！？।])/s, /^.*\n/s, /^.*[\s，、]/s, /^.*(?=[^\p{M}\p{Cs}])/su];
const SHORTEST = PASSAGE_LENGTH / 2;

function passageEnd(text: string, start: number, end: number): number {
  if (end - start <= PASSAGE_LENGTH) return end;
  const half = start + SHORTEST;
  const window = text.slice(half, start + PASSAGE_LENGTH);
  const length = BREAKS.values()
    .map((pattern) => pattern.exec(window)?.[0].length)
    .find(Boolean);
  const cut = half + (length ?? window.length);
  return /[\uDC00-\uDFFF]/.test(text.charAt(cut)) ? cut + 1 : cut;
}

/** Returns the span, such as a table, that goes on at an index of the text. */
export function spanAt<Found extends TextSpan>(spans: Found[] = [], index: number): Found | undefined {
  const span = spans[countLeading(spans, ({ end }) => end <= index)];
  return span && span.start <= index ? span : undefined;
}

/** Finds what lies between `~~` and `~~` in each paragraph. */
function findStruck(text: string): TextSpan[] {
  const spans: TextSpan[] = [];
  let start: number | undefined;
  for (const { 0: mark, index } of text.matchAll(/~~+|\n\n/g)) {
    if (mark === "\n\n" || mark.length > 3) start = undefined;
    else if (start !== undefined && text.charAt(index - 1).trim()) {
      spans.push({ start, end: index + 1 });
      start = undefined;
    } else if (text.charAt(index + mark.length).trim()) start = index + mark.length;
  }
  return spans;
}

/** Moves a cut that falls in a table to the start of a row, and never between the header and the first row. */
function betweenRows(text: string, start: number, cut: number, table: TableSpan): number {
  const rowStart = start + text.slice(start, cut).lastIndexOf("\n") + 1;
  const firstRow = table.start + (text.startsWith(table.header, table.start) ? table.header.length + 1 : 0);
  if (rowStart > Math.max(start, firstRow)) return rowStart;
  if (table.start > start) return table.start;
  const from = Math.max(cut, firstRow);
  const rest = text.slice(from, start + ROW_LENGTH).indexOf("\n");
  if (rest >= 0) return from + rest + 1;
  return table.end <= start + ROW_LENGTH ? table.end : cut;
}

/** Yields a document's passages in order. Together they cover the whole text. */
export function* splitPassages(text: string, { sections, tables }: Structure): Generator<Passage> {
  let [part, partStart] = [1, 0];
  const struck = findStruck(text);
  for (const [index, section] of sections.entries()) {
    const sectionEnd = sections[index + 1]?.start ?? text.length;
    for (let start = section.start; start < sectionEnd; ) {
      const cut = passageEnd(text, start, sectionEnd);
      const table = cut < sectionEnd && spanAt(tables, cut);
      const end = table ? Math.min(betweenRows(text, start, cut, table), sectionEnd) : cut;
      if (end - partStart > PART_LENGTH) [part, partStart] = [part + 1, start];
      yield { ...section, start, end, part, isStruck: [!!spanAt(struck, start), !!spanAt(struck, end)] };
      start = end;
    }
  }
}

/** Returns some text in which each table that goes on from an earlier page has its header again. */
function withHeaders(text: string, { start, end }: TextSpan, tables: TableSpan[] | undefined): string {
  return text.slice(start, end).replace(/\n\n(?!$)/g, (gap, at: number) => {
    const table = spanAt(tables, start + at + gap.length);
    return table && !text.startsWith(table.header, table.start) ? `${gap}${table.header}\n` : gap;
  });
}

/** Returns a passage's text. A table's rows are always under its header, and a cut `~~` is repeated. */
export function passageText(text: string, passage: Passage, { tables }: Structure): string {
  const { start, isStruck } = passage;
  const [opening, closing] = isStruck.map((struck) => (struck ? "~~" : ""));
  const own = `${opening}${withHeaders(text, passage, tables).trimEnd()}${closing}`;
  const table = spanAt(tables, start);
  if (!table || !own) return own.trimStart();
  // In a row that is too long for one passage, empty cells take the place of those that earlier passages hold.
  const before = text.slice(Math.max(table.start, start - PART_LENGTH), start);
  const cellsBefore = before.slice(before.lastIndexOf("\n") + 1).split(" | ").length - 1;
  const rows = " | ".repeat(cellsBefore) + own;
  return rows.startsWith(table.header) ? rows : `${table.header}\n${rows}`;
}

/** Adds each part's length to a layout, and to each table the parts that begin inside it. */
export function withParts(text: string, structure: Structure): Layout {
  const parts: number[] = [];
  const continued = new Map<TableSpan, number[]>();
  for (const { start, end, part } of splitPassages(text, structure)) {
    const table = part > parts.length && spanAt(structure.tables, start);
    if (table && !text.startsWith(table.header, start)) continued.set(table, [...(continued.get(table) ?? []), part]);
    parts[part - 1] = (parts[part - 1] ?? 0) + [...text.slice(start, end)].length;
  }
  const tables = structure.tables?.map((table) => ({ ...table, continuesIn: continued.get(table) ?? [] }));
  const { sections, asides } = structure;
  return { sections, parts, ...(tables?.length && { tables }), ...(asides?.length && { asides }) };
}
