export interface Line {
  change: "same" | "removed" | "added";
  text: string;
}

/** The search costs up to the number of lines times this. Past it, the changed part shows as removed and added whole. */
const MAX_EDITS = 1000;

const all = (change: Line["change"], texts: string[]): Line[] => texts.map((text) => ({ change, text }));

/** Myers' search for the fewest edits. Round `edits` holds how far into `a` each diagonal gets with that many. */
function fewestEdits(a: string[], b: string[]): Line[] | undefined {
  const rounds: Int32Array[] = [];
  const reached = (edits: number, diagonal: number) => rounds[edits]?.[diagonal + edits] ?? -1;
  const adds = (edits: number, diagonal: number) => reached(edits - 1, diagonal - 1) < reached(edits - 1, diagonal + 1);
  const start = (edits: number, diagonal: number) =>
    adds(edits, diagonal) ? reached(edits - 1, diagonal + 1) : reached(edits - 1, diagonal - 1) + 1;

  function wayBack(): Line[] {
    const parts: Line[][] = [];
    for (let edits = rounds.length - 1, diagonal = a.length - b.length; edits >= 0; edits--) {
      const from = start(edits, diagonal);
      parts.push(all("same", a.slice(from, reached(edits, diagonal))));
      if (edits === 0) break;
      const added = adds(edits, diagonal);
      parts.push(
        added ? all("added", b.slice(from - diagonal - 1, from - diagonal)) : all("removed", a.slice(from - 1, from)),
      );
      diagonal += added ? 1 : -1;
    }
    return parts.reverse().flat();
  }

  for (let edits = 0; edits <= MAX_EDITS; edits++) {
    const round = new Int32Array(2 * edits + 1);
    rounds.push(round);
    for (let diagonal = -edits; diagonal <= edits; diagonal += 2) {
      let x = start(edits, diagonal);
      while (x < a.length && a[x] === b[x - diagonal]) x++;
      round[diagonal + edits] = x;
      if (x === a.length && x - diagonal === b.length) return wayBack();
    }
  }
  return undefined;
}

export function compareLines(before: string, after: string): Line[] {
  const [a = [], b = []] = [before, after].map((text) => (text ? text.split("\n") : []));
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [removed, added] = [a.slice(head, a.length - tail), b.slice(head, b.length - tail)];
  return [
    ...all("same", a.slice(0, head)),
    ...(fewestEdits(removed, added) ?? [...all("removed", removed), ...all("added", added)]),
    ...all("same", a.slice(a.length - tail)),
  ];
}
