// Groups a page's text into rows of cells. Programs draw a table row by row and cell by cell, so text to the right of
// the last starts a cell, text just below a later cell continues it, and anything else starts a row.
import type { Item } from "./lines.ts";

/** Some text and its place. `top` and `bottom` are the baselines of its first and last lines, and grow downwards. */
export interface Box {
  items: Item[];
  left: number;
  right: number;
  top: number;
  bottom: number;
  /** The font size, which is the unit of the distances below. */
  size: number;
}

export type Row = Box[];

/** A gap that is wider than the space between words. */
const CELL_GAP = 0.7;
const SAME_LINE = 0.5;
const NEXT_LINE = 1.6;
/** A cell is at most this tall. Anything taller is a column of prose. */
const CELL_HEIGHT = 20;
const NEARBY_CELLS = 20;

function toBox(item: Item): Box {
  const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = item.transform;
  // Positions are measured along the text, so that a page in landscape is no different.
  const length = Math.hypot(a, b) || 1;
  const [left, top] = [(x * a + y * b) / length, (x * b - y * a) / length];
  return { items: [item], left, right: left + item.width, top, bottom: top, size: Math.hypot(c, d) || 1 };
}

function absorb(box: Box, more: Box): void {
  for (const item of more.items) box.items.push(item);
  box.left = Math.min(box.left, more.left);
  box.right = Math.max(box.right, more.right);
  if (more.bottom - box.bottom > box.size * SAME_LINE) box.bottom = more.bottom;
}

const isLevel = (a: Box, b: Box) => Math.abs(a.bottom - b.top) < Math.max(a.size, b.size) * SAME_LINE;

/** An accounting format puts the currency at the left of its cell, and the amount at the right. */
const isCurrency = ({ items }: Box) => items.length < 3 && /^[$£¥]$/.test(items[0]?.str.trim() ?? "");
const isNear = (last: Box, next: Box) =>
  Math.max(next.left - last.right, last.left - next.right) < next.size * CELL_GAP || isCurrency(last);

/** Joins the items that follow each other on a line with no wide gap. */
function toFragments(items: Item[]): Box[] {
  const fragments: Box[] = [];
  for (const item of items) {
    const [last, box] = [fragments.at(-1), toBox(item)];
    if (!item.str.trim()) last?.items.push(item);
    else if (last && isLevel(last, box) && isNear(last, box)) absorb(last, box);
    else fragments.push(box);
  }
  return fragments;
}

/** Whether a fragment is the row's next cell. Earlier cells count too, because they may span rows and be centred. */
const isBeside = (row: Row, last: Box, next: Box) =>
  next.left >= last.right &&
  next.top > last.top - next.size * CELL_HEIGHT &&
  row.slice(-NEARBY_CELLS).some(({ bottom }) => next.top < bottom + next.size);

/** Whether a fragment is the next line of a row's last cell. It is not, if another cell starts level with it. */
function wraps(row: Row, fragment: Box, next: Box | undefined): boolean {
  const [before, last] = row.slice(-2);
  if (!before || !last) return false;
  const drop = (fragment.top - last.bottom) / fragment.size;
  if (drop < SAME_LINE || drop > NEXT_LINE || fragment.left < before.right || fragment.left > last.right) return false;
  if (fragment.top - last.top > fragment.size * CELL_HEIGHT) return false;
  const hangsBelow = fragment.top > before.bottom + fragment.size;
  return !(hangsBelow && next && isLevel(fragment, next) && next.left >= fragment.right);
}

/** A first cell's earlier lines were taken for rows. Joins them to it, once a second cell shows where the row starts. */
function joinFirstCell(rows: Row[], second: Box): void {
  for (;;) {
    const [[line, other] = [], [cell] = []] = rows.slice(-2);
    if (!line || other || !cell || line.right > second.left || line.top >= cell.top) return;
    // In a row that is aligned at the bottom, the first cell's lines are closer to each other than to the row above.
    const above = rows.at(-3) ?? [];
    const gapAbove = line.top - Math.max(...above.map(({ bottom }) => bottom));
    const isCloser = above.length > 1 && gapAbove < line.size * 2 && cell.top - line.bottom < gapAbove * 0.9;
    if (line.top < second.top - second.size * SAME_LINE && !isCloser) return;
    absorb(line, cell);
    rows.pop();
  }
}

export function findRows(items: Item[]): Row[] {
  const rows: Row[] = [];
  const fragments = toFragments(items);
  for (const [at, fragment] of fragments.entries()) {
    const row = rows.at(-1) ?? [];
    const last = row.at(-1);
    if (last && isBeside(row, last, fragment)) {
      if (row.length === 1) joinFirstCell(rows, fragment);
      rows.at(-1)?.push(fragment);
    } else if (last && wraps(row, fragment, fragments[at + 1])) absorb(last, fragment);
    else rows.push([fragment]);
  }
  return rows;
}
