// The index from each term to the operations that have it.
import { createPause } from "../../../platform/pause.ts";
import { type Profile, profileOf, type Spelled } from "./profile.ts";
import type { Searchable } from "./searchable.ts";
import { FILLER, pairsOf, spellingsOf, withoutMarkup } from "./words.ts";

export interface TermIndex {
  profiles: Profile[];
  /** Each operation's place in `profiles`, by reference. */
  places: Map<string, number>;
  /** Where each term's run starts in `postings`. An array for each term would take three times the memory. */
  starts: Map<string, number>;
  /** A run is a count, then a number for each operation with the term: its place times 256, plus the strength in hundredths. */
  postings: Uint32Array;
  /** The terms that are one word, by their first letter. */
  wordsByInitial: Map<string, string[]>;
}

export const placeOf = (posting: number): number => posting >> 8;
export const strengthOf = (posting: number): number => (posting & 255) / 100;

export function postingsFor({ starts, postings }: TermIndex, term: string): Uint32Array {
  const start = starts.get(term);
  return start === undefined ? new Uint32Array() : postings.subarray(start + 1, start + 1 + (postings[start] ?? 0));
}

function pack(runs: Map<string, number[]>): Pick<TermIndex, "starts" | "postings"> {
  const starts = new Map<string, number>();
  const postings = new Uint32Array(runs.values().reduce((sum, { length }) => sum + 1 + length, 0));
  let start = 0;
  for (const [term, run] of runs) {
    starts.set(term, start);
    postings[start] = run.length;
    postings.set(run, start + 1);
    start += 1 + run.length;
  }
  return { starts, postings };
}

/** Builds the index, and lets other callers be served meanwhile. */
export async function buildIndex(operations: Searchable[]): Promise<TermIndex> {
  const index: Pick<TermIndex, "profiles" | "places"> = { profiles: [], places: new Map() };
  const runs = new Map<string, number[]>();
  // The operations of one system repeat the same field names and descriptions many times.
  const spelled = new Map<string, Spelled>();
  function spell(text: string): Spelled {
    const known = spelled.get(text);
    if (known) return known;
    const words = spellingsOf(withoutMarkup(text)).filter((term) => !FILLER.has(term));
    const terms = { words, pairs: pairsOf(words) };
    spelled.set(text, terms);
    return terms;
  }
  const pause = createPause(5);
  for (const [place, operation] of operations.entries()) {
    const [profile, strengths] = profileOf(operation, spell);
    index.profiles.push(profile);
    index.places.set(operation.reference, place);
    for (const [term, strength] of strengths) {
      const posting = (place << 8) + Math.round(strength * 100);
      const run = runs.get(term);
      if (run) run.push(posting);
      else runs.set(term, [posting]);
    }
    await pause();
  }
  const words = runs.keys().filter((term) => !term.includes(" "));
  return { ...index, ...pack(runs), wordsByInitial: Map.groupBy(words, (word) => word.charAt(0)) };
}
