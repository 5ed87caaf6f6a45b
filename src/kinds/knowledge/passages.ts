// Cuts a document into passages, which searches return, and parts, which are read whole. No passage spans two parts.
import type { Section } from "./document.ts";
import { PART_LENGTH, PASSAGE_LENGTH } from "./limits.ts";

export interface Passage extends Section {
  end: number;
  part: number;
}

/** Places to cut, from best to worst. Each pattern matches up to its last occurrence. */
const BREAKS = [/^.*\n\s*\n/s, /^.*(?:[.!?]\s|[。！？।])/s, /^.*\n/s, /^.*[\s，、]/s, /^.*(?=[^\p{M}\p{Cs}])/su];
const SHORTEST = PASSAGE_LENGTH / 2;

function passageEnd(text: string, start: number, end: number): number {
  if (end - start <= PASSAGE_LENGTH) return end;
  const half = start + SHORTEST;
  const window = text.slice(half, start + PASSAGE_LENGTH);
  const length = BREAKS.values()
    .map((pattern) => pattern.exec(window)?.[0].length)
    .find(Boolean);
  const cut = half + (length ?? window.length);
  return /[\uDC00-\uDFFF]/.test(text.charAt(cut)) ? cut + 1 : cut;
}

/** Yields a document's passages in order. Together they cover the whole text. */
export function* splitPassages(text: string, sections: Section[]): Generator<Passage> {
  let [part, partStart] = [1, 0];
  for (const [index, section] of sections.entries()) {
    const sectionEnd = sections[index + 1]?.start ?? text.length;
    for (let start = section.start; start < sectionEnd; ) {
      const end = passageEnd(text, start, sectionEnd);
      if (end - partStart > PART_LENGTH) [part, partStart] = [part + 1, start];
      yield { ...section, start, end, part };
      start = end;
    }
  }
}

/** Returns the length of each part, in code points. */
export function partLengths(text: string, sections: Section[]): number[] {
  const lengths: number[] = [];
  for (const { start, end, part } of splitPassages(text, sections))
    lengths[part - 1] = (lengths[part - 1] ?? 0) + [...text.slice(start, end)].length;
  return lengths;
}
