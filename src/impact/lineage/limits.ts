/** Past any of these, a value is reported as not followed. Nothing is refused. */
export const LINEAGE_LIMITS = {
  /** Steps of work on one function's source. */
  steps: 300_000,
  /** Local helpers that are running at once. */
  helperDepth: 60,
  /** Items of a literal list that are followed one by one. */
  unrolledItems: 64,
  /** Characters of constant text that is kept, as it may be used for a key. */
  keyLength: 200,
  /** Keys in a path that is traced through functions, and how often one name may come up in it. */
  pathLength: 24,
  keyRepeats: 3,
  /** Distinct paths traced into one function's output, or out of its input. */
  pathsPerFunction: 1_000,
  /** Functions through which an output is followed to learn its fields. */
  outputDepth: 100,
};
