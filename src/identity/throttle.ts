// Passwords and two-factor codes are counted in the store before they are checked, so neither parallel guesses, a
// restart nor a second node gives more of them.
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

export interface Asker {
  /** The network address that the request came from. */
  address?: string;
  /** There if the browser has signed in to this account before. */
  browser?: KnownBrowser | undefined;
}

interface Attempt extends Asker {
  email: string;
  purpose: "sign-in" | "link";
}

/** Each count's limit is a multiple of the tightest. A known browser shares no count with strangers. */
function counters({ purpose, email, address = "", browser }: Attempt) {
  const counter = (factor: number, ...of: string[]) => ({ key: digestOf([purpose, ...of]), factor });
  return browser
    ? [counter(1, "browser", email, browser.id), counter(5, "known browsers", email, browser.group)]
    : [counter(1, "pair", email, address), counter(5, "account", email), counter(20, "address", address)];
}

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

/** A right password or code does not count. */
export async function refundAttempt(db: Db, attempt: Attempt): Promise<void> {
  for (const { key } of counters(attempt)) {
    await db
      .updateTable("signInAttempts")
      .set((row) => ({ count: row("count", "-", 1) }))
      .where("key", "=", key)
      .execute();
  }
}

/** An app's code is accepted in its own half-minute, and in the one before and after. */
const CODE_ACCEPTED_SECONDS = 90;

/** A code that someone watched being typed must not work for them too (RFC 6238 section 5.2). The library would take it. */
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

export async function forgetOldAttempts(db: Db): Promise<void> {
  await db.deleteFrom("signInAttempts").where("windowEndsAt", "<=", Date.now()).execute();
}
