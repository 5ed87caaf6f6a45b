// Works out how a page's own styles show an element, and notices the rules that matter and cannot be applied.
import { childrenOf, type Element, ownText } from "../markup.ts";
import { type Declaration, holdsOnScreen, type Property, parseSheet, parseStyleAttribute } from "./rules.ts";
import { indexRules, type Match } from "./selectors.ts";

export type Style = Partial<Record<Property, string>>;

export interface Styles {
  /** Returns the style of an element, or of a part of it, such as `before`. Nothing in it is inherited. */
  of(element: Element, part?: string): Style;
  warn(about: keyof typeof WARNINGS): void;
  warnings(): string[];
}

const REMEDY = "To keep what a reader sees, print the page to PDF and upload that.";
const WARNINGS = {
  sheet: `This page has style sheets in other files, which may hide text, strike it out or number it. ${REMEDY}`,
  text: `Some of this page's styles that hide, strike out or raise text could not be applied. ${REMEDY}`,
  numbers: `Some numbers or signs that this page's styles add are missing or different in the text. ${REMEDY}`,
  hidden: "Text that this page's styles hide, such as a closed tab or menu, was left out.",
};

/** Matches the values that change the text, for the properties that do not concern numbers. */
const CHANGES_TEXT = new Map<Property, RegExp>([
  ["display", /^none|var\(/],
  ["visibility", /hidden|collapse|var\(/],
  ["text-decoration", /line-through/],
  ["vertical-align", /^(super|sub)/],
]);
const NUMBERING: Property[] = ["content", "list-style", "counter-reset", "counter-set", "counter-increment"];

function readSheets(root: Element, warn: Styles["warn"]) {
  const sheets: ReturnType<typeof parseSheet>[] = [];
  const waiting = [root];
  for (let element = waiting.pop(); element; element = waiting.pop()) {
    const { name, attributes } = element;
    const holds = name === "style" || name === "link" ? holdsOnScreen(attributes.media) : false;
    if (holds !== false && name === "style") sheets.push(parseSheet(ownText(element), !holds));
    if (holds !== false && /^stylesheet$/i.test(attributes.rel ?? "") && !/font/i.test(attributes.href ?? ""))
      warn("sheet");
    if (name !== "template" && name !== "noscript")
      for (const child of childrenOf(element).reverse()) waiting.push(child);
  }
  if (sheets.some(({ imports }) => imports)) warn("sheet");
  return sheets.flatMap(({ rules }) => rules);
}

/** Returns the values that win among declarations, which are given from the weakest to the strongest. */
const winners = (declarations: Declaration[]): Style =>
  Object.fromEntries(
    declarations
      .toSorted((a, b) => Number(a.isImportant) - Number(b.isImportant))
      .map(({ property, value }) => [property, value]),
  );

const weakestFirst = (a: Match, b: Match) =>
  Number(b.isLayered) - Number(a.isLayered) || a.specificity - b.specificity || a.order - b.order;

export function readStyles(root: Element): Styles {
  const warnings = new Set<string>();
  const warn: Styles["warn"] = (about) => void warnings.add(WARNINGS[about]);
  const matching = indexRules(readSheets(root, warn));
  const attributes = new Map<string, Declaration[]>();
  /** An element is asked about several times in a row. */
  let last: { element: Element; matches: Match[] } | undefined;

  function of(element: Element, part?: string): Style {
    if (last?.element !== element) last = { element, matches: matching(element).sort(weakestFirst) };
    const matches = last.matches.filter((match) => match.part === part);
    const attribute = (!part && element.attributes.style) || "";
    if (matches.length === 0 && !attribute) return {};
    const inline = attributes.get(attribute) ?? parseStyleAttribute(attribute);
    attributes.set(attribute, inline);
    const cascade = (rules: Match[]) => winners([...rules.flatMap(({ declarations }) => declarations), ...inline]);
    const certain = matches.filter(({ isConditional }) => !isConditional);
    const style = cascade(certain);
    const possible = certain.length < matches.length ? cascade(matches) : style;

    for (const [property, pattern] of CHANGES_TEXT) {
      const [applied = "", other = ""] = [style[property], possible[property]];
      if (pattern.test(applied) !== pattern.test(other) || (pattern.test(applied) && applied.includes("var(")))
        warn("text");
    }
    if (NUMBERING.some((property) => style[property] !== possible[property])) warn("numbers");
    return style;
  }
  return { of, warn, warnings: () => [...warnings] };
}
