import { setImmediate } from "node:timers/promises";

/** Gives a result for each item, in order. It may stop after one or more items, and the rest then begin the next group. */
type HandleGroup<Item, Result> = (group: [Item, ...Item[]]) => Promise<Result[]>;

/**
 * Lets concurrent callers share a costly step, such as a commit. For each key, one group is handled at a time, and the items
 * that arrive meanwhile form the next group. Other work gets a turn of the event loop before each group. If handling a
 * group fails, each of its items fails.
 */
export function createGrouper<Item, Result>(maxItems: number, handle: HandleGroup<Item, Result>) {
  type Waiter = { item: Item; resolve(result: Result): void; reject(error: unknown): void };
  const waitingByKey = new Map<string, Waiter[]>();

  async function drain(key: string, waiting: Waiter[]) {
    for (let [first] = waiting; first; [first] = waiting) {
      await setImmediate();
      const others = waiting.slice(1, maxItems).map(({ item }) => item);
      try {
        for (const result of await handle([first.item, ...others])) waiting.shift()?.resolve(result);
      } catch (error) {
        for (const { reject } of waiting.splice(0, 1 + others.length)) reject(error);
      }
    }
    waitingByKey.delete(key);
  }

  return (key: string, item: Item) =>
    new Promise<Result>((resolve, reject) => {
      const waiting = waitingByKey.get(key) ?? [];
      waiting.push({ item, resolve, reject });
      if (waitingByKey.has(key)) return;
      waitingByKey.set(key, waiting);
      void drain(key, waiting);
    });
}
