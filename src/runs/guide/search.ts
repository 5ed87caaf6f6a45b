// Finds operations from a request in plain words. Most of a large API's operations share their nouns, so among those
// that match, the one whose own summary the request covers best comes first.
import type MiniSearch from "minisearch";
import type { Snapshot } from "../../catalog/snapshot.ts";
import { queryTerms, searchTerms } from "../../platform/search-terms.ts";
import { everythingIn, type Held } from "../holdings.ts";

/** The verbs of APIs, each with what people say for it. */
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
const MEANT = Map.groupBy(
  Object.entries(VERBS).flatMap(([verb, said]) =>
    searchTerms(said).map((word) => ({ word, verb: searchTerms(verb).join() })),
  ),
  ({ word }) => word,
);

const MEANT_WEIGHT = 0.7;
const DESCRIPTION_CHARACTERS = 300;
const RANKED_AGAIN = 100;

const wordsOf = (text: string) => text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ");

interface Indexed {
  id: string;
  name: string;
  summary: string;
  more: string;
}

async function indexOf(snapshot: Snapshot): Promise<MiniSearch<Indexed>> {
  const index = new (await import("minisearch")).default<Indexed>({
    fields: ["name", "summary", "more"],
    tokenize: (text) => searchTerms(wordsOf(text)),
    searchOptions: { tokenize: (text) => [text], boost: { summary: 2, more: 0.5 } },
  });
  const documents = everythingIn(snapshot).map(({ reference, summary, description, operation }) => ({
    id: reference,
    name: reference,
    summary,
    more: `${operation?.route.replace(/\{[^}]*\}/g, "") ?? ""} ${description.slice(0, DESCRIPTION_CHARACTERS)}`,
  }));
  await index.addAllAsync(documents, { chunkSize: 200 });
  return index;
}

const indexes = new WeakMap<Snapshot, Promise<MiniSearch<Indexed>>>();

const summaryTerms = new WeakMap<Held, string[]>();

const isStartOf = (term: string, word: string) => word === term || (term.length > 3 && word.startsWith(term));

export async function search(snapshot: Snapshot, held: Held[], query: string, count: number): Promise<Held[]> {
  const index = indexes.get(snapshot) ?? indexOf(snapshot);
  indexes.set(snapshot, index);
  const byReference = new Map(held.map((each) => [each.reference, each]));

  const said = queryTerms(wordsOf(query));
  // A request leads with its verb. Later, "open" or "new" is an adjective.
  const meant = (MEANT.get(searchTerms(query)[0] ?? "") ?? []).map(({ verb }) => verb);
  const found = (await index).search(
    { queries: [...new Set([...said, ...meant])] },
    {
      prefix: (term) => term.length > 3,
      fuzzy: (term) => term.length > 5 && 1,
      boostTerm: (term) => (said.includes(term) ? 1 : MEANT_WEIGHT),
      filter: ({ id }) => byReference.has(id),
    },
  );

  function coverage(each: Held): number {
    const own = summaryTerms.get(each) ?? queryTerms(each.summary);
    summaryTerms.set(each, own);
    const covered = own.filter((word) => meant.includes(word) || said.some((term) => isStartOf(term, word)));
    return (covered.length + 1) / (own.length + 1);
  }
  return found
    .slice(0, RANKED_AGAIN)
    .flatMap(({ id, score }) => {
      const each = byReference.get(id);
      return each ? [{ each, score: score * coverage(each) ** 2 }] : [];
    })
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ each }) => each);
}
