// A search sees every upload and deletion that finished before it, on any node. It answers from the documents as they
// were at one moment, even if some are replaced while it runs.
import { createPause } from "../../../platform/pause.ts";
import type { Db } from "../../../platform/store/store.ts";
import { type Contents, readContents } from "./contents.ts";
import { readPostings } from "./postings.ts";
import { type Lookup, planLookups } from "./query.ts";
import { createRanking, type Ranked } from "./ranking.ts";
import type { Source, StoredPassage } from "./segment.ts";

type SearchHit = Source & StoredPassage & { score: number };

/** What each lookup has found: by the key of a term, and then by shelf, the term's postings. */
type Found = Map<Lookup, Map<string, Map<number, string>>>;

const TURN_MS = 3;

async function lookUp(db: Db, shelves: number[], found: Found): Promise<void> {
  const pause = createPause(TURN_MS);
  for (const [lookup, terms] of found)
    for await (const rows of readPostings(db, shelves, lookup)) {
      for (const { term, shelf, postings } of rows)
        terms.set(term, (terms.get(term) ?? new Map()).set(shelf, postings));
      await pause();
    }
}

async function rank(contents: Contents, found: Found, limit: number): Promise<Ranked[]> {
  const pause = createPause(TURN_MS);
  const ranking = createRanking(contents);
  for (const [lookup, terms] of found)
    for (const [key, byShelf] of terms) {
      ranking.add(key, [...byShelf.values()], lookup.terms);
      await pause();
    }
  return ranking.best(limit);
}

/** Reads the ranked passages, without those that have been deleted since. */
async function readHits(db: Db, ranked: Ranked[]): Promise<SearchHit[]> {
  if (ranked.length === 0) return [];
  const rows = await db
    .selectFrom("searchPassages")
    .innerJoin("searchSegments", "id", "segmentId")
    .select(["segmentId", "number", "passage", "source"])
    .where((row) => row.or(ranked.map(({ segmentId, number }) => row.and({ segmentId, number }))))
    .execute();
  return ranked.flatMap(({ segmentId, number, score }) => {
    const row = rows.find((each) => each.segmentId === segmentId && each.number === number);
    if (!row) return [];
    const { document, title, unreadPages }: Source = JSON.parse(row.source);
    const passage: StoredPassage = JSON.parse(row.passage);
    return { document, title, ...passage, unreadPages, score };
  });
}

const keepsAll = (before: Contents, after: Contents) =>
  before === after || before.segments.keys().every((id) => after.segments.has(id));

/** Returns the passages that best match the query, best first. */
export async function search(db: Db, connectionId: string, query: string, limit: number): Promise<SearchHit[]> {
  const found: Found = new Map(planLookups(query).map((lookup) => [lookup, new Map()]));
  let read: Contents | undefined;
  let contents = await readContents(db, connectionId);
  // A segment never changes, so its postings were read whole if it is still there afterwards. If one is gone, the search
  // goes on with the newer contents, and reads again only the shelves that have a new segment.
  for (;;) {
    const shelves = [...contents.segments].flatMap(([id, { shelf }]) => (read?.segments.has(id) ? [] : shelf));
    await lookUp(db, [...new Set(shelves)], found);
    [read, contents] = [contents, await readContents(db, connectionId)];
    if (!keepsAll(read, contents)) continue;
    const ranked = await rank(read, found, limit);
    const hits = await readHits(db, ranked);
    if (hits.length === ranked.length) return hits;
    contents = await readContents(db, connectionId);
    if (keepsAll(read, contents)) throw new Error(`The search index of ${connectionId} lacks a passage.`);
  }
}
