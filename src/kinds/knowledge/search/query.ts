// Turns a query into the terms to look up, each with its weight.
import { isPrefix, queryTerms, searchTerms, spellingQuery, termRoot } from "../../../platform/search-terms.ts";
import { codeTerms, isCode } from "./codes.ts";
import { termKey } from "./segment.ts";

export interface WantedTerm {
  key: string;
  /** Whether it also matches the terms that begin with it. */
  isPrefix: boolean;
  weight: number;
}

/** One lookup in the index. It finds every match of its `terms`. */
export type Lookup = Omit<WantedTerm, "weight"> & { terms: WantedTerm[] };

/** These say nothing in a question about documents. They are no general stop words: an API has /me and /about. */
const QUESTION_WORDS = searchTerms("about me tell ist sind wann wer wie wo qui");
const ROOT_WEIGHT = 0.3;
/** An article number says more about what is wanted than all the words around it. */
const CODE_WEIGHT = 5;
/** A capital inside a question marks a name, or in German a noun. */
const NAME_WEIGHT = 2;

function wantedTerms(query: string): WantedTerm[] {
  const terms = queryTerms(query, QUESTION_WORDS);
  const roots = new Set(terms.map(termRoot)).difference(new Set(terms));
  const spellings = spellingQuery(query, terms);
  const spelledRoots = new Set(spellings.queries.map(termRoot)).difference(new Set(spellings.queries));
  const codes = new Set(codeTerms(query)).difference(new Set(terms));
  const capitalized = query.match(/(?<=\S\s+)\p{Lu}\S+/gu)?.join(" ") ?? "";
  const nameTerms = queryTerms(capitalized, QUESTION_WORDS);
  const names = new Set([...nameTerms, ...spellingQuery(capitalized, nameTerms).queries]);
  function weightOf(term: string): number {
    if (isCode(term)) return CODE_WEIGHT;
    if (names.has(term)) return NAME_WEIGHT;
    return roots.has(term) || spelledRoots.has(term) ? ROOT_WEIGHT : 1;
  }
  const want = (list: string[], mayBePrefix: typeof isPrefix) =>
    list.filter(Boolean).map((term) => ({ key: termKey(term), isPrefix: mayBePrefix(term), weight: weightOf(term) }));
  return [
    ...want([...terms, ...codes, ...roots], isPrefix),
    ...want([...spellings.queries, ...spelledRoots], spellings.prefix),
  ];
}

/** Whether a term of the index, given by its key, is one that is looked for. */
export const matches = (wanted: Omit<WantedTerm, "weight">, key: string): boolean =>
  wanted.isPrefix ? key.startsWith(wanted.key) : key === wanted.key;

/** Returns the lookups for a query. A term shares the lookup of any prefix that finds it, such as its root. */
export function planLookups(query: string): Lookup[] {
  const lookups: Lookup[] = [];
  const widestFirst = wantedTerms(query).sort(
    (a, b) => a.key.length - b.key.length || Number(b.isPrefix) - Number(a.isPrefix),
  );
  for (const term of widestFirst) {
    const shared = lookups.find((lookup) => matches(lookup, term.key));
    if (shared) shared.terms.push(term);
    else lookups.push({ key: term.key, isPrefix: term.isPrefix, terms: [term] });
  }
  return lookups;
}
