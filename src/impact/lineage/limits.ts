/** Limits on the analysis. Beyond any of them, a value is reported as not followed. No source is ever refused. */
export const LINEAGE_LIMITS = {
  /** The steps of work that may be spent on one function's source. */
  steps: 300_000,
  /** The depth of nested calls to the source's own functions. */
  helperDepth: 60,
  /** The length up to which a loop over a list literal is unrolled. */
  unrolledItems: 64,
  /** The length up to which a constant string is tracked, since it may be used as a key. */
  keyLength: 200,
  /** The number of keys in a path that is traced through functions, and how often one key may repeat in it. */
  pathLength: 24,
  keyRepeats: 3,
  /** The number of distinct paths that are traced into one function's output, or out of its input. */
  pathsPerFunction: 1_000,
  /** The depth of calls through which an output is followed to learn its fields. */
  outputDepth: 100,
};
