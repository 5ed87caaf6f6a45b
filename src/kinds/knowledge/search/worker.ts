// The worker thread that holds one knowledge base's search index.
import MiniSearch from "minisearch";
import {
  indexTerms,
  isPrefix,
  queryTerms,
  searchTerms,
  spellingQuery,
  termRoot,
} from "../../../platform/search-terms.ts";
import { findClauses } from "../clauses.ts";
import type { Layout } from "../document.ts";
import { passageText, splitPassages } from "../passages.ts";
import { serveRequests } from "../thread.ts";
import { codeTerms, isCode } from "./codes.ts";

export interface SearchHit {
  document: string;
  title: string;
  heading: string | null;
  clause: string | null;
  page: number | null;
  part: number;
  text: string;
  unreadPages: number[];
  score: number;
}

interface StoredDocument {
  id: string;
  name: string;
  title: string;
  text: string;
  sections: Layout;
  unreadPages: number[];
}

export type IndexRequest = { put: StoredDocument } | { drop: string[] } | { query: string; limit: number };

type Entry = Omit<SearchHit, "score"> & { id: number; source: string };

/** These say nothing in a question about documents. They are no general stop words: an API has /me and /about. */
const QUESTION_WORDS = searchTerms("about me tell ist sind wann wer wie wo qui");
const ROOT_WEIGHT = 0.3;
/** An article number says more about what is wanted than all the words around it. */
const CODE_WEIGHT = 5;
/** A capital inside a question marks a name, or in German a noun. */
const NAME_WEIGHT = 2;
/** A title alone answers nothing, but is so short that its words would outrank any passage. */
const TITLE_WEIGHT = 0.1;

const isHeadingOnly = (text = "") => /^#+ .*$/.test(text);

const index = new MiniSearch<Entry>({
  fields: ["text", "heading", "source"],
  tokenize: (text) => [...indexTerms(text), ...codeTerms(text)],
  processTerm: (term) => term,
  searchOptions: { tokenize: (term) => [term], prefix: isPrefix, boost: { source: 0.5 } },
});
const entries = new Map<number, Entry>();
const byDocument = new Map<string, Entry[]>();
let lastId = 0;

function drop(id: string): void {
  for (const entry of byDocument.get(id) ?? []) {
    // `discard` would leave stale entries, so scores would differ from those of a node that never saw the document.
    index.remove(entry);
    entries.delete(entry.id);
  }
  byDocument.delete(id);
}

function put({ id, name, title, text, sections, unreadPages }: StoredDocument): void {
  drop(id);
  const source = `${name.replace(/\.[a-z]+$/i, "")} ${title === name ? "" : title}`;
  const clauseOf = findClauses(text, sections);
  const passages = Array.from(splitPassages(text, sections), (passage) => ({
    id: ++lastId,
    source,
    document: name,
    title,
    heading: passage.heading,
    clause: clauseOf(passage),
    page: passage.page,
    part: passage.part,
    text: passageText(text, passage, sections),
    unreadPages,
  }));
  // A heading with no text of its own is not indexed, because the passages under it already carry its words.
  const indexed = passages.filter(
    ({ text: own, heading }, at) =>
      own && !(isHeadingOnly(own) && passages[at + 1]?.heading?.startsWith(`${heading} > `)),
  );
  for (const entry of indexed) entries.set(entry.id, entry);
  index.addAll(indexed);
  byDocument.set(id, indexed);
}

function search(query: string, limit: number): SearchHit[] {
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
  const hits = index
    .search(
      {
        combineWith: "OR",
        queries: [...terms, ...codes, ...roots, { ...spellings, queries: [...spellings.queries, ...spelledRoots] }],
      },
      { boostTerm: weightOf, boostDocument: (id) => (isHeadingOnly(entries.get(id)?.text) ? TITLE_WEIGHT : 1) },
    )
    // The library multiplies a score by the number of matching terms, so several common words would outrank a rare one.
    .map(({ id, score, queryTerms: matched }) => ({ id, score: score / matched.length }))
    .sort((a, b) => b.score - a.score);
  // Ties are broken by document name, so that every node returns the same order.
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

serveRequests((request: IndexRequest): SearchHit[] => {
  if ("query" in request) return search(request.query, request.limit);
  if ("put" in request) put(request.put);
  else request.drop.forEach(drop);
  return [];
});
