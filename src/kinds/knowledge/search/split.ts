// Turns a document into the segments of its index.
import { indexTerms } from "../../../platform/search-terms.ts";
import { findClauses } from "../clauses.ts";
import { badFile } from "../document.ts";
import { REPEATED_HEADERS_LENGTH, SEGMENT } from "../limits.ts";
import { passageText, spanAt, splitPassages } from "../passages.ts";
import { codeTerms } from "./codes.ts";
import { FIELDS, type Indexable, noTotals, type Segment, type StoredPassage, termKey, toPlace } from "./segment.ts";

const isHeadingOnly = (text: string) => /^#+ .*$/.test(text);

function* searchablePassages({ name, text, sections }: Indexable): Generator<StoredPassage> {
  const passages = Array.from(splitPassages(text, sections));
  const repeated = passages.reduce((sum, { start }) => sum + (spanAt(sections.tables, start)?.header.length ?? 0), 0);
  if (repeated > REPEATED_HEADERS_LENGTH)
    throw badFile(
      "too_large_unpacked",
      `${name} is too large to index, because each passage of a table repeats its long header. Shorten the header.`,
    );
  const clauseOf = findClauses(text, sections);
  for (const [at, passage] of passages.entries()) {
    const { heading, page, part } = passage;
    const own = passageText(text, passage, sections);
    // A heading with no text of its own is not indexed, because the passages under it already carry its words.
    if (own && !(isHeadingOnly(own) && passages[at + 1]?.heading?.startsWith(`${heading} > `)))
      yield { heading, clause: clauseOf(passage), page, part, text: own };
  }
}

function countTerms(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const term of indexTerms(text).concat(codeTerms(text))) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

function createSegment(source: Map<string, number>) {
  const totals = noTotals();
  const passages: Record<number, string> = {};
  const postings = new Map<string, number[]>();
  let length = 0;
  return {
    isFull: () => length >= SEGMENT.length || totals.passages >= SEGMENT.passages || postings.size >= SEGMENT.terms,
    add(passage: StoredPassage) {
      const { text, heading } = passage;
      const counts = { text: countTerms(text), heading: countTerms(heading ?? ""), source };
      const [number, isTitle] = [totals.passages++, isHeadingOnly(text)];
      for (const [at, field] of FIELDS.entries()) {
        const place = toPlace(number, isTitle, at);
        const { size } = counts[field];
        totals[`${field}Terms`] += size;
        for (const [term, count] of counts[field]) {
          const known = postings.get(term);
          if (known) known.push(place, count, size);
          else postings.set(term, [place, count, size]);
        }
      }
      if (heading !== null) totals.headings++;
      passages[number] = JSON.stringify(passage);
      length += passages[number].length;
    },
    finish(isLast: boolean): Segment {
      // Rows that arrive in the order of their keys are quicker to store.
      const terms = Array.from(postings, ([term, numbers]) => `"${termKey(term)}":"${numbers.join()}"`).sort();
      return { totals, passages: JSON.stringify(passages), terms: `{${terms.join()}}`, isLast };
    },
  };
}

/** Yields a document's segments in order, and returns the last one. Every document has at least one. */
export function* splitSegments(document: Indexable): Generator<Segment, Segment> {
  const { name, title } = document;
  const source = countTerms(`${name.replace(/\.[a-z]+$/i, "")} ${title === name ? "" : title}`);
  let segment = createSegment(source);
  for (const passage of searchablePassages(document)) {
    if (segment.isFull()) {
      yield segment.finish(false);
      segment = createSegment(source);
    }
    segment.add(passage);
  }
  return segment.finish(true);
}
