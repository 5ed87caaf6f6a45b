// Reads the visible text of a paragraph (17.3.2 and 17.3.3).
import { hex as fromSymbolFont } from "dingbat-to-unicode";
import { childAt, childrenOf, type Element, ownText } from "../markup.ts";
import type { Notes } from "./notes.ts";
import { isOn, type StyleChain, valueAt } from "./styles.ts";

/** Properties, text that a tracked change has removed, and the reading aid above a Japanese word. */
const SKIPPED = new Set(["pPr", "rPr", "sdtPr", "del", "moveFrom", "rt"]);
const CHARACTERS = new Map(Object.entries({ tab: " ", ptab: " ", br: "\n", cr: "\n", noBreakHyphen: "\u2011" }));

export interface Runs {
  text: string;
  /** The text boxes that are anchored in the paragraph. */
  boxes: Element[];
}

/** Returns an element's children. Of alternatives for different versions of Word, only the first is taken. */
export const contentOf = (element: Element): Element[] =>
  childrenOf(element).slice(0, element.name === "AlternateContent" ? 1 : undefined);

function symbol({ attributes: { font = "", char = "" } }: Element): string {
  return (fromSymbolFont(font, char) ?? fromSymbolFont(font, char.replace(/^F0/i, "")))?.string ?? "";
}

function checkBox(field: Element): string {
  const box = childAt(field, "ffData", "checkBox");
  if (box) return isOn(childAt(box, "checked") ?? childAt(box, "default")) ? "☒" : "☐";
  const list = childAt(field, "ffData", "ddList");
  return childrenOf(list, "listEntry")[Number(valueAt(list, "result") ?? 0)]?.attributes.val ?? "";
}

/** Returns a reader of paragraphs. Give it the paragraphs in order, because a field can span several. */
export function startRuns(chainOf: StyleChain, notes: Notes): (paragraph: Element) => Runs {
  /** For each open field, whether its instruction is still being given. Only its result is shown. */
  const fields: boolean[] = [];

  return (paragraph) => {
    const boxes: Element[] = [];
    const paragraphStyles = chainOf(valueAt(paragraph, "pPr", "pStyle"));
    const isHidden = (run: Element) =>
      isOn(
        [run, ...chainOf(valueAt(run, "rPr", "rStyle")), ...paragraphStyles]
          .map((each) => childAt(each, "rPr", "vanish"))
          .find(Boolean),
      );

    function read(element: Element, hidden: boolean): string {
      const { name, attributes } = element;
      if (SKIPPED.has(name)) return "";
      if (name === "fldChar") {
        if (attributes.fldCharType !== "begin") fields.pop();
        if (attributes.fldCharType !== "end") fields.push(attributes.fldCharType === "begin");
        return hidden ? "" : checkBox(element);
      }
      if (name !== "txbxContent" && name !== "t" && childrenOf(element).length > 0) {
        const hides = hidden || (name === "r" && isHidden(element));
        return contentOf(element)
          .map((child) => read(child, hides))
          .join("");
      }
      if (hidden || fields.includes(true)) return "";
      if (name === "txbxContent") boxes.push(element);
      if (name === "t") return ownText(element).replace(/\s/g, " ");
      if (name === "sym") return symbol(element);
      if (name === "footnoteReference") return notes.cite("footnote", element);
      if (name === "endnoteReference") return notes.cite("endnote", element);
      return CHARACTERS.get(name) ?? "";
    }
    return { text: read(paragraph, false), boxes };
  };
}
