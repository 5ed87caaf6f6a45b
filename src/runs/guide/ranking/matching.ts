// Finds the operations that have a word or a phrase of a request. It reads only the operations that the caller holds.
import { distance } from "fastest-levenshtein";
import { termRoot } from "../../../platform/search-terms.ts";
import type { Mention } from "./request.ts";
import { placeOf, strengthOf, type TermIndex } from "./term-index.ts";
import type { Meaning } from "./vocabulary.ts";

/** The endings that make one word from another, as "allocation" from "allocate" or Rechnungen from Rechnung. */
const ENDING = /^(e|n|en|er|or|ee|al|ed|ing|ion|tion|ation|ment|able|ance|ship|ly)$/;
const CLOSENESS = { derived: 0.75, misspelled: 0.65 };

function isDerived(a: string, b: string): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  return short.length > 3 && long.startsWith(short) && ENDING.test(long.slice(short.length));
}

/** Whether `known` could be what was meant by a word that is unfinished, inflected or one letter wrong. */
const couldBeMeant = (term: string, known: string) =>
  known.startsWith(term.length > 6 ? termRoot(term) : term) || (term.length > 5 && distance(term, known) === 1);

function similarTerms(index: TermIndex, term: string, isUnknown: boolean): Meaning[] {
  if (term.length < 3 || /\d/.test(term)) return [];
  return (index.wordsByInitial.get(term.charAt(0)) ?? []).flatMap((known) => {
    if (isDerived(term, known)) return { terms: [known], weight: CLOSENESS.derived };
    return isUnknown && couldBeMeant(term, known) ? { terms: [known], weight: CLOSENESS.misspelled } : [];
  });
}

export interface Match extends Mention {
  /** How strongly each operation has the mention, by its place in the index. */
  strengths: Float32Array;
  /** The mention's weight, raised if few operations have it. */
  importance: number;
  isFound: boolean;
  /** Whether an operation or the vocabulary has it. Any other word is probably a value, such as a name. */
  isKnown: boolean;
}

export function matchMentions(index: TermIndex, held: number[], mentions: Mention[]): Match[] {
  const isHeld = new Uint8Array(index.profiles.length);
  for (const place of held) isHeld[place] = 1;
  const postingsOf = (term: string) => (index.postings.get(term) ?? []).filter((each) => isHeld[placeOf(each)]);

  /** Raises `strengths` for each operation that has all the terms of the meaning. Returns whether any has. */
  function apply({ terms, weight }: Meaning, strengths: Float32Array): boolean {
    const [first = [], ...others] = terms.map(postingsOf);
    const rest = others.map((postings) => new Map(postings.map((each) => [placeOf(each), strengthOf(each)])));
    let isFound = false;
    for (const posting of first) {
      const place = placeOf(posting);
      const strength = rest.reduce((least, each) => Math.min(least, each.get(place) ?? 0), strengthOf(posting));
      strengths[place] = Math.max(strengths[place] ?? 0, strength * weight);
      isFound ||= strength > 0;
    }
    return isFound;
  }

  return mentions.map((mention) => {
    const strengths = new Float32Array(isHeld.length);
    const stated = mention.meanings.filter((meaning) => apply(meaning, strengths));
    const isUnknown = stated.every(({ weight }) => weight < 0.5);
    const similar = mention.term ? similarTerms(index, mention.term, isUnknown) : [];
    const meanings = [...stated, ...similar.filter((meaning) => apply(meaning, strengths))];
    const spread = strengths.reduce((sum, each) => sum + each, 0);
    const importance = mention.weight * Math.log(2 + held.length / (1 + spread));
    const isFound = meanings.length > 0;
    return { ...mention, meanings, strengths, importance, isFound, isKnown: isFound || mention.meanings.length > 1 };
  });
}
