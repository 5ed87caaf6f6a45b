// Follows a page's drawing operators, for what its text does not tell: pictures, lines, and the place of each glyph.
import { type getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { areaOf, IDENTITY, type Matrix, moved, multiply, type Place, placeOf, type Span } from "./geometry.ts";

export type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;
type Page = Awaited<ReturnType<Pdf["getPage"]>>;

export interface Glyph extends Span {
  text: string;
  /**
   * Words follow one `space` in the same text object, however wide it is. The next cell of a table starts a new object,
   * after a `gap` with no space drawn in it.
   */
  follows?: "space" | "gap" | undefined;
}

/** Some text that one operator draws. */
export interface Run extends Place {
  font: string;
  glyphs: Glyph[];
}

/** A thin line or rectangle, measured as text that runs in the direction of `angle` is. */
export interface Line extends Span, Omit<Place, "size"> {
  thickness: number;
}

export interface Drawing {
  runs: Run[];
  lines: Line[];
  /** The share of the page that pictures cover. */
  cover: number;
  /** How many numbers the page's paths take. */
  outlines: number;
  hasOcr: boolean;
}

/** The text rendering mode in which OCR lays its invisible text over a scan. */
const INVISIBLE = 3;
/** How many numbers follow each of PDF.js's path commands: move, line, cubic curve, quadratic curve and close. */
const PATH_NUMBERS = [2, 2, 6, 4, 0];
/** In font sizes. */
const GAP = 0.15;
/** In points. */
const THICKEST_LINE = 6;

const START = {
  matrix: IDENTITY,
  lineWidth: 1,
  font: { name: "", unit: 0.001 },
  size: 1,
  charSpacing: 0,
  wordSpacing: 0,
  stretch: 1,
  leading: 0,
  rise: 0,
};

type Shown = number | { unicode: string; width: number; isSpace: boolean };

/** Returns a box around each filled shape of a path, or around each stroke of a pen. */
function pathBoxes(path: ArrayLike<number>, matrix: Matrix, isStroked: boolean): { x: Span; y: Span }[] {
  const shapes: Matrix[][] = [];
  for (let at = 0; at < path.length; ) {
    const command = path[at] ?? 0;
    at += 1 + (PATH_NUMBERS[command] ?? 0);
    if (command === 0) shapes.push([]);
    const shape = shapes.at(-1);
    const point = PATH_NUMBERS[command] ? moved(matrix, path[at - 2] ?? 0, path[at - 1] ?? 0) : shape?.[0];
    if (point) shape?.push(point);
  }
  const parts = isStroked ? shapes.flatMap((shape) => shape.slice(1).map((_, at) => shape.slice(at, at + 2))) : shapes;
  const extent = (points: Matrix[], axis: number) => ({
    left: points.reduce((least, point) => Math.min(least, point[axis] ?? 0), Infinity),
    right: points.reduce((most, point) => Math.max(most, point[axis] ?? 0), -Infinity),
  });
  return parts.map((points) => ({ x: extent(points, 4), y: extent(points, 5) }));
}

/** Returns the upright and level lines in a path. Each is there twice, once for text in either direction along it. */
function pathLines(path: ArrayLike<number>, matrix: Matrix, pen: number | undefined): Line[] {
  const boxes = pathBoxes(path, matrix, pen !== undefined);
  return boxes.flatMap(({ x, y }) => {
    const [angle, along, across, sign] = x.right - x.left > y.right - y.left ? [0, x, y, -1] : [90, y, x, 1];
    const [thickness, top] = [across.right - across.left + (pen ?? 0), (sign * (across.left + across.right)) / 2];
    if (thickness > THICKEST_LINE || along.right - along.left < thickness * 1.5) return [];
    return [
      { angle, thickness, top, ...along },
      { angle: angle + 180, thickness, top: -top, left: -along.right, right: -along.left },
    ];
  });
}

/** Places glyphs as section 9.4.4 of ISO 32000-1 does, and returns how far they move the text position. */
function placeGlyphs(shown: Shown[], state: typeof START, textMatrix: Matrix) {
  const { font, size, stretch } = state;
  const matrix = multiply(state.matrix, textMatrix);
  const place = placeOf(multiply(matrix, [size * stretch, 0, 0, size, 0, state.rise]));
  const scale = Math.hypot(matrix[0] ?? 1, matrix[1] ?? 0) * stretch * Math.sign(size);
  const glyphs: Glyph[] = [];
  let advance = 0;
  for (const glyph of shown) {
    if (typeof glyph === "number") advance -= (glyph * size) / 1000;
    else {
      const [left, width] = [place.left + advance * scale, glyph.width * font.unit * size];
      glyphs.push({ text: glyph.unicode, left, right: left + width * scale });
      advance += width + state.charSpacing + (glyph.isSpace ? state.wordSpacing : 0);
    }
  }
  return { run: { ...place, font: font.name, glyphs }, advance: advance * stretch };
}

/** Notes what each glyph of a text object follows. `before` is the last glyph of the object before it. */
function noteGaps(runs: Run[], before: Glyph | undefined): void {
  const glyphs = runs.flatMap((run) => run.glyphs);
  const [first] = glyphs;
  if (first?.text.trim() && before?.text.trim() && first.left - before.right > (runs[0]?.size ?? 0) * GAP)
    first.follows = "gap";
  for (const [at, glyph] of glyphs.entries())
    if (glyphs[at - 1]?.text === " " && glyphs[at - 2]?.text.trim()) glyph.follows = "space";
}

function fontOf({ commonObjs }: Page, id: string): typeof START.font {
  const { name, fontMatrix } = commonObjs.has(id) ? commonObjs.get(id) : {};
  return { name: name ?? "", unit: fontMatrix?.[0] ?? START.font.unit };
}

/**
 * Reads what a page and its annotations draw. The page must come from a document that was opened with
 * `maxImageSize: 0`, so that no picture is decoded. A picture fills the unit square, so it still shows as a
 * transformation with nothing after it.
 */
export async function readDrawing(page: Page): Promise<Drawing> {
  const { OPS } = await getResolvedPDFJS();
  const { fnArray, argsArray } = await page.getOperatorList();
  const drawing: Drawing = { runs: [], lines: [], cover: 0, outlines: 0, hasOcr: false };
  const saved: (typeof START)[] = [];
  let state = { ...START };
  let [lineStart, textMatrix, firstRun, pictures, pending] = [IDENTITY, IDENTITY, 0, 0, 0];

  const startLine = (matrix: Matrix) => {
    lineStart = textMatrix = matrix;
  };
  function enter(matrix: Matrix) {
    saved.push(state);
    state = { ...state, matrix };
  }

  for (const [at, operator] of fnArray.entries()) {
    const values = argsArray[at];
    switch (operator) {
      case OPS.save:
        enter(state.matrix);
        break;
      case OPS.paintFormXObjectBegin:
        enter(multiply(state.matrix, values[0] ?? IDENTITY));
        break;
      case OPS.beginAnnotation:
        state = { ...START, matrix: multiply(values[2], values[3]) };
        break;
      case OPS.restore:
      case OPS.paintFormXObjectEnd:
        [state, pictures, pending] = [saved.pop() ?? state, pictures + pending, 0];
        break;
      case OPS.transform:
        state.matrix = multiply(state.matrix, values);
        pending = areaOf(state.matrix);
        break;
      case OPS.shadingFill:
        pending = 0;
        break;
      case OPS.constructPath: {
        const [paint, path] = [values[0], values[1]?.[0] ?? []];
        const pen =
          paint === OPS.fill || paint === OPS.eoFill ? undefined : state.lineWidth * Math.sqrt(areaOf(state.matrix));
        if (paint !== OPS.endPath) for (const line of pathLines(path, state.matrix, pen)) drawing.lines.push(line);
        drawing.outlines += path.length;
        pending = 0;
        break;
      }
      case OPS.setLineWidth:
        state.lineWidth = values[0];
        break;
      case OPS.setGState:
        for (const [key, value] of values[0]) if (key === "LW") state.lineWidth = value;
        break;
      case OPS.setFont:
        [state.font, state.size] = [fontOf(page, values[0]), values[1]];
        break;
      case OPS.setCharSpacing:
        state.charSpacing = values[0];
        break;
      case OPS.setWordSpacing:
        state.wordSpacing = values[0];
        break;
      case OPS.setHScale:
        state.stretch = values[0] / 100;
        break;
      case OPS.setLeading:
        state.leading = values[0];
        break;
      case OPS.setTextRise:
        state.rise = values[0];
        break;
      case OPS.setTextRenderingMode:
        drawing.hasOcr ||= values[0] === INVISIBLE;
        break;
      case OPS.beginText:
        startLine(IDENTITY);
        break;
      case OPS.endText:
        noteGaps(drawing.runs.slice(firstRun), drawing.runs[firstRun - 1]?.glyphs.at(-1));
        firstRun = drawing.runs.length;
        break;
      case OPS.setTextMatrix:
        startLine(values[0]);
        break;
      case OPS.setLeadingMoveText:
      case OPS.moveText:
        if (operator === OPS.setLeadingMoveText) state.leading = -values[1];
        startLine(moved(lineStart, values[0], values[1]));
        break;
      case OPS.nextLine:
        startLine(moved(lineStart, 0, -state.leading));
        break;
      case OPS.showText: {
        const { run, advance } = placeGlyphs(values[0], state, textMatrix);
        drawing.runs.push(run);
        textMatrix = moved(textMatrix, advance, 0);
      }
    }
  }
  page.cleanup();
  const [left = 0, bottom = 0, right = 1, top = 1] = page.view;
  return { ...drawing, cover: (pictures + pending) / ((right - left) * (top - bottom)) };
}
