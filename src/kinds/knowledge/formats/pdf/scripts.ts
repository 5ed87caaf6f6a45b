// Finds raised and lowered text, such as the 3 of 10³ or a footnote's number: it is small, and touches larger text.
import type { MarkedText } from "../marks.ts";
import type { Place, Span } from "./geometry.ts";

type Placed = Place & Span & { str: string };

/** The ranges are shares of the larger text's font size. */
const SIZE = { least: 0.4, most: 0.9 };
const RAISED = { least: 0.18, most: 0.7, gap: 0.4 };
const LOWERED = { least: 0.05, most: 0.55, gap: 0.15 };
/** Longer text is the rest of a line after a large first letter, or the small print beside a price. */
const SHORT = /^(?:\S{1,8}|[\d,\s]{1,20})$/;

function positionBeside(base: Placed, small: Placed): MarkedText["position"] {
  const isIn = (length: number, { least, most }: typeof SIZE) =>
    length >= least * base.size && length <= most * base.size;
  if (base.angle !== small.angle || !isIn(small.size, SIZE) || !SHORT.test(small.str)) return undefined;
  const gap = Math.abs(Math.max(small.left - base.right, base.left - small.right)) / base.size;
  if (gap < RAISED.gap && isIn(base.top - small.top, RAISED)) return "raised";
  return gap < LOWERED.gap && isIn(small.top - base.top, LOWERED) ? "lowered" : undefined;
}

/** Returns the raised and lowered texts among those of a page, each with the text that it belongs to. */
export function findScripts<Text extends Placed>(texts: Text[]) {
  const scripts = new Map<Text, { position: MarkedText["position"]; base: Text }>();
  for (const order of [texts, texts.toReversed()]) {
    let base: Text | undefined;
    for (const text of order) {
      const position = base && positionBeside(base, text);
      if (!base || !position) base = text;
      else {
        if (!scripts.has(text)) scripts.set(text, { position, base });
        // A script can be in several parts, as the sign and the digit of 10⁻³ may be.
        base = { ...base, left: Math.min(base.left, text.left), right: Math.max(base.right, text.right) };
      }
    }
  }
  return scripts;
}
