import { expect, test } from "vitest";
import { type Activity, findStalled } from "./stalled.ts";

const OBSERVER = { nodeId: "here", open: new Map([[1, {}]]), silenceMs: 5000, abandonedAfterMs: 30_000 };

const transaction = (
  pid: number,
  nodeId: string,
  waitsFor: string | null,
  seconds: number,
  ...blockedBy: number[]
) => ({
  ...{ pid, nodeId, sessionId: pid, waitsFor, blockedBy },
  quietMs: seconds * 1000,
});
const waiter = transaction(1, "here", "Lock", 1, 2);
const ended = (...all: Activity[]) => findStalled(all, OBSERVER).map(({ pid }) => pid);

test("a silent node's transaction is ended once it has kept this node waiting, with those that queue behind it", () => {
  const [holder, queued] = [transaction(2, "frozen", "Client", 5), transaction(3, "frozen", "Lock", 5, 2)];
  expect(ended(waiter, holder, queued, transaction(4, "third", "Lock", 5, 2))).toEqual([3, 2]);
  expect(ended(waiter, { ...holder, quietMs: 4900 }, queued)).toEqual([]);
});

test("a busy node's transaction that this node does not wait for is left alone until it counts as abandoned", () => {
  const ownWaiter = transaction(3, "busy", "Lock", 29, 2);
  expect(ended(transaction(2, "busy", "Client", 29), ownWaiter)).toEqual([]);
  expect(ended(transaction(2, "busy", "Client", 30))).toEqual([2]);
});

test.each([null, "IO", "Lock"])("a statement that PostgreSQL works on (%s) may take any time", (waitsFor) => {
  expect(ended(waiter, transaction(2, "other", waitsFor, 3600))).toEqual([]);
});

test("a node ends its own transaction only if it has dropped the session", () => {
  expect(ended(transaction(1, "here", "Client", 3600), transaction(2, "here", "Client", 0))).toEqual([2]);
});
