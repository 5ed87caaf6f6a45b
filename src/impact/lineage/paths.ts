import { LINEAGE_LIMITS } from "./limits.ts";
import { ANY_KEY, COMPUTED_KEY, ELEMENT, isWildcard, LENGTH } from "./lineage.ts";

/** The size of a value is a read of that value, so a final `length` is left off. */
export const spell = (path: string[]): string => spellInFull(path.at(-1) === LENGTH ? path.slice(0, -1) : path);

/** "lines[].amount". */
export function spellInFull(path: string[]): string {
  return path
    .map((step, at) => (step === ELEMENT ? step : `${at > 0 ? "." : ""}${step === COMPUTED_KEY ? ANY_KEY : step}`))
    .join("");
}

/** "lines[].amount" lies under "lines" and "lines[]". */
export const parentsOf = (path: string) => Array.from(path.matchAll(/[.[]/g), ({ index }) => path.slice(0, index));

/** Functions that call each other can lengthen a path without end. This is where such a path is cut. */
export function endOf(path: string[]): number | undefined {
  if (path.length <= LINEAGE_LIMITS.keyRepeats) return undefined;
  const counts = new Map<string, number>();
  for (const [at, step] of path.entries()) {
    const count = isWildcard(step) ? 0 : (counts.get(step) ?? 0) + 1;
    if (count > LINEAGE_LIMITS.keyRepeats || at >= LINEAGE_LIMITS.pathLength) return at;
    counts.set(step, count);
  }
  return undefined;
}
