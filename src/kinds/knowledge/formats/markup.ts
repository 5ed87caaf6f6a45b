// Parses HTML or XML into a plain tree.
import { Parser } from "htmlparser2";
import { badFile } from "../document.ts";
import { MARKUP_DEPTH } from "../limits.ts";

export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: (Element | string)[];
  parent?: Element | undefined;
  /** The element before this one in its parent. */
  previous?: Element | undefined;
}

const withoutPrefix = (name: string) => name.slice(name.indexOf(":") + 1);

/** Returns a root that holds the source's elements. In XML, names lose their prefix, which each program chooses. */
export function parseMarkup(source: string, language: "html" | "xml"): Element {
  const xmlMode = language === "xml";
  const root: Element = { name: "", attributes: {}, children: [] };
  const open = [root];
  const handlers: ConstructorParameters<typeof Parser>[0] = {
    onopentag(name, given) {
      if (open.length > MARKUP_DEPTH)
        throw badFile(
          "damaged",
          `This file nests more than ${MARKUP_DEPTH} elements. Print it to PDF, and upload that.`,
        );
      const attributes: Element["attributes"] = xmlMode ? {} : given;
      if (xmlMode) for (const key in given) attributes[withoutPrefix(key)] = given[key];
      const parent = open.at(-1);
      const previous = parent?.children.findLast((node) => typeof node !== "string");
      const element = { name: xmlMode ? withoutPrefix(name) : name, attributes, children: [], parent, previous };
      parent?.children.push(element);
      open.push(element);
    },
    onclosetag: () => void open.pop(),
    ontext: (text) => void open.at(-1)?.children.push(text),
  };
  new Parser(handlers, { xmlMode }).end(source);
  return root;
}

/** Returns an element's child elements, or only those with the given name. */
export const childrenOf = (element: Element | undefined, name?: string): Element[] =>
  element?.children.filter((node): node is Element => typeof node !== "string" && (!name || node.name === name)) ?? [];

/** Follows a path of names, taking the first child of each name. */
export const childAt = (element: Element | undefined, ...path: string[]): Element | undefined =>
  path.reduce((parent, name) => childrenOf(parent, name)[0], element);

export const ownText = ({ children }: Element): string => children.filter((node) => typeof node === "string").join("");

export function hasText(element: Element): boolean {
  const found = [element];
  for (const each of found) for (const child of childrenOf(each)) found.push(child);
  return found.some((each) => ownText(each).trim());
}
