// The limits of a knowledge base. Lengths are in characters.
import type { Limits } from "../../platform/limits.ts";

export const PASSAGE_LENGTH = 1200;
/** A passage grows up to this length to end with a table's row. */
export const ROW_LENGTH = 6000;
export const PART_LENGTH = 20_000;
export const HEADING_LENGTH = 200;
export const MARKUP_DEPTH = 5000;
/** A CSS selector that counts siblings, such as `:nth-child`, is applied among at most this many nodes. */
export const COUNTED_SIBLINGS = 2000;
/** Tables may come to this many times the length of their source, plus `base`, once merged cells are repeated. */
export const TABLE_GROWTH = { times: 20, base: 1_000_000 };
export const NAME_LENGTH = 255;
export const QUERY_LENGTH = 500;
export const RESULTS = { usual: 5, most: 50 };

export const PARALLEL_READERS = 2;
export const READER_IDLE_SECONDS = 10;
export const INDEXER_IDLE_SECONDS = 60;
export const INDEXER_MB = 4096;
/** The most that one document's table headers may come to, once each passage of a table repeats its header. */
export const REPEATED_HEADERS_LENGTH = 1_000_000_000;
/** A segment of the index ends once it has one of these amounts, so that writing or deleting it takes little time. */
export const SEGMENT = { length: 200_000, passages: 500, terms: 5000 };
/** The length of the terms and postings that the segments on one shelf may have in all. */
export const SHELF_LENGTH = 1_000_000;
/**
 * PostgreSQL limits the size of a key, so a longer term is indexed as its start and a hash. It is still found whole, and
 * by any prefix within that start. A letter outside ASCII takes five characters of a key.
 */
export const TERM_KEY_LENGTH = 400;
/** The segments of an upload that has not finished in this time are deleted. */
export const UNFINISHED_INDEX_SECONDS = 3600;

/** Returns the time and memory that parsing one upload may take. */
export const readingLimits = ({ documentMb, upstreamSeconds }: Limits) => ({
  seconds: upstreamSeconds * 4,
  memoryMb: Math.max(256, documentMb * 16),
});
