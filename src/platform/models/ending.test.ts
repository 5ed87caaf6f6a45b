import { expect, test } from "vitest";
import { endingIn } from "./ending.ts";

test("a refusal counts also if it arrives whole, in a finished item", () => {
  const done = (...content) => ({ type: "response.output_item.done", item: { type: "message", content } });
  const text = { type: "output_text", text: "The total is" };
  expect(endingIn(done(text, { type: "refusal", refusal: "I cannot." }))).toBe("content-filter");
  expect(endingIn(done(text))).toBeUndefined();
});
