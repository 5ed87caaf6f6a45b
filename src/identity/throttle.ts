// Limits guesses at passwords and two-factor codes. An attempt is counted in the store before it is checked, so
// parallel requests, a restart or a second node gain no extra guesses.
import { CountersignError } from "../platform/errors.ts";
import { digestOf } from "../platform/json.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import type { Db, Store } from "../platform/store/store.ts";
import type { KnownBrowser } from "./known-browsers.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    signInAttempts: { key: string; count: number; windowEndsAt: number };
  }
}

/** Where an attempt came from. */
export interface AttemptSource {
  /** The network address that the request came from. */
  address?: string;
  /** Set if the browser has signed in to this account before. */
  browser?: KnownBrowser | undefined;
}

interface Attempt extends AttemptSource {
  email: string;
  purpose: "sign-in" | "link";
}

/**
 * Lists the counters that an attempt increments. Each counter's limit is `factor` times the `signInAttempts` limit. A
 * known browser shares no counter with strangers.
 */
function counters({ purpose, email, address = "", browser }: Attempt) {
  const counter = (factor: number, ...of: string[]) => ({ key: digestOf([purpose, ...of]), factor });
  return browser
    ? [counter(1, "browser", email, browser.id), counter(5, "known browsers", email, browser.group)]
    : [counter(1, "pair", email, address), counter(5, "account", email), counter(20, "address", address)];
}

/** Counts an attempt, or throws `too_many_attempts` if any of its counters is at its limit. */
export async function countAttempt(store: Store, limits: Limits, attempt: Attempt): Promise<void> {
  await store.transaction(async (tx) => {
    for (const { key, factor } of counters(attempt)) {
      await tx.deleteFrom("signInAttempts").where("key", "=", key).where("windowEndsAt", "<=", Date.now()).execute();
      const { count, windowEndsAt } = await tx
        .insertInto("signInAttempts")
        .values({ key, count: 1, windowEndsAt: secondsFromNow(limits.signInWindowSeconds) })
        .onConflict((conflict) =>
          conflict.column("key").doUpdateSet((row) => ({ count: row("signInAttempts.count", "+", 1) })),
        )
        .returningAll()
        .executeTakeFirstOrThrow();
      if (count > limits.signInAttempts * factor) {
        const retryAfterSeconds = Math.ceil((windowEndsAt - Date.now()) / 1000);
        const message = `Too many wrong passwords or codes. Try again in ${Math.ceil(retryAfterSeconds / 60)} min.`;
        throw new CountersignError("too_many_attempts", message, { retryAfterSeconds });
      }
    }
  });
}

/** Takes back the count of an attempt whose password or code was right. */
export async function refundAttempt(db: Db, attempt: Attempt): Promise<void> {
  for (const { key } of counters(attempt)) {
    await db
      .updateTable("signInAttempts")
      .set((row) => ({ count: row("count", "-", 1) }))
      .where("key", "=", key)
      .execute();
  }
}

/** An authenticator app's code is accepted in its own 30 seconds, and in the 30 seconds before and after. */
const CODE_ACCEPTED_SECONDS = 90;

/**
 * Records a two-factor code as used, and throws if it was used before. Someone who watched it being typed must not be
 * able to reuse it (RFC 6238 section 5.2), which the sign-in library would allow.
 */
export async function spendCode(db: Db, email: string, code: string): Promise<void> {
  const windowEndsAt = secondsFromNow(CODE_ACCEPTED_SECONDS);
  const { numInsertedOrUpdatedRows } = await db
    .insertInto("signInAttempts")
    .values({ key: digestOf(["code", email, code]), count: 1, windowEndsAt })
    .onConflict((conflict) =>
      conflict.column("key").doUpdateSet({ windowEndsAt }).where("signInAttempts.windowEndsAt", "<=", Date.now()),
    )
    .executeTakeFirstOrThrow();
  if (!numInsertedOrUpdatedRows)
    throw new CountersignError("unauthenticated", "This code has been tried already. Wait for the next one.");
}

export async function deleteOldAttempts(db: Db): Promise<void> {
  await db.deleteFrom("signInAttempts").where("windowEndsAt", "<=", Date.now()).execute();
}
