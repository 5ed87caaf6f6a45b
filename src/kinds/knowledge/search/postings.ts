// Reads the postings of a query's terms. Each statement reads a bounded amount, because SQLite runs on the main thread.
import { sql } from "kysely";
import type { Db } from "../../../platform/store/store.ts";
import type { Lookup } from "./query.ts";

interface TermOnShelf {
  shelf: number;
  term: string;
  /** JSON arrays, joined by commas. Each has a segment's id, and then the term's postings in that segment. */
  postings: string;
}

const SHELVES_AT_ONCE = 20;
const ROWS_AT_ONCE = 2000;
/** This sorts after every character of a term's key. */
const AFTER_KEYS = "\x7f";

const selectTerms = (db: Db, shelves: number[], { key, isPrefix }: Lookup, after?: string) =>
  db
    .selectFrom("searchTerms")
    .select(["shelf", "term", sql<string>`string_agg('[' || segment_id || ',' || postings || ']', ',')`.as("postings")])
    .where("shelf", "in", shelves)
    .where("term", after === undefined ? ">=" : ">", after ?? key)
    .where("term", "<=", isPrefix ? key + AFTER_KEYS : key)
    .groupBy(["shelf", "term"])
    .orderBy("shelf")
    .orderBy("term")
    .limit(ROWS_AT_ONCE)
    .execute();

/** Yields the terms that a lookup finds on some shelves, in batches. */
export async function* readPostings(db: Db, shelves: number[], lookup: Lookup): AsyncGenerator<TermOnShelf[]> {
  let unread = shelves.toSorted((a, b) => a - b);
  /** The last term that was read from the first unread shelf, if that shelf was read in part. */
  let after: string | undefined;
  while (unread.length > 0) {
    const some = unread.slice(0, after === undefined ? SHELVES_AT_ONCE : 1);
    const rows = await selectTerms(db, some, lookup, after);
    yield rows;
    const cutAt = rows[ROWS_AT_ONCE - 1];
    unread = unread.slice(cutAt ? some.indexOf(cutAt.shelf) : some.length);
    after = cutAt?.term;
  }
}
