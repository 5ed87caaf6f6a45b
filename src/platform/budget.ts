// A node has one budget for the bytes that it holds in flight, so that many large answers at once cannot exhaust its
// memory. Work that finds no room waits. One account at a time is exempt from the budget and never waits, so some work
// always finishes, and accounts that wait for each other's bytes cannot deadlock.
import { CountersignError } from "./errors.ts";
import { createKeyedSemaphore } from "./semaphore.ts";

/** What one request or one run holds of the budget. Work that holds an account must not wait for another account. */
export interface BudgetAccount {
  /** Waits until there is room for the bytes. Rejects with `cancelled` if the account is closed first. */
  take(bytes: number): Promise<void>;
  /** Takes the bytes if they fit in the budget now, and returns whether they did. */
  takeIfFree(bytes: number): boolean;
  /** Takes bytes that are already in memory, whether or not they fit. */
  count(bytes: number): void;
  give(bytes: number): void;
  /**
   * Waits for the account's turn, and returns the function that ends it. Answers that found no room take turns, or the
   * exempt account could receive any number of them at once.
   */
  takeTurn(): Promise<() => void>;
  /** The number of bytes that the account holds. */
  held(): number;
  /** Gives back all that the account holds. */
  close(): void;
}

export interface Budget {
  /** `onFirstUse` is called before the account first takes bytes or waits for them. */
  open(onFirstUse?: () => void): BudgetAccount;
  /** Whether any account is waiting for room. */
  isContended(): boolean;
}

interface Balance {
  held: number;
  isClosed: boolean;
}

interface Waiter extends PromiseWithResolvers<void> {
  balance: Balance;
  bytes: number;
}

const closedError = () => new CountersignError("cancelled", "The work that waited for this answer has ended.");

/** Creates a budget. All accounts together hold at most `size` bytes, plus whatever the exempt account holds. */
export function createBudget(size: number): Budget {
  /** The waiters, in the order of their arrival. */
  const waiters = new Set<Waiter>();
  const takeTurn = createKeyedSemaphore<Balance>(1);
  let total = 0;
  let exempt: Balance | undefined;

  const fits = (balance: Balance, bytes: number) =>
    total + bytes - (balance === exempt ? 0 : (exempt?.held ?? 0)) <= size;

  function add(balance: Balance, bytes: number) {
    balance.held += bytes;
    total += bytes;
  }

  /** A small need may pass a large one that does not fit. The large one is not starved, because it becomes exempt. */
  function serveWaiters() {
    if (total <= size || exempt?.held === 0) exempt = undefined;
    for (const waiter of waiters) {
      const { balance, bytes } = waiter;
      if (!fits(balance, bytes)) {
        exempt ??= balance;
        if (exempt !== balance) continue;
      }
      waiters.delete(waiter);
      add(balance, bytes);
      waiter.resolve();
    }
  }

  function open(onFirstUse?: () => void): BudgetAccount {
    const balance: Balance = { held: 0, isClosed: false };
    let isUsed = false;
    /** Returns whether the account may still take bytes. */
    function use() {
      if (!isUsed) onFirstUse?.();
      isUsed = true;
      return !balance.isClosed;
    }
    function give(bytes: number) {
      if (balance.held === 0) return;
      add(balance, -Math.min(bytes, balance.held));
      serveWaiters();
    }
    return {
      take(bytes) {
        if (!use()) return Promise.reject(closedError());
        const waiter = { ...Promise.withResolvers<void>(), balance, bytes };
        waiters.add(waiter);
        serveWaiters();
        return waiter.promise;
      },
      takeIfFree(bytes) {
        const isFree = use() && fits(balance, bytes);
        if (isFree) add(balance, bytes);
        return isFree;
      },
      count(bytes) {
        if (use()) add(balance, bytes);
      },
      give,
      takeTurn: () => takeTurn(balance),
      held: () => balance.held,
      close() {
        balance.isClosed = true;
        for (const waiter of waiters) {
          if (waiter.balance !== balance) continue;
          waiters.delete(waiter);
          waiter.reject(closedError());
        }
        give(balance.held);
      },
    };
  }

  return { open, isContended: () => waiters.size > 0 };
}
