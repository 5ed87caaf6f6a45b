// Finds the grids that a page's lines form.
import type { Line } from "./drawing.ts";
import type { Span } from "./geometry.ts";

/** A line at the place `at`. An upright line's `left` is its upper end. */
interface Rule extends Span {
  at: number;
}

export interface Grid {
  /** The edges of the columns, and those of the rows. */
  xs: number[];
  ys: number[];
  level: Rule[];
  upright: Rule[];
}

/** In points. Lines that are closer than this meet, or are one double line. */
const NEAR = 3;
/** A page with more lines than this in one direction is a drawing. */
const MOST_RULES = 500;

/** Programs draw a border cell by cell. Joins such pieces, and gives the lines at one place exactly the same `at`. */
function joinRules(pieces: Rule[]): Rule[] {
  let place = -Infinity;
  const aligned = pieces
    .toSorted((a, b) => a.at - b.at)
    .map((piece) => {
      if (piece.at - place > NEAR) place = piece.at;
      return { ...piece, at: place };
    });
  const rules: Rule[] = [];
  for (const piece of aligned.sort((a, b) => a.at - b.at || a.left - b.left)) {
    const last = rules.at(-1);
    if (last?.at === piece.at && piece.left < last.right + NEAR) last.right = Math.max(last.right, piece.right);
    else rules.push(piece);
  }
  return rules;
}

const reaches = ({ left, right }: Rule, place: number) => place > left - NEAR && place < right + NEAR;
const meet = (a: Rule, b: Rule) => reaches(a, b.at) && reaches(b, a.at);

/** Returns the places of the rules. Where a table has no outer border, the ends of the rules across them are its edge. */
function edgesOf(rules: Rule[], across: Rule[]): number[] {
  const places = [...new Set(rules.map(({ at }) => at))].sort((a, b) => a - b);
  const [start, end] = [Math.min(...across.map(({ left }) => left)), Math.max(...across.map(({ right }) => right))];
  if (start < Math.min(...places) - NEAR * 2) places.unshift(start);
  if (end > Math.max(...places) + NEAR * 2) places.push(end);
  return places;
}

/** Whether one of the rules runs along an edge, all the way between two places. */
export const isRuled = (rules: Rule[], edge = 0, from = 0, to = 0): boolean =>
  rules.some((rule) => rule.at === edge && reaches(rule, from) && reaches(rule, to));

/** Returns each set of lines that meet, measured as text in the direction of `angle` is. */
export function findGrids(lines: Line[], angle: number): Grid[] {
  const rulesIn = (direction: number, sign: number) =>
    joinRules(
      lines.filter((line) => line.angle === direction).map(({ left, right, top }) => ({ left, right, at: top * sign })),
    );
  const [levels, uprights] = [rulesIn(angle, 1), rulesIn((angle + 270) % 360, -1)];
  if (Math.max(levels.length, uprights.length) > MOST_RULES) return [];
  let sets: Pick<Grid, "level" | "upright">[] = uprights.map((rule) => ({ level: [], upright: [rule] }));
  for (const rule of levels) {
    const met = new Set(sets.filter(({ upright }) => upright.some((each) => meet(each, rule))));
    if (met.size === 0) continue;
    const level = [rule, ...[...met].flatMap((set) => set.level)];
    sets = [...sets.filter((set) => !met.has(set)), { level, upright: [...met].flatMap((set) => set.upright) }];
  }
  return sets
    .filter(({ level }) => level.length > 0)
    .map(({ level, upright }) => ({ level, upright, xs: edgesOf(upright, level), ys: edgesOf(level, upright) }))
    .filter(({ xs }) => xs.length > 2);
}
