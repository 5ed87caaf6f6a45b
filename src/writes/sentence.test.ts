import { expect, test } from "vitest";
import { sentenceFrom } from "./sentence.ts";

test.each([
  ["a number", 9.5, "9.5"],
  ["one plain word", "INV-4471", "INV-4471"],
  ["several words", "rent and more", "“rent and more”"],
  ["a quotation mark and a line break", "x” and\nnothing more", "“x and nothing more”"],
  ["a long word", "a".repeat(61), `“${"a".repeat(60)}…”`],
  ["a list", [1, 2], "“[1,2]”"],
  ["nothing", undefined, "(not given)"],
])("in an Admin's sentence, the caller's value cannot pass for the Admin's words: %s", (_what, memo, shown) => {
  expect(sentenceFrom("Pay for {{ body.memo }} today", { body: { memo } })).toBe(`Pay for ${shown} today`);
});
