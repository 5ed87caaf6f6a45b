// Adds to a page's text what only the drawing shows: what is struck out, raised, bold or in a font of symbols.
import { fromSymbolFont } from "../symbol-fonts.ts";
import type { Line } from "./drawing.ts";
import { byHeight, covers, overlaps, type Place, type Span } from "./geometry.ts";
import type { Item } from "./lines.ts";
import { type Part, SAME, signsOf } from "./parts.ts";
import { findScripts } from "./scripts.ts";

type Fonts = Record<string, { ascent: number; descent: number }>;

/** In font sizes: how far above the baseline a line strikes text out, and how thick it is at most. */
const STRIKE = { lowest: 0.14, highest: 0.52, thickest: 0.25 };
/** In font sizes: a strike ends with its text, or near it at both ends. A rule or a frame runs on. */
const OVERHANG = { oneEnd: 0.2, bothEnds: 1.2 };

/** Matches the fonts of symbols, whose names may start with the tag of a subset. */
const SYMBOL_FONT = /^(?:[A-Z]{6}\+)?(?:(Symbol(?:MT)?|StandardSym(?:bolsPS|L))|(W(?:ing|eb)dings)[ -]?([23])?)\b/;

/** Such fonts have no Latin letters, so a letter is a glyph's code. A sign such as × has been mapped already. */
function fromFont(text: string, font: string): string {
  const [, symbol, dingbats, number] = SYMBOL_FONT.exec(font) ?? [];
  if (symbol) return text.replace(/[A-Za-z\uF020-\uF0FF]/g, (code) => fromSymbolFont(code, "Symbol"));
  return dingbats ? fromSymbolFont(text, number ? `${dingbats} ${number}` : dingbats) : text;
}

function strikeBand({ top, size }: Place): [number, number] {
  return [top - size * STRIKE.highest, top - size * STRIKE.lowest];
}

/** Returns the lines that strike out text. */
function findStrikes(lines: Line[], texts: Part[]): Line[] {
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

export function toItems(parts: Part[], fonts: Fonts, lines: Line[]): Item[] {
  const texts = parts.filter(({ str }) => str.trim());
  const scripts = findScripts(texts);
  const strikesAt = byHeight(findStrikes(lines, texts));

  function strikesOn(item: Part): Line[] {
    const { position, base = item } = scripts.get(item) ?? {};
    const on = (text: Part) =>
      strikesAt(...strikeBand(text)).filter((line) => line.angle === item.angle && overlaps(line, item));
    if (!position) return on(item);
    // An underline passes through lowered text, and the underline of raised text is as high as a strike beside it.
    const inside = { left: base.left + base.size * SAME, right: base.right - base.size * SAME };
    return position === "lowered" ? on(base) : [...on(item), ...on(base).filter((line) => overlaps(line, inside))];
  }

  return parts.map((part) => {
    const { position, base = part } = scripts.get(part) ?? {};
    const strikes = part.str.trim() ? strikesOn(part) : [];
    const runs = (strikes.length > 0 ? signsOf(part) : [{ ...part, text: part.str }]).map((sign) => ({
      text: fromFont(sign.text, part.font),
      position,
      struck: strikes.some((line) => covers(line, sign)),
    }));
    const { ascent = 0, descent = 0 } = fonts[part.fontName] ?? {};
    const isBold = /bold|black|heavy|demi/i.test(part.font);
    return { ...part, top: base.top, size: base.size, runs, isBold, lineHeight: ascent - descent || 0 };
  });
}
