// Corrects PDF.js's items of text by their glyphs. PDF.js writes a space for any gap, be it between two cells, between
// spaced-out letters, or left for text that is drawn later.
import type { Glyph, Run } from "./drawing.ts";
import { byHeight, covers, type Matrix, type Place, placeOf, type Span } from "./geometry.ts";

export interface TextItem {
  str: string;
  dir: string;
  hasEOL: boolean;
  transform: Matrix;
  width: number;
  fontName: string;
}

export interface Part extends TextItem, Place, Span, Pick<Glyph, "follows"> {
  font: string;
  /** The glyphs that are not spaces, from left to right. */
  glyphs: Glyph[];
  /** From the start of a space that is drawn before the text to the end of one that is drawn after it. */
  reach: Span;
}

/** In font sizes: positions that differ by less are the same. */
export const SAME = 0.1;
/** In font sizes: a shadow is at most this far from its text, and raised text from its line. */
const SHADOW = 0.2;
export const RISE = 0.6;
/** Matches spaced-out letters, and a space at the end. */
const LOOSE = /(?:^| )\S \S | $/;

const isCellStart = ({ follows }: Glyph) => follows === "gap";

/** Returns a part's characters, each at the place of its glyph. Spaces have no glyph, and lie at the one before. */
export function signsOf({ str, dir, glyphs, left, right }: Part): Glyph[] {
  // A ligature is one glyph for several letters.
  const letters = (dir === "rtl" ? glyphs.toReversed() : glyphs).flatMap((glyph) =>
    Array.from(/^[\uFB00-\uFB06]$/.test(glyph.text) ? glyph.text.normalize("NFKC") : glyph.text, () => glyph),
  );
  const count = [...str.replace(/\s/g, "")].length;
  let at = -1;
  return Array.from(str, (text) => {
    if (text.trim()) at++;
    return { left, right, ...letters[Math.floor((at * letters.length) / count)], text };
  });
}

/** Whether the space at an index is only the gap between spaced-out letters: it is not drawn, and a gap like it is next. */
function isSpacing(signs: Glyph[], at: number, size: number): boolean {
  const gapAt = (space: number) => {
    const next = signs[space + 1];
    return signs[space]?.text === " " && next && !next.follows
      ? next.left - (signs[space - 1]?.right ?? 0)
      : Number.NaN;
  };
  return [at - 2, at + 2].some((other) => Math.abs(gapAt(at) - gapAt(other)) < size * SAME);
}

/** Cuts a part where a cell starts, and where one of the `inside` texts stands in a gap. */
function cut(part: Part, inside: Part[]): Part[] {
  const signs = signsOf(part).filter((_, at, all) => !isSpacing(all, at, part.size));
  const groups: Glyph[][] = [[]];
  for (const [at, sign] of signs.entries()) {
    const [before, next] = [signs[at - 1], signs[at + 1]];
    const gap = { left: before?.right ?? part.left, right: next?.left ?? Infinity };
    const isCut = sign.text === " " && (!next || isCellStart(next) || inside.some((text) => covers(gap, text)));
    if (isCut) groups.push([sign], []);
    else groups.at(-1)?.push(sign);
  }
  return groups
    .filter((group) => group.length > 0)
    .map((glyphs, at, { length }) => ({
      ...part,
      str: glyphs.map(({ text }) => text).join(""),
      hasEOL: part.hasEOL && at === length - 1,
      left: glyphs[0]?.left ?? part.left,
      right: glyphs.at(-1)?.right ?? part.right,
      follows: glyphs[0]?.follows,
      glyphs: glyphs.filter(({ text }) => text.trim()),
    }));
}

export function toParts(items: TextItem[], runs: Run[]): Part[] {
  // Some programs draw no spaces, and every word apart.
  const drawsSpaces = runs.some(({ glyphs }) => glyphs.some(({ text }) => text === " "));
  const runsAt = byHeight(runs);
  const runsOn = ({ top, size, angle }: Place) =>
    runsAt(top - size * SAME, top + size * SAME).filter((run) => run.angle === angle);

  const whole = items.map((item): Part => {
    const place = placeOf(item.transform);
    const span = { left: place.left, right: place.left + item.width };
    const own = item.str.trim() ? runsOn(place).filter((run) => run.glyphs.some((glyph) => covers(span, glyph))) : [];
    const glyphs = own
      .flatMap((run) => run.glyphs.filter((glyph) => glyph.text.trim() && covers(span, glyph)))
      .sort((a, b) => a.left - b.left);
    const follows = drawsSpaces ? glyphs[0]?.follows : undefined;
    return { ...item, ...place, ...span, font: own[0]?.font ?? "", glyphs, follows, reach: span };
  });

  const textsAt = byHeight(whole.filter(({ str }) => str.trim()));
  const copies = new Set<Part>();
  const parts = whole.flatMap((part) => {
    if (copies.has(part)) return [{ ...part, str: "" }];
    if (part.glyphs.length === 0) return [part];
    const { top, size, left, str, width } = part;
    const inside = textsAt(top - size * RISE, top + size * RISE).filter(
      (other) => other !== part && other.angle === part.angle && covers(part, other),
    );
    // A shadow, or bold type in a font that has none, is the same text drawn again.
    for (const other of inside)
      if (other.str === str && Math.hypot(other.left - left, other.top - top) < Math.min(size * SHADOW, width / 2))
        copies.add(other);
    const others = inside.filter((other) => !copies.has(other));
    const mayHaveGaps = others.length > 0 || LOOSE.test(str) || part.glyphs.slice(1).some(isCellStart);
    return drawsSpaces && part.dir !== "rtl" && mayHaveGaps ? cut(part, others) : [part];
  });

  return parts.map((part) => {
    if (!part.str.trim()) return part;
    const spaces = runsOn(part).flatMap(({ glyphs }) => glyphs.filter(({ text }) => !text.trim()));
    const isAt = (a: number, b: number) => Math.abs(a - b) < part.size * SAME;
    const left = spaces.find(({ right }) => isAt(right, part.left))?.left ?? part.left;
    return { ...part, reach: { left, right: spaces.find(({ left }) => isAt(left, part.right))?.right ?? part.right } };
  });
}
