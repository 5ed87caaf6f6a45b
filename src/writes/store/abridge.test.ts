import { expect, test } from "vitest";
import { preparedRequestSchema } from "../../kinds/requests.ts";
import { abridge } from "./abridge.ts";

const asToolCall = (input: Record<string, unknown>) => ({ input, request: { tool: "pay", arguments: input } });

test("contents with no very long text are shown whole", () => {
  expect(abridge(asToolCall({ memo: "m".repeat(100_000) }))).toBeUndefined();
});

test("a very long text is cut, and the values beside it stay", () => {
  const shown = abridge(asToolCall({ file: "f".repeat(100_001), memo: "m".repeat(5000) }));
  expect(shown).toMatchObject({
    cut: "texts",
    input: { file: `${"f".repeat(200)}… (100001 characters)`, memo: "m".repeat(5000) },
  });
});

const tree = (depth: number): unknown => (depth === 0 ? "leaf" : [tree(depth - 1), tree(depth - 1), tree(depth - 1)]);

test.each([
  ["a long list", Array.from({ length: 50_000 }, (_unused, line) => ({ line }))],
  ["many keys", Object.fromEntries(Array.from({ length: 50_000 }, (_unused, line) => [`key${line}`, line]))],
  ["a deep tree", tree(10)],
  ["many texts", Array.from({ length: 40 }, () => "t".repeat(90_000))],
  ["a long key", { ["k".repeat(300_000)]: 1 }],
])("%s is cut to its first values, and the request keeps its form", (_what, body) => {
  const shown = abridge(asToolCall({ body, id: 7 }));
  expect(shown).toMatchObject({ cut: "values", input: { id: 7 }, request: { tool: "pay" } });
  expect(preparedRequestSchema.safeParse(shown?.request).success).toBe(true);
  expect(JSON.stringify(shown).length).toBeLessThan(20_000);
});
