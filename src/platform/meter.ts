// Charges the answers of one read to the node's budget while they arrive. A small answer is free, and never waits. The
// time that a large answer waits for room is not the system's, so it does not count towards the read's timeout.
import type { BudgetAccount } from "./budget.ts";
import { createStoppableClock } from "./clock.ts";

/** An answer of up to this many bytes is small. */
export const SMALL_ANSWER_BYTES = 256 * 1024;
/** An answer of unknown length takes its room in a few big steps, because half-read answers can only wait. */
const GROWTH = 8;

/** The room that one answer has in the budget. */
export interface Room {
  /** The number of bytes that there is room for. */
  size(): number;
  /** Makes room for this many bytes in all, if that needs no wait. `isTotal` says that no more will follow. */
  tryFit(bytes: number, isTotal?: boolean): boolean;
  /** Waits until there is room. Rejects if the account is closed first. */
  fit(bytes: number, isTotal?: boolean): Promise<void>;
  /** Ends the answer, and gives back the room that it does not need. */
  settle(bytes: number): void;
}

export interface Meter {
  /** Opens the room for an answer of at most `limit` bytes. The caller must settle it. */
  openRoom(limit: number): Room;
  /** Charges an answer that could not wait, because it shares its stream with others. */
  count(bytes: number): void;
  /** The number of bytes charged so far. */
  charged(): number;
  /** The time in milliseconds, on a clock that stands still while an answer waits for room. */
  now(): number;
}

const UNLIMITED: Room = {
  size: () => Number.POSITIVE_INFINITY,
  tryFit: () => true,
  fit: async () => {},
  settle() {},
};

/** The meter of a request that never waits, such as a write, whose outcome must not be lost to a wait. */
export const UNMETERED: Meter = { openRoom: () => UNLIMITED, count() {}, charged: () => 0, now: () => Date.now() };

export function createMeter(account: BudgetAccount): Meter {
  let charged = 0;
  const clock = createStoppableClock();

  function openRoom(limit: number): Room {
    let held = 0;
    /** The bytes that the answer keeps, once it has ended. */
    let kept: number | undefined;
    let turn: Promise<() => void> | undefined;
    const size = () => Math.max(held, SMALL_ANSWER_BYTES);
    const sizeFor = (bytes: number, isTotal = false) => Math.min(limit, Math.max(bytes, isTotal ? 0 : size() * GROWTH));

    function hold(bytes: number) {
      charged += bytes - held;
      held = bytes;
    }
    function settle(bytes: number) {
      kept ??= bytes > SMALL_ANSWER_BYTES ? Math.min(bytes, held) : 0;
      if (held > kept) account.give(held - kept);
      hold(kept);
      void turn?.then((end) => end());
      turn = undefined;
    }
    return {
      size,
      settle,
      tryFit(bytes, isTotal) {
        if (bytes <= size()) return true;
        const wanted = sizeFor(bytes, isTotal);
        const fits = account.takeIfFree(wanted - held);
        if (fits) hold(wanted);
        return fits;
      },
      fit: (bytes, isTotal) =>
        clock.stopDuring(async () => {
          turn ??= account.takeTurn();
          await turn;
          const more = kept === undefined ? sizeFor(bytes, isTotal) - held : 0;
          if (more > 0) await account.take(more).then(() => hold(held + more));
          // The answer may have broken off during the wait.
          if (kept !== undefined) settle(kept);
        }),
    };
  }

  return {
    openRoom,
    count(bytes) {
      if (bytes <= SMALL_ANSWER_BYTES) return;
      account.count(bytes);
      charged += bytes;
    },
    charged: () => charged,
    now: clock.now,
  };
}
