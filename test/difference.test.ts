import * as fc from "fast-check";
import { expect, test } from "vitest";
import { compareLines } from "../console/ui/compare-lines.ts";

const without = (lines, left) => lines.flatMap(({ change, text }) => (change === left ? [] : text));

const inCommon = ([first, ...rest], b) => {
  if (first === undefined) return 0;
  const at = b.indexOf(first);
  return Math.max(inCommon(rest, b), at < 0 ? 0 : 1 + inCommon(rest, b.slice(at + 1)));
};

test("a difference holds both texts whole, with the fewest changed lines", () => {
  const text = fc.array(fc.constantFrom("a", "b", "c", "d"), { maxLength: 9 });
  fc.assert(
    fc.property(text, text, (a, b) => {
      const lines = compareLines(a.join("\n"), b.join("\n"));
      expect([without(lines, "added"), without(lines, "removed")]).toEqual([a, b]);
      expect(lines.filter(({ change }) => change === "same")).toHaveLength(inCommon(a, b));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("long texts with nothing in common are shown as removed and added whole", () => {
  const [a, b] = ["a", "b"].map((prefix) => Array.from({ length: 50_000 }, (_, at) => prefix + at).join("\n"));
  const lines = compareLines(a, b);
  expect([without(lines, "added").join("\n") === a, without(lines, "removed").join("\n") === b]).toEqual([true, true]);
});

test("empty lines are kept, and a replaced line is shown as removed and then added", () => {
  expect(compareLines("a\n\nb\n", "c\n\nd\n").map(({ change, text }) => `${change} ${text}`)).toEqual([
    "removed a",
    "added c",
    "same ",
    "removed b",
    "added d",
    "same ",
  ]);
});
