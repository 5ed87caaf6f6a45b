import { expect, test } from "vitest";
import { createGrouper } from "./grouper.ts";

test("items that arrive together share a group, up to its size, and never with another key", async () => {
  const groups: number[][] = [];
  const double = createGrouper<number, number>(2, async (group) => {
    groups.push(group);
    return group.map((each) => 2 * each);
  });
  const results = await Promise.all([double("a", 1), double("b", 2), double("a", 3), double("a", 4)]);
  expect(results).toEqual([2, 4, 6, 8]);
  expect(groups).toEqual([[1, 3], [2], [4]]);
});

test("items that a group left over begin the next one, and a failure fails only its own group", async () => {
  const firstOnly = createGrouper<string, string>(2, async ([first]) => {
    if (first === "bad") throw new Error("failed");
    return [first];
  });
  const results = await Promise.all(["a", "bad", "b", "c"].map((item) => firstOnly("", item).catch(() => "failed")));
  expect(results).toEqual(["a", "failed", "failed", "c"]);
});
