// Places on a page. A matrix is the six numbers of a PDF transformation.
import { countLeading } from "../../sorted.ts";

export type Matrix = number[];

export interface Span {
  left: number;
  right: number;
}

export const IDENTITY: Matrix = [1, 0, 0, 1, 0, 0];

export const overlaps = (a: Span, b: Span): boolean => a.left < b.right && b.left < a.right;

/** Whether a span covers the middle of another. */
export const covers = (span: Span, { left, right }: Span): boolean =>
  left + right > span.left * 2 && left + right < span.right * 2;

/** Returns the transformation that applies `inner` and then `outer`. */
export function multiply(outer: Matrix, inner: Matrix): Matrix {
  const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = outer;
  const [e = 1, f = 0, g = 0, h = 1, u = 0, v = 0] = inner;
  return [a * e + c * f, b * e + d * f, a * g + c * h, b * g + d * h, a * u + c * v + x, b * u + d * v + y];
}

export function moved([a = 1, b = 0, c = 0, d = 1, x = 0, y = 0]: Matrix, right: number, up: number): Matrix {
  return [a, b, c, d, a * right + c * up + x, b * right + d * up + y];
}

/** Returns the area of the unit square after a transformation. */
export const areaOf = ([a = 1, b = 0, c = 0, d = 1]: Matrix): number => Math.abs(a * d - b * c);

export interface Place {
  /** The direction of the text, in degrees. */
  angle: number;
  left: number;
  /** The baseline. It grows downwards. */
  top: number;
  /** The font size. */
  size: number;
}

/** Returns where some text starts. Positions are measured along the text, so that a page in landscape is no different. */
export function placeOf([a = 1, b = 0, c = 0, d = 1, x = 0, y = 0]: Matrix): Place {
  const length = Math.hypot(a, b) || 1;
  return {
    angle: Math.round((Math.atan2(b, a) * 180) / Math.PI + 360) % 360,
    left: (x * a + y * b) / length,
    top: (x * b - y * a) / length,
    size: Math.hypot(c, d) || 1,
  };
}

/** Returns a search for the things whose `top` is in a range, which does not go through all of them. */
export function byHeight<Thing extends { top: number }>(things: Thing[]): (from: number, to: number) => Thing[] {
  const sorted = things.toSorted((a, b) => a.top - b.top);
  const indexOf = (top: number) => countLeading(sorted, (thing) => thing.top < top);
  return (from, to) => sorted.slice(indexOf(from), indexOf(to));
}
