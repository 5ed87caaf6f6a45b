// In a lineage, a path is a list of steps. Each step is a key or a wildcard.
import { appendStep, parentPath } from "../../platform/field-paths.ts";
import { LINEAGE_LIMITS } from "./limits.ts";

/** The wildcard steps: any element of a list, each key in an iteration over keys, and a key computed at run time. */
export const ELEMENT = "[]";
export const ANY_KEY = "*";
export const COMPUTED_KEY = "[?]";
/** As the last step of a path, this stands for the size of the value before it. */
export const LENGTH = "length";

/**
 * The steps from a write's receipt, or from its id, to what `writes.outcome` and `writes.get` give. No key is taken for one,
 * because a key with a star is always quoted.
 */
export const OUTCOME = "*outcome";
export const RECEIPT = "*receipt";
export const WRITE_ID = "writeId";

export const isWriteStep = (step: string) => step === OUTCOME || step === RECEIPT;

/** Returns the part of a path that lies in the value itself, and not in a write that the value names. */
export function beforeWriteStep(path: string[]): string[] {
  const at = path.findIndex(isWriteStep);
  return at < 0 ? path : path.slice(0, at);
}

export const isIndex = (key: string) => /^\d+$/.test(key);

export const isWildcard = (step: string) => step === ELEMENT || step === ANY_KEY || step === COMPUTED_KEY;

/** Formats a path without a final `length`, because reading the size of a value is a read of that value. */
export const formatRead = (path: string[]): string => formatPath(path.at(-1) === LENGTH ? path.slice(0, -1) : path);

/** Formats steps as a path such as "lines[].amount". */
export const formatPath = (path: string[]): string =>
  path.map((step) => (step === COMPUTED_KEY ? ANY_KEY : step)).reduce(appendStep, "");

/** Returns a path's ancestors: "lines[]", "lines" and "" for "lines[].amount". */
export function ancestorPaths(path: string): string[] {
  const parent = parentPath(path);
  return parent === undefined ? [] : [parent, ...ancestorPaths(parent)];
}

/** Returns the index at which to cut a path that is too long, since recursive functions can extend one without end. */
export function cutoffIndex(path: string[]): number | undefined {
  if (path.length <= LINEAGE_LIMITS.keyRepeats) return undefined;
  const counts = new Map<string, number>();
  for (const [at, step] of path.entries()) {
    const count = isWildcard(step) ? 0 : (counts.get(step) ?? 0) + 1;
    if (count > LINEAGE_LIMITS.keyRepeats || at >= LINEAGE_LIMITS.pathLength) return at;
    counts.set(step, count);
  }
  return undefined;
}
