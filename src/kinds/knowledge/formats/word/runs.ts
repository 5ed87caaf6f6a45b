// Reads the visible text of a paragraph (17.3.2 and 17.3.3).
import { joinMarked, type MarkedText, OFFICE_POSITIONS } from "../marks.ts";
import { childAt, childrenOf, type Element, ownText } from "../markup.ts";
import { fromSymbolFont } from "../symbol-fonts.ts";
import { equationSigns } from "./equations.ts";
import type { Notes } from "./notes.ts";
import { isOn, numberAt, type StyleChain, valueAt } from "./styles.ts";

/** Properties, text that a tracked change has removed, and the reading aid above a Japanese word. */
const SKIPPED = new Set(["pPr", "rPr", "sdtPr", "del", "moveFrom", "rt"]);
const CHARACTERS = new Map(Object.entries({ tab: " ", ptab: " ", br: "\n", cr: "\n", noBreakHyphen: "\u2011" }));
/** Text that is moved this far from the baseline, in half-points, is read as raised or lowered. */
const LEAST_SHIFT = 4;

interface Look extends Omit<MarkedText, "text"> {
  isHidden?: boolean;
  shift?: MarkedText["position"];
  /** The fonts for ASCII and for other Latin characters. */
  fonts?: (string | undefined)[];
}

export interface Runs {
  text: string;
  /** The text boxes that are anchored in the paragraph. */
  boxes: Element[];
}

/** Returns an element's children. Of alternatives for different versions of Word, only the first is taken. */
export const contentOf = (element: Element): Element[] =>
  childrenOf(element).slice(0, element.name === "AlternateContent" ? 1 : undefined);

function symbol({ attributes: { font, char = "" } }: Element): string {
  const code = Number.parseInt(char, 16);
  // A sign that is left in the private use area means nothing without its font.
  return code ? fromSymbolFont(String.fromCharCode(code), font).replace(/\p{Co}/u, "") : "";
}

/** Returns how a run is shown. Its own properties come first, then its character styles, then its paragraph's. */
function lookOf(sources: Element[]): Look {
  const all = sources.flatMap((source) => childAt(source, "rPr") ?? []);
  const property = (name: string) => all.map((properties) => childAt(properties, name)).find(Boolean);
  const font = (range: string) =>
    all
      .map((properties) => childAt(properties, "rFonts")?.attributes)
      .map((fonts) => fonts?.[`${range}Theme`] ?? fonts?.[range])
      .find(Boolean);
  const shift = numberAt(property("position")) ?? 0;
  return {
    isHidden: isOn(property("vanish")),
    struck: isOn(property("strike")) || isOn(property("dstrike")),
    position: OFFICE_POSITIONS.get(valueAt(property("vertAlign"))),
    shift: Math.abs(shift) < LEAST_SHIFT ? undefined : shift > 0 ? "raised" : "lowered",
    fonts: [font("ascii"), font("hAnsi")],
  };
}

const inFonts = (text: string, [ascii, other]: Look["fonts"] = []) =>
  text.replace(/([ -~]+)|[^ -~]+/g, (part, isAscii) => fromSymbolFont(part, isAscii ? ascii : (other ?? ascii)));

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
    const runs: (MarkedText & Look)[] = [];

    function read(element: Element, look: Look): void {
      const { name, attributes } = element;
      if (SKIPPED.has(name)) return;
      if (name === "fldChar") {
        if (attributes.fldCharType !== "begin") fields.pop();
        if (attributes.fldCharType !== "end") fields.push(attributes.fldCharType === "begin");
        if (!look.isHidden) runs.push({ ...look, text: checkBox(element) });
      } else if (name !== "txbxContent" && name !== "t" && childrenOf(element).length > 0) {
        const isRun = name === "r" && !look.isHidden;
        const inner = isRun
          ? lookOf([element, ...chainOf(valueAt(element, "rPr", "rStyle")), ...paragraphStyles])
          : look;
        const signs = equationSigns(element);
        if (signs) runs.push({ text: signs[0] });
        for (const child of contentOf(element)) read(child, inner);
        if (signs) runs.push({ text: signs[1] });
      } else if (!look.isHidden && !fields.includes(true)) readLeaf(element, look);
    }

    function readLeaf(element: Element, look: Look): void {
      const { name } = element;
      if (name === "txbxContent") boxes.push(element);
      // A note's mark is in brackets, so it needs no raising.
      else if (name === "footnoteReference") runs.push({ struck: look.struck, text: notes.cite("footnote", element) });
      else if (name === "endnoteReference") runs.push({ struck: look.struck, text: notes.cite("endnote", element) });
      else if (name === "t") runs.push({ ...look, text: inFonts(ownText(element).replace(/\s/g, " "), look.fonts) });
      else runs.push({ ...look, text: name === "sym" ? symbol(element) : (CHARACTERS.get(name) ?? "") });
    }

    read(paragraph, {});
    // If a whole paragraph is moved, none of it is raised above the rest.
    const hasBaseline = runs.some(({ shift, text }) => !shift && text.trim());
    const placed = hasBaseline ? runs.map((run) => ({ ...run, position: run.position ?? run.shift })) : runs;
    return { text: joinMarked(placed), boxes };
  };
}
