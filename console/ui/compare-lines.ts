import { diffArrays } from "diff";

export interface Line {
  change: "same" | "removed" | "added";
  text: string;
}

/**
 * The comparison takes time in proportion to the number of lines times the number of edits. With more edits than this,
 * the changed part is shown as removed whole and added whole.
 */
const MAX_EDITS = 1000;

const all = (change: Line["change"], texts: string[]): Line[] => texts.map((text) => ({ change, text }));

/** Compares two texts line by line, with the fewest changed lines. Every line of both texts is in the result. */
export function compareLines(before: string, after: string): Line[] {
  const [a = [], b = []] = [before, after].map((text) => (text ? text.split("\n") : []));
  // The common start and end are set aside, so that they show as unchanged even when there are too many edits.
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [removed, added] = [a.slice(head, a.length - tail), b.slice(head, b.length - tail)];
  const edits = diffArrays(removed, added, { maxEditLength: MAX_EDITS })?.flatMap((part) =>
    all(part.added ? "added" : part.removed ? "removed" : "same", part.value),
  );
  return [
    ...all("same", a.slice(0, head)),
    ...(edits ?? [...all("removed", removed), ...all("added", added)]),
    ...all("same", a.slice(a.length - tail)),
  ];
}
