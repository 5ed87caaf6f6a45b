import { LINEAGE_LIMITS } from "./limits.ts";
import { ANY_KEY, COMPUTED_KEY, ELEMENT, isWildcard, LENGTH } from "./lineage.ts";

/** Formats a path without a final `length`, because reading the size of a value is a read of that value. */
export const formatRead = (path: string[]): string => formatPath(path.at(-1) === LENGTH ? path.slice(0, -1) : path);

/** Formats steps as a path such as "lines[].amount". */
export function formatPath(path: string[]): string {
  return path
    .map((step, at) => (step === ELEMENT ? step : `${at > 0 ? "." : ""}${step === COMPUTED_KEY ? ANY_KEY : step}`))
    .join("");
}

/** Returns a path's ancestors: "lines" and "lines[]" for "lines[].amount". */
export const ancestorPaths = (path: string) => Array.from(path.matchAll(/[.[]/g), ({ index }) => path.slice(0, index));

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
