// Small steps of parsing that every reader of source code shares.
import { parse } from "@babel/parser";
import type { File, Node } from "@babel/types";

/** Parses code leniently. Returns undefined if it cannot be parsed; running the code then reports the syntax error. */
export function tryParse(source: string): File | undefined {
  const lenient = { allowReturnOutsideFunction: true, errorRecovery: true };
  try {
    return parse(source, { sourceType: "module", plugins: ["typescript"], ...lenient });
  } catch (error) {
    if (error instanceof SyntaxError || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Returns the name of a key such as `.b` or `["b"]`, or undefined if the name is known only at run time. */
export function staticKey(key: Node, computed = false): string | undefined {
  if (key.type === "StringLiteral") return key.value;
  return key.type === "Identifier" && !computed ? key.name : undefined;
}
