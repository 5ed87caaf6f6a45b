import { setTimeout as sleep } from "node:timers/promises";
import { CountersignError, messageOf } from "../errors.ts";

/**
 * Thrown when the store cannot be reached, or a session ends before it has answered. A statement or a commit may then
 * have taken effect. This is not a `CountersignError`, so that no code records it as a refusal or a system's failure.
 */
export class StoreUnavailable extends Error {
  constructor(cause: unknown) {
    super(`The store did not answer: ${messageOf(cause)}`, { cause });
  }
}

/** What a caller is told. The request may have committed something, so the message never says that it failed. */
export const storeUnavailableError = () =>
  new CountersignError(
    "unavailable",
    "Countersign's store did not answer. Try again in a moment. If this request changes something, it may have taken effect, so check first, or repeat a write with the same operationId.",
  );

const RETRY_MS = 250;
const GIVE_UP_MS = 30_000;

/**
 * Repeats `work` for a time while the store is unavailable. It is for storing a system's answer, which cannot be
 * asked for again. `work` must be safe to repeat after it has taken effect.
 */
export async function untilStored<Result>(work: () => Promise<Result>): Promise<Result> {
  for (const giveUpAt = Date.now() + GIVE_UP_MS; ; await sleep(RETRY_MS)) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof StoreUnavailable) || Date.now() > giveUpAt) throw error;
    }
  }
}
