// The index from each term to the operations that have it.
import { createPause } from "../../../platform/pause.ts";
import { type Profile, profileOf } from "./profile.ts";
import type { Searchable } from "./searchable.ts";
import { FILLER, spellingsOf } from "./words.ts";

export interface TermIndex {
  profiles: Profile[];
  /** Each operation's place in `profiles`, by reference. */
  places: Map<string, number>;
  /** For each term, one number for each operation that has it: its place times 256, plus the strength in hundredths. */
  postings: Map<string, number[]>;
  /** The terms that are one word, by their first letter. */
  wordsByInitial: Map<string, string[]>;
}

export const placeOf = (posting: number): number => posting >> 8;
export const strengthOf = (posting: number): number => (posting & 255) / 100;

/** Builds the index, and lets other callers be served meanwhile. */
export async function buildIndex(operations: Searchable[]): Promise<TermIndex> {
  const index: Omit<TermIndex, "wordsByInitial"> = { profiles: [], places: new Map(), postings: new Map() };
  // The operations of one system repeat the same field names and descriptions many times.
  const spelled = new Map<string, string[]>();
  function spell(text: string) {
    const terms = spelled.get(text) ?? spellingsOf(text).filter((term) => !FILLER.has(term));
    spelled.set(text, terms);
    return terms;
  }
  const pause = createPause(5);
  for (const [place, operation] of operations.entries()) {
    const [profile, strengths] = profileOf(operation, spell);
    index.profiles.push(profile);
    index.places.set(operation.reference, place);
    for (const [term, strength] of strengths) {
      const postings = index.postings.get(term) ?? [];
      postings.push((place << 8) + Math.round(strength * 100));
      index.postings.set(term, postings);
    }
    await pause();
  }
  const words = index.postings.keys().filter((term) => !term.includes(" "));
  return { ...index, wordsByInitial: Map.groupBy(words, (word) => word.charAt(0)) };
}
