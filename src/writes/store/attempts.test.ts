import { expect, test } from "vitest";
import { attemptsAfter } from "./attempts.ts";

const SETTLED = { settlement: { name: "Ada", outcome: "failed" } };

test.each([
  ["a write that was never sent has no attempt", ["approved", "pending", "expired"], []],
  ["an answer ends the attempt", ["approved", "sending", "sent"], ["sent"]],
  ["a late answer settles the same attempt", ["approved", "sending", "unknown", "sent"], ["sent"]],
  [
    "a person's finding leaves what Countersign saw",
    ["approved", "sending", "unknown", ["failed", SETTLED]],
    ["unknown"],
  ],
  [
    "a second attempt keeps the first",
    ["approved", "sending", "failed", "pending", "approved", "sending", "sent"],
    ["failed", "sent"],
  ],
  ["a restore adds the attempt that the store may have lost", ["approved", "unknown"], ["unknown"]],
])("%s", (_title, moves, statuses) => {
  let write = { status: "pending", decision: null, attempts: [] };
  for (const [status, update = {}] of moves.map((move) => [move].flat()))
    write = { ...write, status, attempts: attemptsAfter(write, status, update) };
  expect(write.attempts.map(({ number, status }) => [number, status])).toEqual(
    statuses.map((status, index) => [index + 1, status]),
  );
});
