// Numbers footnotes and endnotes in the order in which the text cites them (17.11).
import { listNumber } from "../list-numbers.ts";
import { childAt, childrenOf, type Element } from "../markup.ts";
import { numberAt, valueAt } from "./styles.ts";

type Kind = "footnote" | "endnote";

export interface Notes {
  /** The notes that have been cited so far. */
  cited: { mark: string; note: Element }[];
  /** Returns the mark that stands in the text for a reference, such as `[1]`. */
  cite(kind: Kind, reference: Element): string;
  endSection(): void;
}

const USUAL_FORMATS = { footnote: "decimal", endnote: "lowerRoman" };

/** Lists each section's properties. They are in the section's last paragraph, or at the end of the body. */
const sectionsOf = (body: Element) =>
  childrenOf(body).flatMap((child) => (child.name === "sectPr" ? child : (childAt(child, "pPr", "sectPr") ?? [])));

export function startNotes(body: Element, part: (type: string) => Element | undefined): Notes {
  const byId = (type: string) => new Map(childrenOf(part(type)).map((note) => [note.attributes.id, note]));
  const notes = { footnote: byId("footnotes"), endnote: byId("endnotes") };
  const [settings, sections] = [part("settings"), sectionsOf(body)];
  const counts = { footnote: 0, endnote: 0 };
  const cited: Notes["cited"] = [];
  let section = 0;
  const rule = <Value>(kind: Kind, read: (element: Element | undefined, ...path: string[]) => Value, name: string) =>
    read(sections[section], `${kind}Pr`, name) ?? read(settings, `${kind}Pr`, name);
  return {
    cited,
    cite(kind, { attributes }) {
      // A note with a mark of its own, such as *, takes no number. Its mark follows as ordinary text.
      const hasOwnMark = /^(1|true|on)$/.test(attributes.customMarkFollows ?? "");
      const number = (rule(kind, numberAt, "numStart") ?? 1) + counts[kind];
      const mark = hasOwnMark ? "" : `[${listNumber(number, rule(kind, valueAt, "numFmt") ?? USUAL_FORMATS[kind])}]`;
      if (!hasOwnMark) counts[kind]++;
      const note = notes[kind].get(attributes.id);
      if (note) cited.push({ mark, note });
      notes[kind].delete(attributes.id);
      return mark;
    },
    endSection() {
      section++;
      for (const kind of ["footnote", "endnote"] as const)
        if (rule(kind, valueAt, "numRestart") === "eachSect") counts[kind] = 0;
    },
  };
}
