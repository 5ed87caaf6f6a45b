import { setImmediate as nextTurn } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createBudget } from "./budget.ts";

const isGranted = (taking: Promise<void>) => Promise.race([taking.then(() => true), nextTurn(false)]);

test("work that finds no room waits until bytes are given back, and a smaller need passes it", async () => {
  const budget = createBudget(10);
  const [first, exempt, large, small] = [budget.open(), budget.open(), budget.open(), budget.open()];
  await first.take(8);
  await exempt.take(8);
  const waiting = large.take(8);
  expect(await isGranted(waiting)).toBe(false);
  expect(await isGranted(small.take(2))).toBe(true);
  expect(budget.isContended()).toBe(true);
  first.give(8);
  expect(await isGranted(waiting)).toBe(true);
  expect(budget.isContended()).toBe(false);
});

test("an account that holds bytes and is idle does not stop a need larger than the whole budget", async () => {
  const budget = createBudget(10);
  await budget.open().take(1);
  expect(await isGranted(budget.open().take(50))).toBe(true);
});

test("however much one owner's accounts ask for and keep, another account is served", async () => {
  const asks = fc.array(fc.tuple(fc.integer({ min: 0, max: 4 }), fc.integer({ min: 1, max: 16 })), { maxLength: 20 });
  await fc.assert(
    fc.asyncProperty(asks, fc.integer({ min: 1, max: 16 }), async (steps, need) => {
      const budget = createBudget(40);
      const greedy = Array.from({ length: 5 }, () => budget.open({ owner: "greedy" }));
      for (const [index, bytes] of steps) void greedy[index].take(bytes);
      expect(await isGranted(budget.open({ owner: "other" }).take(need))).toBe(true);
    }),
  );
});

test("closing an account ends its wait, and it can take no more", async () => {
  const budget = createBudget(10);
  await budget.open().take(20);
  const account = budget.open();
  const waiting = account.take(20);
  account.close();
  await expect(waiting).rejects.toMatchObject({ code: "cancelled" });
  await expect(account.take(1)).rejects.toMatchObject({ code: "cancelled" });
  expect([account.takeIfFree(1), budget.isContended()]).toEqual([false, false]);
});

test("accounts that take in any steps all finish, and only one of them is ever beyond the budget", async () => {
  const steps = fc.array(fc.integer({ min: -20, max: 40 }), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(fc.array(steps, { minLength: 1, maxLength: 8 }), async (plans) => {
      const budget = createBudget(50);
      const accounts = plans.map((plan, n) => ({
        plan,
        account: budget.open({ owner: [undefined, "a", "b", "a"][n % 4] }),
      }));
      await Promise.all(
        accounts.map(async ({ plan, account }) => {
          for (const bytes of plan) {
            if (bytes < 0) account.give(-bytes);
            else await account.take(bytes);
            const held = accounts.map((each) => each.account.held());
            expect(held.reduce((sum, each) => sum + each) - Math.max(...held)).toBeLessThanOrEqual(50);
            await nextTurn();
          }
          account.close();
        }),
      );
    }),
  );
});
