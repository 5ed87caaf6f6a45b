import { parse } from "@babel/parser";
import { traverseFast } from "@babel/types";
import { hasLongDigits } from "../../platform/numbers.ts";

export interface Literal {
  /** As JSON would spell it. */
  digits: string;
  start: number;
  end: number;
}

const DECIMAL = /^(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;

/** Gives nothing for a source that is no program. The sandbox then says why, and runs none of it. */
function treeOf(source: string) {
  try {
    return parse(source, { sourceType: "module", plugins: ["typescript"], errorRecovery: true });
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** The numbers of more than 15 digits that are written in a program, in order. It loads the parser, so import it on first use. */
export function longLiteralsIn(given: string): Literal[] {
  // A Markdown fence around the code would make all of it one template string.
  const source = given.replace(/^\s*```[\w-]*|```\s*$/g, (fence) => " ".repeat(fence.length));
  const found: Literal[] = [];
  const whole = treeOf(source);
  // A function without a name is no statement, but code may be given as one.
  const prefix = whole ? "" : "main = ";
  traverseFast(whole ?? treeOf(prefix + source), (node) => {
    if (node.type !== "NumericLiteral") return;
    const [start, end] = [Number(node.start) - prefix.length, Number(node.end) - prefix.length];
    const digits = source.slice(start, end).replaceAll("_", "").replace(/^\./, "0.");
    if (hasLongDigits(digits) && DECIMAL.test(digits) && Number.isFinite(node.value))
      found.push({ digits, start, end });
  });
  return found.sort((a, b) => a.start - b.start);
}
