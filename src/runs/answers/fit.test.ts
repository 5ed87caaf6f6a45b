import { expect, test } from "vitest";
import { CountersignError } from "../../platform/errors.ts";
import { fitAnswer, fitError } from "./fit.ts";

/** A caller outside any organization, for whom nothing is stored. */
const recipient = { owner: undefined, maxBytes: 32 * 1024 };
const origin = { sources: [] };

test("a small answer is passed on as it is", async () => {
  const answer = { status: "succeeded", output: "x".repeat(30_000) };
  expect(await fitAnswer(recipient, origin, answer)).toBe(answer);
});

test("an error keeps its code, message and small data, and says what was left out of the rest", async () => {
  const data = { cause: "rejected", rows: Array(9000).fill("row") };
  const error = await fitError(recipient, origin, new CountersignError("guard_refused", "It was refused.", data));
  expect(error.toJSON()).toEqual({
    code: "guard_refused",
    message: "It was refused.",
    data: { cause: "rejected", rows: expect.stringMatching(/left out 53 KB.*could not be kept.*9000 items/) },
  });
  expect(data.rows).toHaveLength(9000);
});

test("a large output leaves the way to the next page and earlier advice in the answer", async () => {
  const paging = { headers: {}, nextInput: { pageToken: "t".repeat(3000) } };
  const answer = await fitAnswer(recipient, origin, { output: "x".repeat(40_000), paging, next: "Tell your user." });
  expect(answer).toEqual({ paging, result: expect.any(Object), next: expect.stringMatching(/^Tell your user\. The/) });
});
