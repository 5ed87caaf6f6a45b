import { expect, test } from "vitest";
import { chooseThread } from "./placement.ts";

const [clerk, colleague, stranger] = [
  { orgId: "a", key: "a clerk" },
  { orgId: "a", key: "a colleague" },
  { orgId: "b", key: "b clerk" },
];
const thread = (fields) => ({ steps: 0, backlogMs: 0, isStalled: false, isPrivate: false, ...fields });
const stalledBy = (owner) => thread({ steps: 1, isStalled: true, reservedFor: owner });
const busy = (backlogMs) => thread({ steps: 9, backlogMs });

/** Returns the index of the chosen thread, "new" or "wait". There may be four threads, on two cores. */
function choose(threads, owner, request = {}) {
  const choice = chooseThread(threads, { owner, ...request }, { maxThreads: 4, cores: 2 });
  if (!choice) return "wait";
  return choice.thread === "new" ? "new" : threads.indexOf(choice.thread);
}
const apart = { isKeptApart: true };

test("ordinary runs share one thread, and spread over the cores when it falls behind", () => {
  expect([[], [busy(1)], [busy(50)], [busy(50), busy(20)]].map((all) => choose(all, clerk))).toEqual([
    "new",
    0,
    "new",
    1,
  ]);
});

test("an ordinary run keeps off a reserved thread while there can be another, and off a private one always", () => {
  const [reserved, own] = [thread({ reservedFor: clerk }), thread({ reservedFor: clerk, isPrivate: true })];
  expect(choose([reserved], stranger)).toBe("new");
  expect(choose([own, own, stalledBy(clerk), reserved], stranger)).toBe(3);
  expect(choose([own, own, stalledBy(clerk), stalledBy(colleague)], stranger)).toBe("wait");
});

test("a caller that is kept apart leaves the common threads alone, and gets at most half of all", () => {
  expect(choose([thread()], clerk, apart)).toBe("new");
  expect(choose([thread(), stalledBy(clerk), thread({ reservedFor: clerk })], clerk, apart)).toBe(2);
  expect(choose([thread(), stalledBy(clerk), stalledBy(clerk)], clerk, apart)).toBe("wait");
});

test("an organization gets at most three quarters, however many callers it has", () => {
  const threads = [thread(), stalledBy(clerk), stalledBy(clerk), stalledBy(colleague)];
  expect(choose(threads, { orgId: "a", key: "a third" })).toBe("wait");
  expect(choose(threads, stranger)).toBe(0);
});
