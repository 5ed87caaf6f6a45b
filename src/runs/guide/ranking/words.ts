// Splits names, descriptions and requests into terms, in the same way for all three.
import { indexTerms, searchTerms } from "../../../platform/search-terms.ts";

/** Puts a space between the words of `getHTMLPage`, but leaves `PRs` whole. */
export const splitCamelCase = (text: string): string =>
  text.replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, " ");

export const withoutMarkup = (text: string): string => text.replace(/<[^<>]*>|\]\([^()]*\)|https?:\S+/g, " ");

/** Gives one term to "cancelled" and "canceled", and to "starred" and "star". */
const undoubled = (term: string) => (term.length > 4 && term.at(-1) === term.at(-2) ? term.slice(0, -1) : term);

/** Returns the terms of a text, in order and with repeats. */
export const termsOf = (text: string): string[] => searchTerms(splitCamelCase(text)).map(undoubled);

/** Returns the terms of a text, followed by their other spellings, such as "mueller" for Müller. */
export const spellingsOf = (text: string): string[] =>
  indexTerms(splitCamelCase(text)).map((term) => undoubled(term.replace(/^~/, "")));

export const termSet = (text: string): Set<string> => new Set(termsOf(text));

/** The words that say nothing about which operation is meant. */
export const FILLER = termSet(`
  a about across after again against ago all already also am an and another any anything are as at back be been before
  being between both but by can could d did do does doing done down each either else every everything for from given had
  has have having he her here him his how i if in into is it its just let ll m many may me might mine more much must my
  need no not now of off on once one only onto or other our ours out over own per please re s same several she should since
  single so some something specific specified still such t than that the their them then there these they this those through
  to too under unique until up us using ve very via want was we were what when where whether which while who whole whose
  why will with within without would yet you your existing object id
  das dem den der des die ein eine einem einen einer fur im mein meine mit und unser unsere vom von zu zum zur`);

/** Whether a term can tell one operation from another. A version, such as v2, cannot. */
export const isTelling = (term: string): boolean => !FILLER.has(term) && !/^(v\d+|\d{1,2})$/.test(term);

export const isPlural = (word: string): boolean => /[^sui]s$/i.test(word);

const TIMES = termSet(`today yesterday tomorrow day week month quarter year hour minute last next past right january
  february march april june july august september october november december monday tuesday wednesday thursday friday
  two three four five six ten thirty old new`);

/** Whether a term says when or how many, which is usually an input's value and seldom the operation. */
export const isTime = (term: string): boolean => TIMES.has(term);

/** Returns a term for each two neighbours. Their order does not matter, so that "end the trial" finds `trial_end`. */
export const pairsOf = (terms: string[]): string[] =>
  terms.slice(1).map((term, at) => {
    const before = terms[at] ?? "";
    return before < term ? `${before} ${term}` : `${term} ${before}`;
  });

/** Matches the second word of a verb such as "write off". */
export const PARTICLE = /^(up|off|out|back|down|away|over)$/;
