// Puts text that is drawn late back in its place. A browser draws whatever a style sheet shifts or fades, such as a
// raised digit or a struck-out price, after everything else on the page.
import { isNumberText } from "./columns.ts";
import { byHeight, overlaps } from "./geometry.ts";
import { toWords } from "./lines.ts";
import { type Part, RISE, SAME } from "./parts.ts";

/** In font sizes: the furthest that a line is below the one that it goes on from, and that the next row is. */
const BELOW = { line: 1.7, row: 4 };

const sizeOf = (a: Part, b: Part) => Math.max(a.size, b.size);
/** A watermark is far larger than the text that it crosses. */
const isAlike = (a: Part, b: Part) => a.angle === b.angle && sizeOf(a, b) < Math.min(a.size, b.size) * 2.5;
const isLevel = (a: Part, b: Part) => a.angle === b.angle && Math.abs(a.top - b.top) < sizeOf(a, b) * RISE;
const isLeftOf = (a: Part, b: Part) => isLevel(a, b) && a.right < b.left + sizeOf(a, b) * SAME;

/** Whether a text starts where another ends, or just one drawn space after it. */
const touches = (a: Part, b: Part) =>
  isLeftOf(a, b) && Math.min(b.left - a.reach.right, b.reach.left - a.right) < sizeOf(a, b) * SAME;

/** Returns the index in `order` at which a text belongs, if it is late. `near` are the texts in `order` around it. */
function placeFor(text: Part, order: Part[], near: Part[]): number | undefined {
  const indexOf = (other: Part | undefined) => (other ? order.lastIndexOf(other) : Number.NaN);
  const [left] = near.filter((other) => isLeftOf(other, text)).sort((a, b) => b.right - a.right);
  const [right] = near.filter((other) => isLeftOf(text, other)).sort((a, b) => a.left - b.left);
  if (left && touches(left, text)) return indexOf(left) + 1;
  if (right && touches(text, right)) return indexOf(right);
  const before = order[indexOf(right) - 1];
  const fillsGap = before && near.includes(before) && before.right < text.left && indexOf(left) < indexOf(right);
  if (fillsGap) return indexOf(right);

  // Text that stands alone is late if what is below it has been drawn already.
  const column = near.filter((other) => overlaps(other, text) && !isLevel(other, text));
  const [above, below] = [column.findLast(({ top }) => top < text.top), column.find(({ top }) => top > text.top)];
  if (!above || !(indexOf(above) < indexOf(below))) return undefined;
  const isBetween = indexOf(above) < indexOf(left) && indexOf(left) < indexOf(below);
  if (isBetween && isNumberText(text.str)) return indexOf(left) + 1;
  const isNextLine = text.top - above.top < above.size * BELOW.line && Math.abs(text.left - above.left) < text.size;
  if (!isNextLine) return undefined;
  return order.findIndex((other, at) => at > indexOf(above) && !touches(order[at - 1] ?? above, other));
}

/** A browser draws an amount that floats to the right before all other text. Puts each such amount after its label. */
function afterLabels(order: Part[]): Part[] {
  const count = order.findIndex(({ str }) => !isNumberText(str));
  const [amounts, rest] = [order.slice(0, Math.max(count, 0)), order.slice(Math.max(count, 0))];
  const labelOf = (amount: Part, at: number) =>
    isLeftOf(amount, order[at + 1] ?? amount) ? undefined : rest.findLast((text) => isLeftOf(text, amount));
  const byLabel = Map.groupBy(amounts, labelOf);
  return [...(byLabel.get(undefined) ?? []), ...rest.flatMap((text) => [text, ...(byLabel.get(text) ?? [])])];
}

/** Returns a text with the space or the line break that belongs between it and the next. */
function separated(text: Part, next: Part | undefined): Part[] {
  const hasEOL = !next || !isLeftOf(text, next);
  const hasSpace = !hasEOL && next.left - text.right > sizeOf(text, next) * SAME;
  return [{ ...text, hasEOL }, ...(hasSpace ? [{ ...text, str: " ", hasEOL }] : [])];
}

export function inReadingOrder(parts: Part[]): Part[] {
  if (parts.some(({ dir }) => dir === "rtl")) return parts;
  const words = toWords(parts);
  const drawn = new Map(words.map(({ first }, at) => [first, at]));
  const textsAt = byHeight([...drawn.keys()]);
  const order: Part[] = [];
  for (const [text, at] of drawn) {
    const [last, range] = [order.at(-1), text.size * BELOW.row];
    const counts = (other: Part) => (drawn.get(other) ?? at) < at && isAlike(text, other);
    const near = last && touches(last, text) ? [] : textsAt(text.top - range, text.top + range).filter(counts);
    order.splice(placeFor(text, order, near) ?? order.length, 0, text);
  }
  return afterLabels(order).flatMap((text, at, all) => {
    const [index, before, next] = [drawn.get(text) ?? 0, all[at - 1], all[at + 1]];
    const [, ...blanks] = words[index]?.items ?? [];
    // What a text followed in the drawing says nothing once it has another neighbour.
    const own = words[index - 1]?.first === before ? text : { ...text, follows: undefined };
    return words[index + 1]?.first === next ? [own, ...blanks] : separated(own, next);
  });
}
