// Writes an equation on one line (22.1). Its text alone would give 103 for ten cubed, and 12 for a half.
import { childAt, type Element, hasText } from "../markup.ts";
import { valueAt } from "./styles.ts";

type Signs = [before: string, after: string];

const SIGNS = new Map<string, Signs>([
  ["sup", ["^(", ")"]],
  ["sub", ["_(", ")"]],
  ["lim", ["_(", ")"]],
  ["num", ["(", ")"]],
  ["den", ["/(", ")"]],
  ["deg", ["[", "]"]],
  ["rad", ["√", ""]],
  ["mr", ["[", "]"]],
]);
/** What these apply to has no brackets of its own: a root, a sum or an integral, and a function. */
const OPERATORS = new Set(["rad", "nary", "func"]);

function signsOf(element: Element): Signs | undefined {
  const { name, parent, previous } = element;
  const sign = (property: string) => valueAt(childAt(element, `${name}Pr`), property);
  if (name === "d") return [sign("begChr") ?? "(", sign("endChr") ?? ")"];
  if (name === "nary") return [sign("chr") ?? "∫", ""];
  if (name === "e" && OPERATORS.has(parent?.name ?? "")) return ["(", ")"];
  return name === "e" && previous?.name === "e" ? ["; ", ""] : SIGNS.get(name);
}

/** Returns the signs to write around a part of an equation, or undefined for any other element. */
export function equationSigns(element: Element): Signs | undefined {
  const signs = signsOf(element);
  return signs && hasText(element) ? signs : undefined;
}
