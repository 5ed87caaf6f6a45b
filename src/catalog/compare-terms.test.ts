import { expect, test } from "vitest";
import { compareTerms } from "./compare-terms.ts";

const amount = (schema, required = ["amount"]) => ({
  narrow: { type: "object", required: ["body"], properties: { body: { required, properties: { amount: schema } } } },
});
const rate = (calls, seconds) => ({ rateLimit: { calls, seconds } });
const atMost500 = amount({ maximum: 500 });

test.each([
  [atMost500, {}, ["lifted"]],
  [{}, atMost500, ["added"]],
  [atMost500, amount({ maximum: 5000 }), ["loosened"]],
  [atMost500, amount({ maximum: 50 }), ["tightened"]],
  [atMost500, amount({ exclusiveMaximum: 500 }), ["tightened"]],
  [atMost500, amount({ allOf: [{ maximum: 500 }, { maximum: 900 }], title: "Cap" }), []],
  [atMost500, amount({ maximum: 500 }, []), ["lifted"]],
  [amount({ minimum: 5 }), amount({ minimum: 1 }), ["loosened"]],
  [amount({ enum: [1, 2] }), amount({ enum: [2, 1, 3] }), ["loosened"]],
  [amount({ pattern: "^1" }), amount({ pattern: "^2" }), ["changed"]],
  [{ fixed: { id: "A" } }, { fixed: { id: "B" } }, ["changed"]],
  [{ fixed: { id: "A" } }, { narrow: { required: ["id"], properties: { id: { enum: ["A", "B"] } } } }, ["loosened"]],
  [rate(10, 60), rate(100, 60), ["loosened"]],
  [rate(10, 60), rate(10, 3600), ["tightened"]],
  [rate(10, 60), rate(20, 3600), ["changed"]],
  [{ ...atMost500, ...rate(1, 1) }, { fixed: { id: "A" }, ...atMost500 }, ["lifted", "added"]],
])("from %j to %j is %j", (before, after, changes) => {
  expect(compareTerms(before, after).map(({ change }) => change)).toEqual(changes);
});

test("a limit behind a reference is compared too", () => {
  const capped = (maximum) => ({ narrow: { properties: { n: { $ref: "#/$defs/cap" } }, $defs: { cap: { maximum } } } });
  expect(compareTerms(capped(5), capped(9))).toEqual([
    { change: "loosened", before: "n is at most 5", after: "n is at most 9" },
  ]);
});
