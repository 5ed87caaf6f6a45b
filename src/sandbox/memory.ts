// How much memory a run may use, and what it owes the node's budget of bytes in flight for it.
import type { BudgetAccount } from "../platform/budget.ts";
import { createStoppableClock } from "../platform/clock.ts";
import { type Limits, megabytes } from "../platform/limits.ts";

/** Parsed JSON takes up to this many times its length. The budget counts the length. */
const EXPANSION = 16;
/** A run that holds less than this is not counted. The limit on runs at once bounds those. */
const UNCOUNTED_BYTES = megabytes(2);

/** Returns a run's memory limit. Each whole megabyte of its largest answer or input raises the limit. */
export const memoryLimitMb = (limits: Limits, largestInput: number) =>
  limits.runMemoryMb + EXPANSION * Math.floor(largestInput / megabytes(1));

/** Returns the bytes that a run must hold of the budget. `heldBytes` is the memory of its machines and its journal. */
export function budgetFor(heldBytes: number, largestInput: number): number {
  // Rounding up spares a run that grows steadily from asking again at every step.
  const forMemory = heldBytes < UNCOUNTED_BYTES ? 0 : 2 ** Math.ceil(Math.log2(heldBytes / EXPANSION));
  return Math.max(forMemory, largestInput < megabytes(1) ? 0 : largestInput);
}

export type RunBudget = ReturnType<typeof createRunBudget>;

/** Keeps apart what a run holds for itself and what its reads hold while they arrive. All of it is in one account. */
export function createRunBudget(account: BudgetAccount) {
  const clock = createStoppableClock();
  let [own, needed] = [0, 0];

  /** Holds exactly this many bytes for the run, unless there is no room for them now. */
  function tryToHold(bytes: number): boolean {
    if (bytes > own && !account.takeIfFree(bytes - own)) return false;
    if (bytes < own) account.give(own - bytes);
    own = bytes;
    return true;
  }

  /** Returns an account for one call. When it is closed, its bytes pass to the run, along with the answer. */
  function forCall(): BudgetAccount {
    // A script's stage gives no answer to the sandbox, so nothing else would give back the last one's bytes.
    tryToHold(Math.min(own, needed));
    let held = 0;
    return {
      async take(bytes) {
        await clock.stopDuring(() => account.take(bytes));
        held += bytes;
      },
      takeIfFree(bytes) {
        const isFree = account.takeIfFree(bytes);
        if (isFree) held += bytes;
        return isFree;
      },
      count(bytes) {
        account.count(bytes);
        held += bytes;
      },
      takeTurn: account.takeTurn,
      give(bytes) {
        account.give(Math.min(bytes, held));
        held -= Math.min(bytes, held);
      },
      held: () => held,
      close() {
        own += held;
      },
    };
  }

  return {
    forCall,
    tryToHold(bytes: number): boolean {
      needed = bytes;
      return tryToHold(bytes);
    },
    async hold(bytes: number) {
      const lacking = bytes - own;
      await account.take(lacking);
      own += lacking;
    },
    /** How long the run's reads have waited for room. */
    waitedMs: () => Date.now() - clock.now(),
    close: account.close,
  };
}
