import { traverseFast } from "@babel/types";
import { hasLongDigits } from "../../platform/numbers.ts";
import { tryParse } from "./syntax.ts";

export interface Literal {
  /** The number as JSON would write it. */
  digits: string;
  start: number;
  end: number;
}

const DECIMAL = /^(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;

/**
 * Finds the number literals of more than 15 digits in a program, in order. This module loads the parser, so import it
 * on first use.
 */
export function findLongLiterals(code: string): Literal[] {
  // A Markdown fence around the code would make all of it one template string.
  const source = code.replace(/^\s*```[\w-]*|```\s*$/g, (fence) => " ".repeat(fence.length));
  const found: Literal[] = [];
  const tree = tryParse(source);
  // An anonymous function is not a valid statement, but code may be sent as one.
  const prefix = tree ? "" : "main = ";
  traverseFast(tree ?? tryParse(prefix + source), (node) => {
    if (node.type !== "NumericLiteral") return;
    const [start, end] = [Number(node.start) - prefix.length, Number(node.end) - prefix.length];
    const digits = source.slice(start, end).replaceAll("_", "").replace(/^\./, "0.");
    if (hasLongDigits(digits) && DECIMAL.test(digits) && Number.isFinite(node.value))
      found.push({ digits, start, end });
  });
  return found.sort((a, b) => a.start - b.start);
}
