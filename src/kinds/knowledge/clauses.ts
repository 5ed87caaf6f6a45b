// Finds the numbered clause at each place in a text. It reads the numbers that begin lines, so it serves every format,
// and numbers that an author typed. Where the numbers do not show a parent clause, none is named.
import type { TextSpan } from "./document.ts";
import { type Structure, spanAt } from "./passages.ts";

const NAMED = String.raw`(?:(?:Article|ARTICLE|Artikel|Art\.|Section|SECTION|Clause) |§ ?)(?:\d{1,4}(?:\.\d{1,3})*|[IVXL]+)\.?`;
const DOTTED = String.raw`\d{1,3}(?:\.\d{1,3})+\.?`;
const COUNTER = String.raw`(?:\d{1,3}|[a-zA-Z]|[ivxl]{2,6}|[IVXL]{2,6})`;
const LABEL = new RegExp(
  String.raw`^(#+ |[ >]*)(?:\*\*)?((?:${NAMED}|${DOTTED})?(?:\(${COUNTER}\))+|${NAMED}|${DOTTED}|${COUNTER}[.)]|\d{1,3}(?= \p{Lu}))(?:\*\*)?(?:\s|$)`,
  "u",
);
const ROMAN: Record<string, number> = { i: 1, v: 5, x: 10, l: 50 };
const DEEPEST = 9;
/** A numbered heading stands further out than any list under it. */
const HEADING_INDENT = -2;

/** One reading of the number that begins a line: its list, such as `2.#` in digits, and its place in that list. */
interface Label {
  list: string;
  place: number;
  text: string;
  indent: number;
}

interface Line {
  start: number;
  text: string;
  labels: Label[];
}

const romanValue = (numeral: string) =>
  [...numeral]
    .map((sign) => ROMAN[sign] ?? 0)
    .reduce((sum, each, at, all) => sum + (each < (all[at + 1] ?? 0) ? -each : each), 0);

/** Returns the readings of the label that begins a line. There are two for (i), which may be a letter or a numeral. */
function labelsOf(line: string): Label[] {
  const [, indent = "", written = ""] = LABEL.exec(line.slice(0, 100).replaceAll("\u00A0", " ")) ?? [];
  const text = written.replace(/\.$/, "");
  const [, before, counter = "", after] = /^(.*?)(\d+|[a-zA-Z]+)(\)?)$/.exec(text) ?? [];
  const lower = counter.toLowerCase();
  const places = {
    digits: Number(counter),
    letters: /^[a-z]$/.test(lower) ? lower.charCodeAt(0) - 96 : 0,
    roman: /^[ivxl]+$/.test(lower) ? romanValue(lower) : 0,
  };
  return Object.entries(places)
    .filter(([, place]) => place > 0)
    .map(([kind, place]) => ({
      text,
      indent: indent.startsWith("#") ? HEADING_INDENT : indent.length,
      place,
      list: `${before}#${after} ${kind} ${counter === lower}`,
    }));
}

const isLevelWith = (a: Label, b: Label) => Math.abs(a.indent - b.indent) < 2;
const isSibling = (a: Label, b: Label) => a.list === b.list && isLevelWith(a, b);
/** Whether a label repeats the number of another, as 2.1 repeats that of Article 2. */
const repeats = ({ text }: Label, parent: Label) =>
  [".", "("].some((next) => text.replace(/^\D+ /, "").startsWith(parent.text.replace(/^\D+ /, "") + next));
/** Whether a label is a whole address, as 2.1 and § 4 are. */
const isWhole = ({ text }: Label) => /\d\.\d|.\(|[ §]/.test(text);

/** Returns the open clauses that a label goes on from as the next item or a repeating one, or undefined. */
function parentsInSequence(open: Label[], label: Label): Label[] | undefined {
  const previous = open.findLastIndex((each) => isSibling(each, label) && each.place === label.place - 1);
  if (previous >= 0) return open.slice(0, previous);
  const parent = open.findLastIndex((each) => repeats(label, each) && isLevelWith(each, label));
  return parent >= 0 ? open.slice(0, parent + 1) : undefined;
}

/** Returns the parents of a label that starts a list or skips a number. */
function parentsOtherwise(open: Label[], label: Label, isIntroduced: boolean): Label[] {
  const sibling = open.findLastIndex((each) => isSibling(each, label));
  if (sibling >= 0) return open.slice(0, sibling);
  const last = open.at(-1);
  if (!last || label.place > 1 || isWhole(label) || open.length >= DEEPEST) return [];
  if (!isLevelWith(last, label)) return label.indent > last.indent ? open : [];
  // After the parties (1) and (2), neither a recital (A) nor the clause 1 is a part of them.
  return !last.text.endsWith(")") || (isIntroduced && !/^\d+$/.test(label.text)) ? open : [];
}

const nameOf = (open: Label[]) =>
  open
    .slice(Math.max(0, open.findLastIndex(isWhole)))
    .map(({ text }, at) => (at === 0 || text.startsWith("(") ? text : text.endsWith(")") ? ` ${text}` : `.${text}`))
    .join("");

/** Returns a function that names the clause in which a passage begins, such as `1.2(d)`, or gives null. */
export function findClauses(
  text: string,
  { sections, tables, asides }: Structure,
): (passage: TextSpan) => string | null {
  const headingStarts = new Set(
    sections.flatMap(({ start, heading }, at) => (heading === sections[at - 1]?.heading ? [] : start)),
  );
  const lines = Array.from(
    text.matchAll(/^.*$/gm),
    ({ 0: line, index }): Line => ({
      start: index,
      text: line,
      labels: spanAt(tables, index) || spanAt(asides, index) ? [] : labelsOf(line),
    }),
  );
  const numbered = lines.filter(({ labels }) => labels.length > 0);
  if (numbered.length === 0) return () => null;
  const written = new Set(numbered.flatMap(({ labels }) => labels.map(({ list, place }) => `${list} ${place}`)));
  const following = new Map(numbered.map((line, at) => [line, numbered[at + 1]?.labels ?? []]));

  const spans: (TextSpan & { name: string })[] = [];
  let open: Label[] = [];
  /** Where the paragraphs without a number began, if the last numbered one has ended. */
  let unnumbered: number | undefined;
  let [before, isNewParagraph] = ["", true];

  function accept(line: Line): Label[] | undefined {
    // (i) after (h) is a letter, unless (ii) follows.
    const numeral = line.labels.find(({ list, place }) =>
      following.get(line)?.some((next) => next.list === list && next.place === place + 1),
    );
    const readings = numeral ? [numeral] : line.labels.toSorted((a, b) => a.place - b.place);
    for (const label of readings) {
      const parents = parentsInSequence(open, label);
      if (parents) return [...parents, label];
    }
    const [label] = readings;
    if (!label) return undefined;
    // A line can also begin with a date, an amount, a note's number, or a reference to a clause.
    const isMidSentence =
      !isNewParagraph && before.length > 50 && /[\p{L},]$/u.test(before) && !label.text.endsWith(")");
    const hasNeighbour =
      label.place === 1 || [-1, 1].some((step) => written.has(`${label.list} ${label.place + step}`));
    const isBare = line.text.startsWith(`${label.text} `) && /^\d+$/.test(label.text);
    if (isMidSentence || (isBare && open.length > 0) || !(hasNeighbour || /[ §)]/.test(label.text))) return undefined;
    return [...parentsOtherwise(open, label, unnumbered === undefined || before.endsWith(":")), label];
  }

  for (const line of lines) {
    const { start } = line;
    if (headingStarts.has(start)) [open, unnumbered] = [[], undefined];
    const next = line.labels.length > 0 ? accept(line) : undefined;
    const isBlank = !line.text.trim();
    if (next) {
      // Paragraphs between two items belong to the first, or to its parent if the first ended its own list.
      const level = next.length - 1;
      const goesOn = level === open.length || open[level]?.place === (next[level]?.place ?? 0) - 1;
      if (unnumbered !== undefined && open.length > 0 && goesOn)
        spans.push({ start: unnumbered, end: start, name: nameOf(open.slice(0, level + 1)) });
      [open, unnumbered] = [next, undefined];
      spans.push({ start, end: start, name: nameOf(open) });
    } else if (isNewParagraph && !isBlank) unnumbered ??= start;
    const last = spans.at(-1);
    if (last && open.length > 0 && unnumbered === undefined) last.end = start + line.text.length + 1;
    [before, isNewParagraph] = [isBlank ? before : line.text.trimEnd(), isBlank];
  }
  return function clauseOf({ start, end }): string | null {
    const aside = spanAt(asides, start);
    if (!aside) return spanAt(spans, start)?.name ?? null;
    const after = aside.end + "\n\n".length;
    return after < end ? clauseOf({ start: after, end }) : null;
  };
}
