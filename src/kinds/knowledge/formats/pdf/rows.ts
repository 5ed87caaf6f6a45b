// Groups a page's text into rows of cells. Programs draw a table row by row and cell by cell, so text to the right of
// the last starts a cell, text just below a later cell continues it, and anything else starts a row.
import { type Item, isBold } from "./lines.ts";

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
/** Justified text can stretch a space this far, and the gap after a sentence this far where no spaces are drawn. */
const STRETCHED = { space: 4, sentence: 1.6 };
const SAME_LINE = 0.5;
const NEXT_LINE = 1.6;
/** A cell is at most this tall. Anything taller is a column of prose. */
const CELL_HEIGHT = 20;
const NEARBY_CELLS = 20;
/** The widest space between two rows of a table. */
export const ROW_GAP = 4;

function toBox(item: Item): Box {
  const { left, right, top, size } = item;
  return { items: [item], left, right, top, bottom: top, size };
}

export function absorb(box: Box, more: Box): void {
  for (const item of more.items) box.items.push(item);
  box.left = Math.min(box.left, more.left);
  box.right = Math.max(box.right, more.right);
  if (more.bottom - box.bottom > box.size * SAME_LINE) box.bottom = more.bottom;
}

const isLevel = (a: Box, b: Box) => Math.abs(a.bottom - b.top) < Math.max(a.size, b.size) * SAME_LINE;

/**
 * An accounting format puts the currency at the left of its cell, and the amount at the right. A sign that can also
 * follow an amount, as € can, counts only if spaces fill the cell.
 */
function isCurrency({ items }: Box): boolean {
  const [sign] = items;
  if (!sign || items.some((item) => item !== sign && item.str.trim())) return false;
  return (sign.reach.right > sign.right ? /^-?\p{Sc}$/u : /^-?[$£¥]$/).test(sign.str.trim());
}

const gapBetween = (last: Box, next: Box) => Math.max(next.left - last.right, last.left - next.right) / next.size;
const hasDigit = ({ items }: Box) => items.some(({ str }) => /\d/.test(str));
const endsSentence = ({ items }: Box) =>
  / \S+[.?!:]$/.test(items.findLast(({ str }) => str.trim())?.str.slice(-40) ?? "");

/** Joins each box to the one before it on its line, unless `isCut` says that a cell starts there. */
function joinLevel(boxes: Box[], isCut: (last: Box, next: Box) => boolean): Box[] {
  const joined: Box[] = [];
  for (const box of boxes) {
    const last = joined.at(-1);
    if (!box.items[0]?.str.trim()) last?.items.push(...box.items);
    else if (last && isLevel(last, box) && (isCurrency(last) || !isCut(last, box))) absorb(last, box);
    else joined.push(box);
  }
  return joined;
}

/** Returns a count of the boxes that have an edge where a given box has it, to within about half a point. */
function countEdges(boxes: Box[], edge: "left" | "right"): (box: Box) => number {
  const step = (box: Box) => Math.round(box[edge] * 3);
  const groups = Map.groupBy(boxes, step);
  return (box) => [-1, 0, 1].reduce((sum, offset) => sum + (groups.get(step(box) + offset)?.length ?? 0), 0);
}

/** Cuts the lines at each wide gap, and at each narrow one that has a cell's edge in common with another line. */
export function toFragments(items: Item[]): Box[] {
  const parts = joinLevel(
    items.map(toBox),
    (last, next) => gapBetween(last, next) >= CELL_GAP || next.items[0]?.follows === "gap",
  );
  const [lefts, rights] = [countEdges(parts, "left"), countEdges(parts, "right")];
  return joinLevel(parts, (last, next) => {
    const gap = gapBetween(last, next);
    if (next.items[0]?.follows === "space")
      return gap >= STRETCHED.space || lefts(next) > 2 || (hasDigit(next) && rights(next) > 1);
    return gap >= (endsSentence(last) ? STRETCHED.sentence : CELL_GAP) || lefts(next) > 1 || rights(last) > 1;
  });
}

/** Whether a fragment is the row's next cell. Earlier cells count too, because they may span rows and be centred. */
const isBeside = (row: Row, last: Box, next: Box) =>
  next.left >= last.right &&
  next.top > last.top - next.size * CELL_HEIGHT &&
  row.slice(-NEARBY_CELLS).some(({ bottom }) => next.top < bottom + next.size);

/** Whether a fragment goes back up beside the row above, as the next column of a page does and a cell does not. */
function startsColumn(above: Row, last: Box, next: Box): boolean {
  const isAbove = ({ top }: Box, by: number) => next.top < top - next.size * by;
  return above.length > 1 && isAbove(last, SAME_LINE) && above.every((box) => isAbove(box, -SAME_LINE));
}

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

/** Whether a line fills most of the first column, as one that wraps does and the heading of a group does not. */
const isLong = (line: Box, second: Box) => line.right - line.left > (second.left - line.left) / 2;

/** Whether a line starts a cell that is centred on `second`, and so reaches as far above it as below. */
function startsCentred(line: Box, cell: Box, second: Box): boolean {
  const slack = second.size / 4;
  if (second.top - line.top > cell.bottom - second.top + slack) return false;
  // A cell whose first line is level with the second cell may be aligned at the top, and a short line its heading.
  return Math.abs(cell.top - second.top) > slack || isLong(line, second);
}

/** In a row that is aligned at the bottom, the first cell's lines are closer to each other than to the row above. */
function isCloserBelow(rows: Row[], line: Box, cell: Box, second: Box): boolean {
  const earlier = rows.slice(-CELL_HEIGHT, -1);
  const at = earlier.findLastIndex((row) => row.length > 1);
  const [above, [first] = []] = [earlier[at], earlier[at + 1]];
  if (!above || !first || isBold(line) !== isBold(cell)) return false;
  const gap = first.top - Math.max(...above.map(({ bottom }) => bottom));
  const isWrapped = isLong(line, second) && cell.top - line.bottom < line.size * NEXT_LINE;
  const mayWrap = isWrapped ? gap < line.size * ROW_GAP : first === line && gap < line.size * 2;
  return mayWrap && cell.top - line.bottom < gap * 0.97;
}

/** A first cell's earlier lines were taken for rows. Joins them to it, once a second cell shows where the row starts. */
function joinFirstCell(rows: Row[], second: Box): void {
  for (;;) {
    const [[line, other] = [], [cell] = []] = rows.slice(-2);
    if (!line || other || !cell || line.right > second.left || line.top >= cell.top) return;
    const isAbove = line.top < second.top - second.size * SAME_LINE;
    if (isAbove && !isCloserBelow(rows, line, cell, second) && !startsCentred(line, cell, second)) return;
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
    if (last && isBeside(row, last, fragment) && !startsColumn(rows.at(-2) ?? [], last, fragment)) {
      if (row.length === 1) joinFirstCell(rows, fragment);
      rows.at(-1)?.push(fragment);
    } else if (last && wraps(row, fragment, fragments[at + 1])) absorb(last, fragment);
    else rows.push([fragment]);
  }
  return rows;
}
