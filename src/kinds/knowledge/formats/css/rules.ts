// Parses a page's styles, and keeps the declarations that can change its text.
import type { CssNode } from "css-tree";
import { fork, parse } from "css-tree/dist/csstree.esm";

const PROPERTIES = [
  "display",
  "visibility",
  "opacity",
  "text-decoration",
  "vertical-align",
  "top",
  "font-family",
  "list-style",
  "content",
  "counter-reset",
  "counter-set",
  "counter-increment",
] as const;
const SAME_AS = new Map(
  Object.entries({ "list-style-type": "list-style", "text-decoration-line": "text-decoration", font: "font-family" }),
);

export type Property = (typeof PROPERTIES)[number];

export interface Declaration {
  property: Property;
  value: string;
  isImportant: boolean;
}

export interface Rule {
  selectors: string;
  declarations: Declaration[];
  /** The rule depends on something that is not known here, such as the size of a container. */
  isConditional: boolean;
  /** A rule in a cascade layer yields to any rule outside one. */
  isLayered: boolean;
}

const WINDOW_WIDTH = 1280;
const DEEPEST_NESTING = 20;
/** A parser clears a buffer as long as its longest input for each new one, so short values do not share this parser. */
const sheetParser = fork({});
const UNPARSED = { parseValue: false, parseRulePrelude: false, parseAtrulePrelude: false };

export const nodesIn = (node: CssNode | null): CssNode[] =>
  (node && "children" in node && node.children?.toArray()) || [];
const rawText = (node: CssNode | null) => (node?.type === "Raw" ? node.value.replace(/\/\*.*?\*\//gs, "").trim() : "");

const declarationsIn = (block: CssNode): Declaration[] =>
  nodesIn(block).flatMap((node) => {
    if (node.type !== "Declaration") return [];
    const name = node.property.toLowerCase();
    const property = PROPERTIES.find((known) => known === (SAME_AS.get(name) ?? name));
    if (!property) return [];
    const value = /^(content|counter)/.test(name) ? rawText(node.value) : rawText(node.value).toLowerCase();
    return { property, value, isImportant: !!node.important };
  });

export const parseStyleAttribute = (style: string): Declaration[] =>
  declarationsIn(parse(style, { ...UNPARSED, context: "declarationList" }));

/** Returns the parts of a value, or none if it is not valid. */
export function parseValue(value: string): CssNode[] {
  const [declaration] = nodesIn(parse(`content:${value}`, { context: "declarationList" }));
  return declaration?.type === "Declaration" ? nodesIn(declaration.value) : [];
}

function holds(condition: string): boolean | undefined {
  const [, bound, size, unit] = /^\( ?(min|max)-(?:device-)?width ?: ?([\d.]+)(px|r?em) ?\)$/.exec(condition) ?? [];
  const width = Number(size) * (unit === "px" ? 1 : 16);
  if (bound) return bound === "min" ? WINDOW_WIDTH >= width : WINDOW_WIDTH <= width;
  if (/^(only )?(print|speech)$/.test(condition)) return false;
  return /^(only )?(all|screen|not print|)$/.test(condition) || undefined;
}

/** Whether a list of media queries holds in a desktop window. It is undefined if that depends on more than the width. */
export function holdsOnScreen(media = ""): boolean | undefined {
  const queries = media.toLowerCase().replace(/\s+/g, " ").split(",");
  const results = queries.map((query) => query.trim().split(" and ").map(holds));
  if (results.some((conditions) => conditions.every(Boolean))) return true;
  return results.every((conditions) => conditions.includes(false)) ? false : undefined;
}

/** Returns a style sheet's rules for a screen, and whether the sheet imports another that is more than a font. */
export function parseSheet(source: string, isConditional: boolean): { rules: Rule[]; imports: boolean } {
  const rules: Rule[] = [];
  let imports = false;
  function collect(block: CssNode | null, outer: Omit<Rule, "declarations">, depth: number) {
    if (depth > DEEPEST_NESTING) return;
    const declarations = block && outer.selectors ? declarationsIn(block) : [];
    if (declarations.length > 0) rules.push({ ...outer, declarations });
    for (const node of nodesIn(block)) {
      if (node.type === "Rule") {
        // A nested rule is known only by its last part, so it may match too much.
        const selectors = outer.selectors ? rawText(node.prelude).replaceAll("&", "*") : rawText(node.prelude);
        collect(
          node.block,
          { ...outer, selectors, isConditional: outer.isConditional || outer.selectors !== "" },
          depth + 1,
        );
      }
      // The parser leaves a nested rule as text, unless it begins with an ampersand.
      if (node.type === "Raw" && block?.type === "Block") collect(parse(node.value, UNPARSED), outer, depth + 1);
      if (node.type !== "Atrule") continue;
      const name = node.name.toLowerCase();
      imports ||= name === "import" && !/font/i.test(rawText(node.prelude));
      const applies = name === "media" ? holdsOnScreen(rawText(node.prelude)) : undefined;
      if (name === "layer") collect(node.block, { ...outer, isLayered: true }, depth + 1);
      else if (applies !== false && /^(media|supports|container|scope)$/.test(name))
        collect(node.block, { ...outer, isConditional: outer.isConditional || !applies }, depth + 1);
    }
  }
  collect(sheetParser.parse(source, UNPARSED), { selectors: "", isConditional, isLayered: false }, 0);
  return { rules, imports };
}
