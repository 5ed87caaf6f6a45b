// The parts of a plan's sentence and facts.
import type { Plan } from "./method.ts";

/** Of a list in a sentence. The facts have the rest. */
const NAMED_IN_SENTENCE = 3;

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Such as "a, b, c and 2 more". */
export function someOf(names: string[]): string {
  const rest = names.length - NAMED_IN_SENTENCE;
  return new Intl.ListFormat("en-GB").format(rest > 1 ? [...names.slice(0, -rest), `${rest} more`] : names);
}

/** A label with no value is left out. */
export const factsOf = (facts: Record<string, string | number | null | undefined>): Plan["facts"] =>
  Object.entries(facts).flatMap(([label, value]): Plan["facts"] =>
    value === null || value === undefined ? [] : [[label, String(value)]],
  );
