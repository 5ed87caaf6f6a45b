// Adds to PDF.js's items of text what only the drawing shows: what is struck out, raised or in a font of symbols, and
// where two cells stand so close that PDF.js has joined them.
import { fromSymbolFont } from "../symbol-fonts.ts";
import type { Drawing, Glyph, Line } from "./drawing.ts";
import { byHeight, covers, overlaps, type Place, placeOf, type Span } from "./geometry.ts";
import type { Item } from "./lines.ts";
import { findScripts } from "./scripts.ts";

export interface TextItem {
  str: string;
  dir: string;
  hasEOL: boolean;
  transform: number[];
  width: number;
  fontName: string;
}

type Placed = TextItem & Place & Span & Pick<Item, "lineHeight">;
type Fonts = Record<string, { ascent: number; descent: number }>;

/** In font sizes: how far above the baseline a line strikes text out, and how thick it is at most. */
const STRIKE = { lowest: 0.14, highest: 0.52, thickest: 0.25 };
/** In font sizes: a strike ends with its text, or near it at both ends. A rule or a frame runs on. */
const OVERHANG = { oneEnd: 0.2, bothEnds: 1.2 };
/** In font sizes: positions that differ by less are the same. */
const SAME = 0.1;

/** Matches the fonts of symbols, whose names may start with the tag of a subset. */
const SYMBOL_FONT = /^(?:[A-Z]{6}\+)?(?:(Symbol(?:MT)?|StandardSym(?:bolsPS|L))|(W(?:ing|eb)dings)[ -]?([23])?)\b/;

/** Such fonts have no Latin letters, so a letter is a glyph's code. A sign such as × has been mapped already. */
function fromFont(text: string, font: string): string {
  const [, symbol, dingbats, number] = SYMBOL_FONT.exec(font) ?? [];
  if (symbol) return text.replace(/[A-Za-z\uF020-\uF0FF]/g, (code) => fromSymbolFont(code, "Symbol"));
  return dingbats ? fromSymbolFont(text, number ? `${dingbats} ${number}` : dingbats) : text;
}

/** Returns an item's characters, each at the place of its glyph. Spaces have no glyph, and lie at the one before. */
function signsOf(item: Placed, glyphs: Glyph[]): Glyph[] {
  // A ligature is one glyph for several letters.
  const letters = (item.dir === "rtl" ? glyphs.toReversed() : glyphs).flatMap((glyph) =>
    Array.from(/^[\uFB00-\uFB06]$/.test(glyph.text) ? glyph.text.normalize("NFKC") : glyph.text, () => glyph),
  );
  const count = [...item.str.replace(/\s/g, "")].length;
  let at = -1;
  return Array.from(item.str, (text) => {
    if (text.trim()) at++;
    return { left: item.left, right: item.right, ...letters[Math.floor((at * letters.length) / count)], text };
  });
}

/** Cuts an item at each space that PDF.js wrote for a gap. */
function cutAtGaps(signs: Glyph[]): Glyph[][] {
  const parts: Glyph[][] = [[]];
  for (const [at, sign] of signs.entries()) {
    if (sign.follows === "gap" && signs[at - 1]?.text === " ") parts.push([]);
    parts.at(-1)?.push(sign);
  }
  return parts;
}

function strikeBand({ top, size }: Place): [number, number] {
  return [top - size * STRIKE.highest, top - size * STRIKE.lowest];
}

/** Returns the lines that strike out text. */
function findStrikes(lines: Line[], texts: Placed[]): Line[] {
  const linesAt = byHeight(lines);
  const crossed = new Map<Line, Span & { size: number }>();
  for (const text of texts) {
    for (const line of linesAt(...strikeBand(text))) {
      if (line.angle !== text.angle || !overlaps(line, text) || line.thickness > text.size * STRIKE.thickest) continue;
      const { left, right } = crossed.get(line) ?? text;
      crossed.set(line, { left: Math.min(left, text.left), right: Math.max(right, text.right), size: text.size });
    }
  }
  return [...crossed].flatMap(([line, { left, right, size }]) => {
    const ends = [(left - line.left) / size, (line.right - right) / size];
    return Math.min(...ends) < OVERHANG.oneEnd || Math.max(...ends) < OVERHANG.bothEnds ? [line] : [];
  });
}

export function toItems(textItems: TextItem[], fonts: Fonts, drawing: Drawing): Item[] {
  const placed = textItems.map((item): Placed => {
    const place = placeOf(item.transform);
    const { ascent = 0, descent = 0 } = fonts[item.fontName] ?? {};
    return { ...item, ...place, right: place.left + item.width, lineHeight: ascent - descent || 0 };
  });
  const texts = placed.filter(({ str }) => str.trim());
  const scripts = findScripts(texts);
  const strikesAt = byHeight(findStrikes(drawing.lines, texts));
  // Some programs draw no spaces, and every word apart.
  const drawsSpaces = drawing.runs.some(({ glyphs }) => glyphs.some(({ text }) => text === " "));
  const runsAt = byHeight(drawing.runs);

  function strikesOn(item: Placed): Line[] {
    const { position, base = item } = scripts.get(item) ?? {};
    const on = (text: Placed) =>
      strikesAt(...strikeBand(text)).filter((line) => line.angle === item.angle && overlaps(line, item));
    if (!position) return on(item);
    // An underline passes through lowered text, and the underline of raised text is as high as a strike beside it.
    const inside = { left: base.left + base.size * SAME, right: base.right - base.size * SAME };
    return position === "lowered" ? on(base) : [...on(item), ...on(base).filter((line) => overlaps(line, inside))];
  }

  return placed.flatMap((item): Item[] => {
    if (!item.str.trim()) return [{ ...item, isBold: false, runs: [{ text: item.str }] }];
    const { position, base = item } = scripts.get(item) ?? {};
    const runs = runsAt(item.top - item.size * SAME, item.top + item.size * SAME).filter(
      ({ angle, glyphs }) => angle === item.angle && glyphs.some((glyph) => covers(item, glyph)),
    );
    const glyphs = runs
      .flatMap((run) => run.glyphs.filter((glyph) => glyph.text.trim() && covers(item, glyph)))
      .sort((a, b) => a.left - b.left);
    const strikes = strikesOn(item);
    const font = runs[0]?.font ?? "";
    const mark = (text: string, struck = false) => ({ text: fromFont(text, font), position, struck });
    const follows = drawsSpaces ? glyphs[0]?.follows : undefined;
    const whole = { ...item, top: base.top, size: base.size, follows, isBold: /bold|black|heavy|demi/i.test(font) };
    const mayBeCells = drawsSpaces && item.dir !== "rtl" && glyphs.some(({ follows }) => follows === "gap");
    if (strikes.length === 0 && !mayBeCells) return [{ ...whole, runs: [mark(item.str)] }];

    const signs = signsOf(item, glyphs);
    const isStruck = (sign: Glyph) => strikes.some((line) => covers(line, sign));
    return (mayBeCells ? cutAtGaps(signs) : [signs]).map((part, at, { length }) => ({
      ...whole,
      ...(at > 0 && { left: part[0]?.left ?? item.left, follows: "gap" }),
      ...(at < length - 1 && { right: part.at(-1)?.right ?? item.right, hasEOL: false }),
      str: part.map(({ text }) => text).join(""),
      runs: part.map((sign) => mark(sign.text, isStruck(sign))),
    }));
  });
}
