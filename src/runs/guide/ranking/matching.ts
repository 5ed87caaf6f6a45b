// Finds the operations that have a word or a phrase of a request. It reads only the operations that the caller holds.
import { distance } from "fastest-levenshtein";
import { termRoot } from "../../../platform/search-terms.ts";
import type { Mention } from "./request.ts";
import { placeOf, postingsFor, strengthOf, type TermIndex } from "./term-index.ts";
import type { Meaning } from "./vocabulary.ts";

/** The endings that make one word from another, as "allocation" from "allocate" or Rechnungen from Rechnung. */
const ENDING = /^(e|n|en|er|or|ee|al|ed|ing|ion|tion|ation|ment|able|ance|ship|ly)$/;
/** The endings that a word of three letters keeps as a term, as in "paying", "logged" and "payment". */
const SHORT_ENDING = /^...(?:(?<=(.))\1?(?:ed|ing)?|ment)$/;
/** Only a verb loses its prefix. To rebuild is to build, but a subaccount is not the account. */
const PREFIX = /^(re|pre|auto)(?=.{4})/;
const CLOSENESS = { derived: 0.75, unprefixed: 0.7, misspelled: 0.65 };
/** How much less a word's other meanings count when the system itself names something with that word. */
const OWN_WORD_PREFERENCE = 0.2;

function isDerived(a: string, b: string): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  if (short.length < 3 || short === long || !long.startsWith(short)) return false;
  return short.length === 3 ? SHORT_ENDING.test(long) : ENDING.test(long.slice(short.length));
}

/** Whether `known` could be what was meant by a word that is unfinished, inflected or one letter wrong. */
const couldBeMeant = (term: string, known: string) =>
  known.startsWith(term.length > 6 ? termRoot(term) : term) || (term.length > 5 && distance(term, known) === 1);

function similarTerms(index: TermIndex, { term = "", role }: Mention, isUnknown: boolean): Meaning[] {
  if (term.length < 3 || /\d/.test(term)) return [];
  const similar = (index.wordsByInitial.get(term.charAt(0)) ?? []).flatMap((known) => {
    if (isDerived(term, known)) return { terms: [known], weight: CLOSENESS.derived };
    return isUnknown && couldBeMeant(term, known) ? { terms: [known], weight: CLOSENESS.misspelled } : [];
  });
  if (isUnknown && role === "verb" && PREFIX.test(term))
    similar.push({ terms: [term.replace(PREFIX, "")], weight: CLOSENESS.unprefixed });
  return similar;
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
  const postingsOf = (term: string) => [...postingsFor(index, term)].filter((each) => isHeld[placeOf(each)]);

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
    const own = postingsOf(mention.term ?? "").reduce((most, each) => Math.max(most, strengthOf(each)), 0);
    const share = 1 - OWN_WORD_PREFERENCE * own;
    const applyAll = (meanings: Meaning[]) =>
      meanings
        .map(({ terms, weight }) => ({ terms, weight: weight < 1 ? weight * share : weight }))
        .filter((meaning) => apply(meaning, strengths));
    const stated = applyAll(mention.meanings);
    const isUnknown = stated.every(({ weight }) => weight < 0.5);
    const similar = similarTerms(index, mention, isUnknown);
    const meanings = [...stated, ...applyAll(similar)];
    const spread = strengths.reduce((sum, each) => sum + each, 0);
    const importance = mention.weight * Math.log(2 + held.length / (1 + spread));
    const isFound = meanings.length > 0;
    return { ...mention, meanings, strengths, importance, isFound, isKnown: isFound || mention.meanings.length > 1 };
  });
}
