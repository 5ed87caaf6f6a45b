// Finds operations from a request in plain words. Most of a large API's operations share their nouns, so matches are
// ranked again by how much of each operation's summary the request covers.
import { isDeepStrictEqual } from "node:util";
import type MiniSearch from "minisearch";
import type { Snapshot } from "../../catalog/snapshot.ts";
import { indexTerms, queryTerms, searchTerms, spellingQuery } from "../../platform/search-terms.ts";
import { type Held, listAllCallable } from "../holdings.ts";

/** The verbs that APIs use, each with the words that people use for it. */
const VERBS = {
  create: "add new make open post publish register submit start",
  get: "show fetch read see view retrieve look check download what who",
  list: "show all see view browse which find recent",
  update: "edit change modify set rename close reopen correct",
  delete: "remove erase drop cancel",
  add: "create invite attach",
  remove: "delete",
  search: "find look query",
  request: "ask",
};
const VERBS_BY_SYNONYM = Map.groupBy(
  Object.entries(VERBS).flatMap(([verb, synonyms]) =>
    searchTerms(synonyms).map((word) => ({ word, verb: searchTerms(verb).join() })),
  ),
  ({ word }) => word,
);

const SYNONYM_WEIGHT = 0.7;
const DESCRIPTION_CHARACTERS = 300;
const RERANKED_RESULTS = 100;

const splitCamelCase = (text: string) => text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ");

interface Indexed {
  id: string;
  name: string;
  summary: string;
  more: string;
}

async function buildIndex(documents: Indexed[]): Promise<MiniSearch<Indexed>> {
  const index = new (await import("minisearch")).default<Indexed>({
    fields: ["name", "summary", "more"],
    tokenize: (text) => indexTerms(splitCamelCase(text)),
    searchOptions: { tokenize: (text) => [text], boost: { summary: 2, more: 0.5 } },
  });
  await index.addAllAsync(documents, { chunkSize: 200 });
  return index;
}

/** Each organization's newest index. Most changes of configuration leave its documents as they are. */
const newest = new Map<string, { documents: Indexed[]; index: Promise<MiniSearch<Indexed>> }>();

function indexFor(snapshot: Snapshot): Promise<MiniSearch<Indexed>> {
  const documents = listAllCallable(snapshot).map(({ reference, summary, description, operation }) => ({
    id: reference,
    name: reference,
    summary,
    more: `${operation?.route.replace(/\{[^}]*\}/g, "") ?? ""} ${description.slice(0, DESCRIPTION_CHARACTERS)}`,
  }));
  const known = newest.get(snapshot.orgId);
  const index = known && isDeepStrictEqual(known.documents, documents) ? known.index : buildIndex(documents);
  newest.set(snapshot.orgId, { documents, index });
  return index;
}

const indexes = new WeakMap<Snapshot, Promise<MiniSearch<Indexed>>>();

const summaryTerms = new WeakMap<Held, string[]>();

const matchesWord = (term: string, word: string) => word === term || (term.length > 3 && word.startsWith(term));

/** Returns the `count` entries of `held` that best match the query. */
export async function search(snapshot: Snapshot, held: Held[], query: string, count: number): Promise<Held[]> {
  const index = indexes.get(snapshot) ?? indexFor(snapshot);
  indexes.set(snapshot, index);
  const byReference = new Map(held.map((each) => [each.reference, each]));

  const terms = queryTerms(splitCamelCase(query));
  // Only the first word is treated as a verb. Later in a request, "open" or "new" is an adjective.
  const verbs = (VERBS_BY_SYNONYM.get(searchTerms(query)[0] ?? "") ?? []).map(({ verb }) => verb);
  const found = (await index).search(
    { queries: [...new Set([...terms, ...verbs]), spellingQuery(splitCamelCase(query), terms)] },
    {
      prefix: (term) => term.length > 3,
      fuzzy: (term) => term.length > 5 && 1,
      boostTerm: (term) => (verbs.includes(term) && !terms.includes(term) ? SYNONYM_WEIGHT : 1),
      filter: ({ id }) => byReference.has(id),
    },
  );

  function coverage(each: Held): number {
    const summaryWords = summaryTerms.get(each) ?? queryTerms(each.summary);
    summaryTerms.set(each, summaryWords);
    const covered = summaryWords.filter(
      (word) => verbs.includes(word) || terms.some((term) => matchesWord(term, word)),
    );
    return (covered.length + 1) / (summaryWords.length + 1);
  }
  return found
    .slice(0, RERANKED_RESULTS)
    .flatMap(({ id, score }) => {
      const each = byReference.get(id);
      return each ? [{ each, score: score * coverage(each) ** 2 }] : [];
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ each }) => each);
}
