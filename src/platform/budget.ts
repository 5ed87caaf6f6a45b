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

interface AccountSettings {
  /**
   * Name an owner for work that can hold bytes for minutes. One owner's accounts share half of the budget, under the same
   * rules, so they leave the rest either room or the exemption.
   */
  owner?: string;
  /** Called before the account first takes bytes or waits for them. */
  onFirstUse?: () => void;
}

export interface Budget {
  open(settings?: AccountSettings): BudgetAccount;
  /** Whether any account is waiting for room. */
  isContended(): boolean;
}

/** The whole budget, or one owner's share of it. */
interface Pot {
  size: number;
  total: number;
  exempt?: Balance | undefined;
}

interface Balance {
  owner: string | undefined;
  held: number;
  isClosed: boolean;
}

interface Waiter extends PromiseWithResolvers<void> {
  balance: Balance;
  bytes: number;
}

const closedError = () => new CountersignError("cancelled", "The work that waited for this answer has ended.");

const fits = ({ size, total, exempt }: Pot, balance: Balance, bytes: number) =>
  total + bytes - (balance === exempt ? 0 : (exempt?.held ?? 0)) <= size;

const needsExemption = ({ size, total, exempt }: Pot) => total > size && exempt?.held !== 0;

/**
 * Says whether an account may take the bytes. The first account that finds no room becomes exempt. An owner has only one
 * exempt account, in its share and in the whole, or two of them could take both the room and the exemption.
 */
function admits(whole: Pot, share: Pot | undefined, balance: Balance, bytes: number): boolean {
  if (!needsExemption(whole)) whole.exempt = undefined;
  if (share && share.exempt !== whole.exempt && !needsExemption(share)) share.exempt = undefined;
  if (share && !(fits(share, balance, bytes) && fits(whole, balance, bytes))) {
    share.exempt ??= balance;
    if (share.exempt !== balance) return false;
  }
  if (fits(whole, balance, bytes)) return true;
  whole.exempt ??= balance;
  return whole.exempt === balance;
}

/** Creates a budget. All accounts together hold at most `size` bytes, plus whatever the exempt account holds. */
export function createBudget(size: number): Budget {
  /** The waiters, in the order of their arrival. */
  const waiters = new Set<Waiter>();
  const takeTurn = createKeyedSemaphore<Balance>(1);
  const whole: Pot = { size, total: 0 };
  const shares = new Map<string, Pot>();

  function shareOf({ owner }: Balance): Pot | undefined {
    if (owner !== undefined && !shares.has(owner)) shares.set(owner, { size: size / 2, total: 0 });
    return owner === undefined ? undefined : shares.get(owner);
  }

  function add(balance: Balance, bytes: number) {
    const share = shareOf(balance);
    balance.held += bytes;
    whole.total += bytes;
    if (share) share.total += bytes;
    if (share?.total === 0 && balance.owner !== undefined) shares.delete(balance.owner);
  }

  /** A small need may pass a large one that does not fit. The large one is not starved, because it becomes exempt. */
  function serveWaiters() {
    for (const waiter of waiters) {
      const { balance, bytes } = waiter;
      if (!admits(whole, shareOf(balance), balance, bytes)) continue;
      waiters.delete(waiter);
      add(balance, bytes);
      waiter.resolve();
    }
  }

  function open({ owner, onFirstUse }: AccountSettings = {}): BudgetAccount {
    const balance: Balance = { owner, held: 0, isClosed: false };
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
        const isFree = use() && [whole, shareOf(balance) ?? whole].every((pot) => fits(pot, balance, bytes));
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
