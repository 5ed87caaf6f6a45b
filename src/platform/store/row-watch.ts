// Lets requests wait until a row changes, whichever node changes it. All of a node's waiters on one table share one
// query at a time, so their number does not raise the load on the store. With no waiter, nothing runs.
import { setTimeout as sleep } from "node:timers/promises";
import type { Db } from "./store.ts";

const POLL_MS = 100;
const ROWS_PER_QUERY = 500;

interface Waiter {
  id: string;
  mark: string;
  isOver(): boolean;
  wake(): void;
}

/**
 * Returns a function that resolves when a row may have changed, or when `isOver` says so. `markOf` gives the part of a row
 * that is watched.
 */
export function createRowWatch<Row extends { id: string }>(
  read: (db: Db, ids: string[]) => Promise<Row[]>,
  markOf: (row: Row) => string,
) {
  const waitersByStore = new WeakMap<Db, Set<Waiter>>();

  async function readMarks(db: Db, waiters: Waiter[]): Promise<Map<string, string>> {
    // If the store fails, these waiters are woken, and each meets the failure in its own read.
    const rows = await read(db, [...new Set(waiters.map(({ id }) => id))]).catch(() => []);
    return new Map(rows.map((row) => [row.id, markOf(row)]));
  }

  async function poll(db: Db, waiters: Set<Waiter>) {
    while (waiters.size > 0) {
      await sleep(POLL_MS);
      const turn = waiters.values().take(ROWS_PER_QUERY).toArray();
      const marks = await readMarks(db, turn);
      for (const waiter of turn) {
        // A waiter whose row is unchanged goes to the back of the queue.
        waiters.delete(waiter);
        if (marks.get(waiter.id) === waiter.mark) waiters.add(waiter);
        else waiter.wake();
      }
      for (const waiter of waiters) if (waiter.isOver() && waiters.delete(waiter)) waiter.wake();
    }
    waitersByStore.delete(db);
  }

  return (db: Db, row: Row, isOver: () => boolean) =>
    new Promise<void>((wake) => {
      const waiter = { id: row.id, mark: markOf(row), isOver, wake };
      if (waitersByStore.get(db)?.add(waiter)) return;
      const waiters = new Set([waiter]);
      waitersByStore.set(db, waiters);
      void poll(db, waiters);
    });
}
