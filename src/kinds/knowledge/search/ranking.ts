// Ranks passages by BM25+. Every figure comes from the one knowledge base, so no other can affect a score.
import type { Contents } from "./contents.ts";
import { matches, type WantedTerm } from "./query.ts";
import { FIELDS, fieldAt, isTitleAt, passageAt, termLength } from "./segment.ts";

/** BM25+'s constants: how soon repeats of a term stop counting, how much length counts, and the least for a match. */
const [K, B, D] = [1.2, 0.7, 0.5];
const FIELD_WEIGHTS = { text: 1, heading: 1, source: 0.5 };
/** A title alone answers nothing, but is so short that its words would outrank any passage. */
const TITLE_WEIGHT = 0.1;
const PREFIX_WEIGHT = 0.375;
/** How much each further letter of a longer word lowers the weight of a prefix. */
const PREFIX_DECAY = 0.3;

export interface Ranked {
  segmentId: number;
  /** The passage's number in its segment. */
  number: number;
  score: number;
}

function weightOfMatch(wanted: WantedTerm, key: string): number {
  if (key === wanted.key) return wanted.weight;
  if (!matches(wanted, key)) return 0;
  const length = termLength(key);
  return (wanted.weight * PREFIX_WEIGHT * length) / (length + PREFIX_DECAY * (length - termLength(wanted.key)));
}

export function createRanking({ totals, segments }: Contents) {
  const scores = new Float64Array(totals.passages);
  const usualLengths = FIELDS.map(
    (field) => totals[`${field}Terms`] / totals[field === "heading" ? "headings" : "passages"],
  );

  /** Visits the postings in those segments that the knowledge base has. */
  function visit(lists: number[][], each: (passage: number, place: number, count: number, length: number) => void) {
    for (const list of lists) {
      const segment = segments.get(list[0] ?? 0);
      for (let at = 1; segment && at < list.length; at += 3) {
        const place = list[at] ?? 0;
        each(segment.first + passageAt(place), place, list[at + 1] ?? 0, list[at + 2] ?? 0);
      }
    }
  }

  return {
    /** Scores one term of the index, given its postings on every shelf. */
    add(key: string, postings: string[], wanted: WantedTerm[]): void {
      const weight = wanted.reduce((sum, term) => sum + weightOfMatch(term, key), 0);
      const lists: number[][] = JSON.parse(`[${postings.join()}]`);
      const found = FIELDS.map(() => 0);
      visit(lists, (_, place) => {
        found[fieldAt(place)] = (found[fieldAt(place)] ?? 0) + 1;
      });
      const weights = FIELDS.map((field, at) => {
        const passages = found[at] ?? 0;
        return weight * FIELD_WEIGHTS[field] * Math.log(1 + (totals.passages - passages + 0.5) / (passages + 0.5));
      });
      visit(lists, (passage, place, count, length) => {
        const field = fieldAt(place);
        const frequency = D + (count * (K + 1)) / (count + K * (1 - B + (B * length) / (usualLengths[field] ?? 1)));
        const score = (weights[field] ?? 0) * frequency * (isTitleAt(place) ? TITLE_WEIGHT : 1);
        scores[passage] = (scores[passage] ?? 0) + score;
      });
    },
    /** Returns the best passages. Those with equal scores are in the order of their documents' names. */
    best(limit: number): Ranked[] {
      const best: Ranked[] = [];
      for (const [segmentId, { first, passages }] of segments)
        for (let number = 0; number < passages; number++) {
          const exact = scores[first + number] ?? 0;
          if (exact <= (best[limit - 1]?.score ?? 0)) continue;
          const score = Number(exact.toPrecision(4));
          best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { segmentId, number, score });
          best.splice(limit);
        }
      return best;
    },
  };
}
