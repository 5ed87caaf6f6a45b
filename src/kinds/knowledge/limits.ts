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
export const INDEX_IDLE_SECONDS = 3600;
export const INDEX_MB = 4096;

/** Returns the time and memory that parsing one upload may take. */
export const readingLimits = ({ documentMb, upstreamSeconds }: Limits) => ({
  seconds: upstreamSeconds * 4,
  memoryMb: Math.max(256, documentMb * 16),
});
