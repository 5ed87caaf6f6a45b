// Reads the paragraphs, tables and notes of a Word file, in the order in which its reader meets them.
import { megabytes } from "../../../../platform/limits.ts";
import type { Extracted, Piece } from "../../document.ts";
import { damagedArchive, openArchive } from "../archive.ts";
import { childAt, type Element } from "../markup.ts";
import { createBudget, type Spend } from "../tables/grid.ts";
import { tablePieces } from "../tables/spans.ts";
import { startNotes } from "./notes.ts";
import { BULLET, startNumbering } from "./numbering.ts";
import { contentOf, startRuns } from "./runs.ts";
import { headingLevel, isOn, readStyles } from "./styles.ts";
import { readRows } from "./table.ts";

const EMBEDDED = "This file has an embedded part that was left out. Open it in Word, and save it again.";

/** Returns the paragraphs and tables in an element, including those inside content controls. */
const blocksOf = (parent: Element): Element[] =>
  contentOf(parent).flatMap((child) => {
    if (["p", "tbl", "altChunk"].includes(child.name)) return child;
    return child.name === "del" || child.name === "moveFrom" ? [] : blocksOf(child);
  });

function readBody(body: Element, part: (type: string) => Element | undefined, spend: Spend): Extracted {
  const chainOf = readStyles(part("styles"));
  const notes = startNotes(body, part);
  const readRuns = startRuns(chainOf, notes);
  const numbering = part("numbering");
  let numberOf = startNumbering(numbering, chainOf);
  const warnings = new Set<string>();

  function readBlocks(parent: Element): Piece[] {
    const groups: Piece[][] = [];
    let [carried, wasItem] = ["", false];
    for (const block of blocksOf(parent)) {
      if (block.name === "altChunk") warnings.add(EMBEDDED);
      if (block.name === "tbl") {
        groups.push([{ text: carried }], tablePieces(readRows(block, readBlocks), spend));
        [carried, wasItem] = ["", false];
      }
      if (block.name !== "p") continue;
      const runs = readRuns(block);
      const own = carried + runs.text;
      const [mark, endsSection] = [childAt(block, "pPr", "rPr"), childAt(block, "pPr", "sectPr")];
      if (endsSection) notes.endSection();
      // A paragraph whose mark is deleted runs on into the next, and takes no number (17.13.5.15).
      const runsOn = childAt(mark, "del") || childAt(mark, "moveFrom");
      const isUnseen = !own.trim() && (endsSection || isOn(childAt(mark, "vanish")));
      carried = runsOn ? own : "";
      if (!runsOn && !isUnseen) {
        const number = numberOf(block);
        const text = (number === BULLET && !own.trim() ? "" : `${number} ${own}`).replace(/ {2,}/g, " ").trim();
        const level = text && headingLevel(block, chainOf);
        const heading = level && { level, text: text.replace(/\s+/g, " ") };
        const isItem = Boolean(number) && !heading;
        const indented = " ".repeat(number.length - number.trimStart().length) + text;
        groups.push([
          heading
            ? { text: `${"#".repeat(level)} ${heading.text}`, heading }
            : { text: indented, isTight: isItem && wasItem },
        ]);
        wasItem = isItem;
      }
      for (const box of runs.boxes) groups.push(readBlocks(box));
    }
    return [...groups.flat(), { text: carried }].filter(({ text }) => text);
  }

  const pieces = readBlocks(body);
  // Lists in the notes are counted apart from those in the body.
  numberOf = startNumbering(numbering, chainOf);
  const [firstNote, ...moreNotes] = notes.cited.flatMap(({ mark, note }) =>
    readBlocks(note).map((piece, at) => (at === 0 ? { ...piece, text: `${mark} ${piece.text}`.trim() } : piece)),
  );
  // Without a heading of their own, the notes would be quoted as part of the last clause.
  const notePieces = firstNote ? [{ ...firstNote, heading: { level: 1, text: "Notes" } }, ...moreNotes] : [];
  return { pieces: pieces.concat(notePieces), warnings: [...warnings] };
}

export function readWord(bytes: Buffer, limitMb: number): Extracted {
  const archive = openArchive(bytes, "Word");
  archive.checkSize(limitMb);
  const path = archive.mainPath ?? "word/document.xml";
  const body = childAt(archive.xml(path), "body");
  if (!body) throw damagedArchive("Word");
  const related = archive.relationships(path);
  const part = (type: string) => archive.xml(related.find((each) => each.type === type)?.path ?? `word/${type}.xml`);
  try {
    return readBody(body, part, createBudget(megabytes(limitMb) / 10));
  } catch (error) {
    // Only a file that nests thousands of elements overflows the stack.
    throw error instanceof RangeError ? damagedArchive("Word") : error;
  }
}
