// Finds the everyday words and phrases in a request, and says what else each may mean.
import { DEVELOPMENT } from "./everyday/development.ts";
import { FINANCE } from "./everyday/finance.ts";
import { GERMAN } from "./everyday/german.ts";
import { OFFICE } from "./everyday/office.ts";
import { isTelling, PARTICLE, termsOf } from "./words.ts";

/** An operation has a meaning if it has all of its terms. `weight` says how close it is to what was written. */
export interface Meaning {
  terms: string[];
  weight: number;
}

const CLOSENESS = { written: 1, same: 0.88, implied: 0.92, related: 0.55 };

/** Reads a list of phrases as meanings. A phrase such as "write off" is left out, because "write" means something else. */
function meaningsIn(list: string, weight: number): Meaning[] {
  return list.split(",").flatMap((phrase) => {
    const all = termsOf(phrase);
    const terms = all.filter(isTelling);
    return terms.length >= Math.min(2, Math.max(1, all.length)) ? { terms, weight } : [];
  });
}

interface Entry {
  /** The runs of terms that a request must all have. */
  parts: string[][];
  meanings: Meaning[];
}

function readLine(line: string): [string, Meaning[]][] {
  const [, phrases = "", implied, related = ""] = /^([^>~]*)(?:>([^~]*))?(?:~(.*))?$/.exec(line) ?? [];
  const meanings = [
    ...(implied ? meaningsIn(implied, CLOSENESS.implied) : meaningsIn(phrases, CLOSENESS.same)),
    ...meaningsIn(related, CLOSENESS.related),
  ];
  return phrases.split(",").map((phrase) => [phrase, meanings]);
}

const entries = new Map<string, Entry>();
for (const [phrase, meanings] of [OFFICE, FINANCE, DEVELOPMENT, GERMAN].join("").split("\n").flatMap(readLine)) {
  const parts = phrase.split("+").map(termsOf);
  const known =
    entries.get(parts.join("+"))?.meanings ?? (parts.length > 1 ? [] : meaningsIn(phrase, CLOSENESS.written));
  entries.set(parts.join("+"), { parts, meanings: [...known, ...meanings] });
}
const entriesByFirstTerm = Map.groupBy(entries.values(), ({ parts }) => parts[0]?.[0]);

export interface Phrase {
  /** The places of its terms in the request. */
  places: number[];
  /** Whether its words may stand apart, and so keep their own meanings too. */
  isLoose: boolean;
  meanings: Meaning[];
}

/** Returns every word and phrase of the vocabulary that is among these terms. */
export function phrasesIn(terms: string[]): Phrase[] {
  function placesOf(part: string[]): number[] {
    const start = terms.findIndex((_, at) => part.every((term, more) => terms[at + more] === term));
    // A verb's particle may come after its object, as in "hand the project over".
    const isSeparated = start < 0 && part.length === 2 && part[0] === terms[0] && PARTICLE.test(part[1] ?? "");
    if (isSeparated) return [0, terms.indexOf(part[1] ?? "")];
    return part.map((_, more) => (start < 0 ? -1 : start + more));
  }
  return [...new Set(terms)]
    .flatMap((term) => entriesByFirstTerm.get(term) ?? [])
    .map(({ parts, meanings }) => ({ places: parts.flatMap(placesOf), isLoose: parts.length > 1, meanings }))
    .filter(({ places }) => !places.includes(-1));
}
