import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { createBudget } from "./budget.ts";
import { megabytes } from "./limits.ts";
import { createMeter, SMALL_ANSWER_BYTES } from "./meter.ts";

const LIMIT = megabytes(16);

async function fullBudget() {
  const budget = createBudget(1);
  const exempt = budget.open();
  await exempt.take(LIMIT);
  return { budget, exempt };
}

test("a small answer is free, and one of unknown length keeps only the room that it needed", async () => {
  const account = createBudget(megabytes(40)).open();
  const meter = createMeter(account);
  for (const bytes of [SMALL_ANSWER_BYTES, megabytes(1)]) {
    const room = meter.openRoom(LIMIT);
    expect(room.tryFit(bytes)).toBe(true);
    room.settle(bytes);
  }
  expect([account.held(), meter.charged()]).toEqual([megabytes(1), megabytes(1)]);
});

test("an answer that breaks off while it waits keeps nothing, and the wait is not on the clock", async () => {
  const { budget, exempt } = await fullBudget();
  const account = budget.open();
  const meter = createMeter(account);
  const room = meter.openRoom(LIMIT);
  const waiting = room.fit(LIMIT, true);
  const stoppedAt = meter.now();
  await sleep(5);
  expect(meter.now()).toBe(stoppedAt);
  room.settle(0);
  exempt.close();
  await waiting;
  expect(account.held()).toBe(0);
});

test("the exempt account receives its answers one at a time", async () => {
  const { exempt } = await fullBudget();
  const [first, second] = [createMeter(exempt).openRoom(LIMIT), createMeter(exempt).openRoom(LIMIT)];
  await first.fit(LIMIT, true);
  const waiting = second.fit(LIMIT, true);
  await nextTurn();
  expect(second.size()).toBe(SMALL_ANSWER_BYTES);
  first.settle(LIMIT);
  await waiting;
  expect(second.size()).toBe(LIMIT);
});
