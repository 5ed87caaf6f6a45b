// A process can be frozen at any point, by a signal, a paused machine or a full swap, while other nodes revoke what it
// was about to send. So nothing is sent on an authorization from before a pause: it is checked again first.
import type { Refusal } from "./errors.ts";
import { publicError } from "./logger.ts";

const TICK_MS = 250;
/** A longer gap between two ticks is a pause. A busy event loop counts too, which costs only a second check. */
const PAUSE_MS = 1000;
/** An authorization may rest on what was read from the store up to this long before its permit was made. */
const READ_BEFORE_MS = 15_000;

let lastTick = { at: performance.now(), date: Date.now() };
let lastPauseEnded = Number.NEGATIVE_INFINITY;

/** Returns when the last pause ended. It looks at the clocks itself, because the timer may not have run since. */
function noticePause(): number {
  const now = { at: performance.now(), date: Date.now() };
  // Only the date advances while the machine is suspended.
  if (Math.max(now.at - lastTick.at, now.date - lastTick.date) > PAUSE_MS) lastPauseEnded = now.at;
  lastTick = now;
  return lastPauseEnded;
}
setInterval(noticePause, TICK_MS).unref();

export interface Permit {
  /** Whether the process has run without a pause since the call was last authorized. Ask just before the first byte. */
  isCurrent(): boolean;
  /** Authorizes the call again if the permit is not current, and throws a `CountersignError` if it may not go on. */
  confirm(): Promise<void>;
}

/** Runs `work`, which has just been authorized. `check` authorizes it again. */
export async function withPermit<Result>(
  check: () => Promise<Refusal>,
  work: (permit: Permit) => Promise<Result>,
): Promise<Result> {
  let checkedAt = performance.now() - READ_BEFORE_MS;
  const isCurrent = () => noticePause() < checkedAt;
  async function confirm() {
    while (!isCurrent()) {
      const began = performance.now();
      const refusal = await check().catch(publicError);
      if (refusal) throw refusal;
      checkedAt = Math.max(checkedAt, began);
    }
  }
  try {
    return await work({ isCurrent, confirm });
  } finally {
    // A session that this call opened may outlive it, and must not depend on it.
    checkedAt = Number.POSITIVE_INFINITY;
  }
}
