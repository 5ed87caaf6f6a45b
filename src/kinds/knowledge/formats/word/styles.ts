// Looks up a paragraph's or a run's properties, which it may have itself or through a chain of styles (17.7).
import { childAt, childrenOf, type Element } from "../markup.ts";

const LONGEST_CHAIN = 30;

/** Returns the `val` of the element at a path, which is how Word stores nearly every property. */
export const valueAt = (element: Element | undefined, ...path: string[]): string | undefined =>
  childAt(element, ...path)?.attributes.val;

export function numberAt(element: Element | undefined, ...path: string[]): number | undefined {
  const number = Number.parseInt(valueAt(element, ...path) ?? "", 10);
  return Number.isSafeInteger(number) ? number : undefined;
}

/** Whether a switch such as `<w:vanish/>` is there and is not turned off. */
export const isOn = (element: Element | undefined): boolean =>
  element !== undefined && !/^(0|false|off)$/.test(element.attributes.val ?? "");

/** Returns a style, followed by those that it is based on. */
export type StyleChain = (id: string | undefined) => Element[];

export function readStyles(root: Element | undefined): StyleChain {
  const styles = new Map(childrenOf(root, "style").map((style) => [style.attributes.styleId, style]));
  return (id) => {
    const chain: Element[] = [];
    let style = id ? styles.get(id) : undefined;
    for (; style && chain.length < LONGEST_CHAIN; style = styles.get(valueAt(style, "basedOn") ?? ""))
      chain.push(style);
    return chain;
  };
}

/** Returns a paragraph's heading level, or 0. A style's name is the same in every language, and its id is not. */
export function headingLevel(paragraph: Element, chainOf: StyleChain): number {
  const id = valueAt(paragraph, "pPr", "pStyle");
  const chain = chainOf(id);
  const name = valueAt(chain[0], "name") ?? id ?? "";
  const named = /^title$/i.test(name) ? 1 : Number(/^heading ?([1-6])$/i.exec(name)?.[1] ?? 0);
  const outline = [paragraph, ...chain].map((each) => numberAt(each, "pPr", "outlineLvl")).find(Number.isInteger) ?? -1;
  return named || (outline >= 0 && outline < 6 ? outline + 1 : 0);
}
