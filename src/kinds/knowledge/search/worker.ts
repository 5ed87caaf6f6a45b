// The thread that holds one knowledge base's index.
import MiniSearch from "minisearch";
import { isPrefix, queryTerms, rootOf, termsOf } from "../../../platform/search-terms.ts";
import type { Layout } from "../document.ts";
import { passagesOf } from "../passages.ts";
import { answerWith } from "../thread.ts";

export interface Found {
  document: string;
  title: string;
  heading: string | null;
  page: number | null;
  part: number;
  text: string;
  score: number;
}

interface Stored {
  id: string;
  name: string;
  title: string;
  text: string;
  sections: Layout;
}

export type IndexQuestion = { put: Stored } | { drop: string[] } | { query: string; limit: number };

type Entry = Omit<Found, "score"> & { id: number; source: string };

const ROOT_WEIGHT = 0.3;

const index = new MiniSearch<Entry>({
  fields: ["text", "heading", "source"],
  tokenize: termsOf,
  processTerm: (term) => term,
  searchOptions: { tokenize: (term) => [term], prefix: isPrefix, boost: { source: 0.5 } },
});
const entries = new Map<number, Entry>();
const byDocument = new Map<string, Entry[]>();
let lastId = 0;

function drop(id: string): void {
  for (const entry of byDocument.get(id) ?? []) {
    // Not `discard`, whose leftovers would make scores differ from those of a node that never saw the document.
    index.remove(entry);
    entries.delete(entry.id);
  }
  byDocument.delete(id);
}

function put({ id, name, title, text, sections }: Stored): void {
  drop(id);
  const source = `${name.replace(/\.[a-z]+$/i, "")} ${title === name ? "" : title}`;
  const passages = Array.from(passagesOf(text, sections.sections), ({ start, end, heading, page, part }) => ({
    id: ++lastId,
    source,
    document: name,
    title,
    heading,
    page,
    part,
    text: text.slice(start, end).trim(),
  }));
  // A bare heading answers nothing, and the passages under it carry its words.
  const kept = passages.filter(
    ({ text: own, heading }, at) =>
      own && !(/^#+ .*$/.test(own) && passages[at + 1]?.heading?.startsWith(`${heading} > `)),
  );
  for (const entry of kept) entries.set(entry.id, entry);
  index.addAll(kept);
  byDocument.set(id, kept);
}

function search(query: string, limit: number): Found[] {
  const terms = queryTerms(query);
  const roots = new Set(terms.map(rootOf)).difference(new Set(terms));
  const hits = index.search(
    { combineWith: "OR", queries: [...terms, ...roots] },
    { boostTerm: (term) => (roots.has(term) ? ROOT_WEIGHT : 1) },
  );
  // Ties are settled by name, so that every node gives the same order.
  const rounded = (score: number) => Number(score.toPrecision(4));
  const lowest = rounded(hits[limit - 1]?.score ?? 0);
  return hits
    .values()
    .filter(({ score }) => score >= lowest * 0.999)
    .flatMap(({ id, score }) => {
      const entry = entries.get(id);
      return entry ? [{ ...entry, score: rounded(score) }] : [];
    })
    .toArray()
    .sort(
      (a, b) => b.score - a.score || Number(a.document > b.document) - Number(a.document < b.document) || a.id - b.id,
    )
    .slice(0, limit)
    .map(({ id: _id, source: _source, ...found }) => found);
}

answerWith((question: IndexQuestion): Found[] => {
  if ("query" in question) return search(question.query, question.limit);
  if ("put" in question) put(question.put);
  else question.drop.forEach(drop);
  return [];
});
