// Numbers the items of an HTML list as a browser does (HTML Standard, 4.4.5 and 4.4.8).
import { listNumber } from "./list-numbers.ts";
import { childrenOf, type Element } from "./markup.ts";

/** The values of the `type` attribute and of CSS's `list-style-type`. */
const FORMATS = new Map(
  Object.entries({
    1: "decimal",
    a: "lowerAlphabetic",
    A: "upperAlphabetic",
    i: "lowerRoman",
    I: "upperRoman",
    decimal: "decimal",
    "decimal-leading-zero": "decimalZero",
    "lower-alpha": "lowerAlphabetic",
    "lower-latin": "lowerAlphabetic",
    "upper-alpha": "upperAlphabetic",
    "upper-latin": "upperAlphabetic",
    "lower-roman": "lowerRoman",
    "upper-roman": "upperRoman",
    "lower-greek": "lowerGreek",
    disc: "bullet",
    circle: "bullet",
    square: "bullet",
    none: "bullet",
  }),
);

export const LISTS = new Set(["ol", "ul", "menu"]);

function formatOf({ attributes: { style = "", type = "" } }: Element): string | undefined {
  const words = /list-style(?:-type)?\s*:([^;]*)/.exec(style.toLowerCase())?.[1]?.split(/[\s!]+/) ?? [];
  return [...words, type].map((word) => FORMATS.get(word)).find(Boolean);
}

function integer(attribute = ""): number | undefined {
  const number = Number.parseInt(attribute, 10);
  return Number.isSafeInteger(number) ? number : undefined;
}

function countItems(list: Element, isHidden: (element: Element) => boolean): number {
  const found = [list];
  for (const element of found)
    for (const child of childrenOf(element)) if (!LISTS.has(child.name) && !isHidden(child)) found.push(child);
  return found.filter(({ name }) => name === "li").length;
}

/** Returns a function that gives the marker of each of a list's items in turn. */
export function startList(list: Element, isHidden: (element: Element) => boolean): (item: Element) => string {
  const step = list.name === "ol" && list.attributes.reversed !== undefined ? -1 : 1;
  const listFormat = formatOf(list) ?? (list.name === "ol" ? "decimal" : "bullet");
  let next = integer(list.attributes.start) ?? (step < 0 ? countItems(list, isHidden) : 1);
  return (item) => {
    const number = integer(item.attributes.value) ?? next;
    const format = formatOf(item) ?? listFormat;
    next = number + step;
    return format === "bullet" ? "- " : `${listNumber(number, format)}. `;
  };
}
