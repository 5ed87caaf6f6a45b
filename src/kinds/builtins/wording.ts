// Formats the parts of a plan's sentence and facts.
import type { Plan } from "./method.ts";

/** How many items of a list a sentence names. The facts list all of them. */
const NAMED_IN_SENTENCE = 3;

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Lists the first few names, as in "a, b, c and 2 more". */
export function shortList(names: string[]): string {
  const rest = names.length - NAMED_IN_SENTENCE;
  return new Intl.ListFormat("en-GB").format(rest > 1 ? [...names.slice(0, -rest), `${rest} more`] : names);
}

/** Turns an object into a plan's facts, leaving out labels that have no value. */
export const toFacts = (facts: Record<string, string | number | null | undefined>): Plan["facts"] =>
  Object.entries(facts).flatMap(([label, value]): Plan["facts"] =>
    value === null || value === undefined ? [] : [[label, String(value)]],
  );
