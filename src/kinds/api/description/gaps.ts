// Tells an Admin where a description refers to something that is not there, and what was done in its place.
import type { Candidate } from "../../definition.ts";

const EFFECTS = {
  value: "Part of the input is not checked, and accepts any value.",
  body: "The body is not checked, and is sent as JSON.",
  parameter: "A parameter was left out.",
  response: "Part of the response is not described.",
};

/** The part of an operation that a broken reference stood for. */
export type Gap = keyof typeof EFFECTS;

const REVIEWED_GAPS = 5;

/** Collects the gaps of one operation after another. */
export function createGaps() {
  const current = new Map<string, { gap: Gap; reason: string }>();
  const operationsByGap = new Map<string, string[]>();
  return {
    add: (gap: Gap, reason: string) => void current.set(`${EFFECTS[gap]} ${reason}`, { gap, reason }),
    /** Says why each reference that the current operation has met is broken. */
    reasons: (): string[] => [...current.values()].map(({ reason }) => reason),
    /** Ends an operation, and returns the warnings about its input. */
    take(operation: string): NonNullable<Candidate["review"]> {
      const found = [...current];
      current.clear();
      for (const [message] of found) {
        if (!operationsByGap.has(message)) operationsByGap.set(message, []);
        operationsByGap.get(message)?.push(operation);
      }
      return found
        .filter(([, { gap }]) => gap !== "response")
        .slice(0, REVIEWED_GAPS)
        .map(([message]) => ({ code: "broken_reference", message }));
    },
    /** Returns one warning for each gap in the whole description. */
    warnings: (): string[] =>
      [...operationsByGap].map(([message, [first, ...others]]) => {
        return `${first}${others.length > 0 ? ` and ${others.length} more` : ""}: ${message}`;
      }),
  };
}
