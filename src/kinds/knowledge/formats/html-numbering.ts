// Gives an element of a web page the number and the text that a browser puts around it. A list is counted with the
// counter `list-item` (HTML Standard, 15.3.7), which the page's styles may change or replace.
import type { Style, Styles } from "./css/cascade.ts";
import { startCounters } from "./css/counters.ts";
import { isHidden } from "./html-look.ts";
import { childrenOf, type Element } from "./markup.ts";

/** The values of the `type` attribute. */
const TYPES = new Map(
  Object.entries({ 1: "decimal", a: "lower-alpha", A: "upper-alpha", i: "lower-roman", I: "upper-roman" }),
);

export const LISTS = new Set(["ol", "ul", "menu"]);

export interface Numbering {
  /** Counts an element. Returns its number or bullet, and any other text that its styles put first. */
  open(element: Element): { mark: string; before: string };
  /** Returns the text that an element's styles put last. */
  close(element: Element): string;
}

function typeOf({ attributes }: Element, style: Style): string | undefined {
  const type = style["list-style"]?.replace(/inside|outside|url\(.*\)/g, "").trim();
  // The shorthand sets the type to a bullet if it names none.
  return type === undefined ? TYPES.get(attributes.type ?? "") : type.replace(/^none | none$/, "") || "disc";
}

function integer(attribute = ""): number | undefined {
  const number = Number.parseInt(attribute, 10);
  return Number.isSafeInteger(number) ? number : undefined;
}

function countItems(list: Element, styles: Styles): number {
  const found = [list];
  for (const element of found)
    for (const child of childrenOf(element))
      if (!LISTS.has(child.name) && !isHidden(child, styles.of(child))) found.push(child);
  return found.filter(({ name }) => name === "li").length;
}

export function startNumbering(styles: Styles): Numbering {
  const counters = startCounters(styles);
  const lists: { type: string; step: number }[] = [];

  function generate(element: Element, part: "before" | "after" | "marker"): string {
    const style = styles.of(element, part);
    const { content = "none", display, visibility, opacity } = style;
    if (/^(none|normal)$/.test(content) || display === "none") return "";
    counters.count(style, element);
    return visibility === "hidden" || opacity === "0" ? "" : counters.write(content, element);
  }

  function count(element: Element, isItem: boolean): void {
    const { name, attributes, parent } = element;
    const style = { ...styles.of(element) };
    const imply = (property: `counter-${"reset" | "increment" | "set"}`, number: number | undefined) => {
      if (number !== undefined) style[property] = `list-item ${number} ${style[property] ?? ""}`;
    };
    if (LISTS.has(name)) {
      const step = name === "ol" && attributes.reversed !== undefined ? -1 : 1;
      lists.push({ step, type: typeOf(element, style) ?? (name === "ol" ? "decimal" : "disc") });
      imply("counter-reset", (integer(attributes.start) ?? (step < 0 ? countItems(element, styles) : 1)) - step);
    } else if (isItem) {
      imply("counter-increment", lists.at(-1)?.step ?? 1);
      imply("counter-set", integer(attributes.value));
    }
    counters.count(style, parent, element);
  }

  function markerOf(item: Element): string {
    const { content = "normal" } = styles.of(item, "marker");
    if (content !== "normal") return generate(item, "marker");
    const type = typeOf(item, styles.of(item)) ?? lists.at(-1)?.type ?? "disc";
    const number = /^["']/.test(type) ? "" : counters.write(`counter(list-item, ${type})`, item);
    return number && `${number}.`;
  }

  return {
    open(element) {
      const { display = element.name === "li" ? "list-item" : "" } = styles.of(element);
      const isItem = display === "list-item" && element.name !== "summary";
      count(element, isItem);
      const marker = isItem ? markerOf(element) : "";
      const added = generate(element, "before");
      const isMark = element.name === "li" || styles.of(element, "before").content?.includes("counter");
      const mark = `${marker} ${isMark ? added : ""}`.replace(/\s+/g, " ").trim();
      const bullet = element.name === "li" ? "- " : "";
      return { mark: /[\p{L}\p{N}✓-✘]/u.test(mark) ? `${mark} ` : bullet, before: isMark ? "" : added };
    },
    close(element) {
      const after = generate(element, "after");
      counters.leave(element);
      if (LISTS.has(element.name)) lists.pop();
      return after;
    },
  };
}
