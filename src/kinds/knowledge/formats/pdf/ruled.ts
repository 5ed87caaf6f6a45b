// Reads a table whose cells have borders. Borders prove what positions only suggest: where a cell ends, and which
// columns and rows it spans.
import { type Cell, toCell } from "../tables/grid.ts";
import { isNumberText, isTableRow } from "./columns.ts";
import type { Line } from "./drawing.ts";
import { covers, moved, placeOf, type Span } from "./geometry.ts";
import { cellText, type Item, isBold, itemsText, toWords, type Word } from "./lines.ts";
import { findRows } from "./rows.ts";
import { findGrids, type Grid, isRuled } from "./rules.ts";
import type { Table } from "./tables.ts";

/** A cell between its borders. One that spans rows is in each of them. */
interface Frame extends Span, Cell {
  items: Item[];
}

interface RuledTable extends Table {
  top: number;
  /** In the order of drawing. */
  items: Set<Item>;
}

/** The place where a row and a column cross. `first` is the first place of the cell that covers it. */
interface Slot extends Span {
  first?: Slot | undefined;
  /** Each word has its index in the order of drawing. */
  words: (Word & { order: number })[];
}

/** A frame with more lines than this holds a page's prose. */
const MOST_LINES = 40;

function toSlots({ xs, ys, level, upright }: Grid): Slot[][] {
  const slots: Slot[][] = [];
  for (const [y, bottom] of ys.slice(1).entries()) {
    const row: Slot[] = [];
    for (const [x, right] of xs.slice(1).entries()) {
      const [left = 0, top] = [xs[x], ys[y]];
      const before = isRuled(upright, left, top, bottom) ? undefined : row.at(-1);
      const joined = before ?? (isRuled(level, top, left, right) ? undefined : slots.at(-1)?.[x]);
      row.push({ left, right, first: joined?.first ?? joined, words: [] });
    }
    slots.push(row);
  }
  return slots;
}

/** Returns the middle of an item. A heading may be turned on its side, so its place is measured as the table's is. */
function middleOf({ transform, left, right }: Item, angle: number) {
  const [a = 1, b = 0] = transform;
  const along = (left + right) / 2 - placeOf(transform).left;
  const [, , , , x = 0, y = 0] = moved(transform, along / (Math.hypot(a, b) || 1), 0.25);
  const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
  return placeOf([cos, sin, -sin, cos, x, y]);
}

const wordsOf = (slots: Slot[]) => slots.flatMap(({ words }) => words).sort((a, b) => a.order - b.order);
const itemsOf = (slots: Slot[]) => wordsOf(slots).flatMap(({ items }) => items);

/** A cell is drawn in one go. Text that takes turns with other cells is several rows with no border between them. */
const isInterrupted = (slots: Slot[]) => wordsOf(slots).some(({ order }, at, [first]) => order - at !== first?.order);

/** Counts the lines that are several cells with no border between them. A currency sign is not a cell. */
const countSplitLines = (slots: Slot[]) =>
  findRows(itemsOf(slots)).filter((row) => isTableRow(row) && !/^\p{Sc}/u.test(row[0]?.items[0]?.str ?? "")).length;

/** Returns the cell that covers each slot, unless the grid leaves some of its rows or columns without borders. */
function toFrames(slots: Slot[][]): Map<Slot, Frame> | undefined {
  const frames = new Map<Slot, Frame>();
  const splitLines = new Map<number, number>();
  for (const merged of Map.groupBy(slots.flat(), (slot) => slot.first ?? slot).values()) {
    const isOne = merged.length > 1 && !isInterrupted(merged) && countSplitLines(merged) === 0;
    for (const cell of isOne ? [merged] : merged.map((slot) => [slot])) {
      const [own, left] = [itemsOf(cell), Math.min(...cell.map((slot) => slot.left))];
      const split = (splitLines.get(left) ?? 0) + countSplitLines(cell);
      if (split > 1 || isInterrupted(cell) || own.filter(({ hasEOL }) => hasEOL).length > MOST_LINES) return undefined;
      splitLines.set(left, split);
      const frame = { ...toCell(cellText(own)), items: own, left, right: Math.max(...cell.map(({ right }) => right)) };
      for (const slot of cell) frames.set(slot, frame);
    }
  }
  return frames;
}

/** A row whose cells hold stacks of numbers is several rows, typed line by line. Cuts it at each of those lines. */
function cutAtNumbers(row: Frame[]): Frame[][] {
  const linesOf = ({ items }: Frame) => findRows(items).map((line) => line.flatMap((box) => box.items));
  // A date can wrap after a hyphen, and an amount before its currency.
  const isWhole = (text: string) => isNumberText(text) && !/[-–/]$/.test(text);
  const stacks = row
    .filter(({ text }) => isNumberText(text.replace(/\p{Lu}{3}/gu, "")))
    .map(linesOf)
    .filter((lines) => lines.length > 1 && lines.every((line) => isWhole(itemsText(line).trim())));
  // One such cell may only hold a long number that wraps, or two prices for one item.
  if (stacks.length < 2) return [row];
  const tops = stacks
    .flat()
    .map(([first]) => first?.top ?? 0)
    .sort((a, b) => a - b);
  const lineOf = ({ first }: Word) =>
    tops.findLastIndex((top) => top < Math.max(first.top, tops[0] ?? 0) + first.size / 2);
  const cells = row.map((frame) => ({ frame, lines: Map.groupBy(toWords(frame.items), lineOf) }));
  return tops.map((_, at) =>
    cells.flatMap(({ frame, lines }) => {
      const items = lines.get(at)?.flatMap((word) => word.items);
      return items ? [{ ...frame, ...toCell(cellText(items)), items }] : [];
    }),
  );
}

function toTable(rows: Frame[][], own: Span[]): Table {
  /** Where margins are mirrored, a table has the same columns in another place on every other page. */
  function shifted(columns: Span[]): Span[] {
    const shifts = columns.map(({ left }, at) => left - (own[at]?.left ?? Infinity));
    return columns.length === own.length && Math.max(...shifts) - Math.min(...shifts) < 1 ? own : columns;
  }
  return {
    columns: own,
    fits: (columns) => rows.flat().every((frame) => shifted(columns).some((column) => covers(frame, column))),
    rowsIn: (columns) =>
      rows.map((row) => ({
        cells: shifted(columns).map((column) => row.find((frame) => covers(frame, column))),
        isMarked: row.every(isBold),
      })),
  };
}

function readGrid(grid: Grid, words: Word[], angle: number): RuledTable | undefined {
  const slots = toSlots(grid);
  let order = 0;
  for (const word of words) {
    const { left, top } = middleOf(word.first, angle);
    const slot = slots[grid.ys.findIndex((y) => y > top) - 1]?.[grid.xs.findIndex((x) => x > left) - 1];
    slot?.words.push({ ...word, order: order++ });
  }
  const frames = order > 0 && toFrames(slots);
  if (!frames) return undefined;
  const rows = slots
    .map((row) => [...new Set(row.map((slot) => frames.get(slot)))].flatMap((frame) => (frame?.text ? [frame] : [])))
    .flatMap(cutAtNumbers)
    .filter((row) => row.length > 0);
  const starts = new Set(rows.flat().map(({ left }) => left));
  const columns = (slots[0] ?? []).filter(({ left }) => starts.has(left)).map(({ left, right }) => ({ left, right }));
  return { ...toTable(rows, columns), top: grid.ys[0] ?? 0, items: new Set(itemsOf(slots.flat())) };
}

/** Returns a page's ruled tables in the order of drawing. They run in the direction of most of its text. */
export function findRuledTables(items: Item[], lines: Line[]): RuledTable[] {
  const words = toWords(items).filter(({ first }) => first.angle % 90 === 0);
  const [most] = [...Map.groupBy(words, ({ first }) => first.angle)].sort(([, a], [, b]) => b.length - a.length);
  if (!most) return [];
  const tables = findGrids(lines, most[0]).flatMap((grid) => readGrid(grid, words, most[0]) ?? []);
  // A table inside a cell is read as a part of that cell.
  const owners = new Map<Item, RuledTable>();
  for (const table of tables.sort((a, b) => b.items.size - a.items.size))
    if (table.items.values().every((item) => !owners.has(item)))
      for (const item of table.items) owners.set(item, table);
  return [...new Set(items.flatMap((item) => owners.get(item) ?? []))];
}
