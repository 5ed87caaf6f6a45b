// A rate limit is a sliding window, kept in the store so that all callers on all nodes share it.

import { setTimeout as sleep } from "node:timers/promises";
import type { RateLimit } from "../catalog/connections.ts";
import type { ResolvedConnection } from "../catalog/resolve.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Store } from "../platform/store/store.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    rateTurns: { key: string; times: Json<number[]> };
  }
}

interface Reservation {
  key: string;
  limit: RateLimit;
  /** Names the limit in the error message. */
  owner: string;
  maxWaitSeconds: number;
}

/** Reserves the next free slot and returns its time. Throws `limit_exceeded` if that is over `maxWaitSeconds` away. */
export function reserveSlot(store: Store, { key, limit, owner, maxWaitSeconds }: Reservation): Promise<number> {
  const { calls, seconds } = limit;
  return store.transaction(async (tx) => {
    // If the row exists, the update changes nothing and only locks it.
    const { times } = await tx
      .insertInto("rateTurns")
      .values({ key, times: "[]" })
      .onConflict((conflict) => conflict.column("key").doUpdateSet({ key }))
      .returning("times")
      .executeTakeFirstOrThrow();
    const now = Date.now();
    const slot = Math.max(now, (times.at(-calls) ?? 0) + seconds * 1000);
    const waitSeconds = (slot - now) / 1000;
    if (waitSeconds > maxWaitSeconds) {
      const retryAfterSeconds = Math.ceil(waitSeconds);
      const message = `${owner} allows ${calls} calls in ${seconds} s, and they are used up. Try again in ${retryAfterSeconds} s.`;
      throw new CountersignError("limit_exceeded", message, { retryAfterSeconds });
    }
    const latest = JSON.stringify([...times, slot].slice(-calls));
    await tx.updateTable("rateTurns").set({ times: latest }).where("key", "=", key).execute();
    return slot;
  });
}

/** Waits for a slot under the connection's rate limit, if it has one. */
export async function waitForRateLimit(store: Store, resolved: ResolvedConnection, maxWaitSeconds: number) {
  const { rateLimit: limit, name: owner } = resolved.connection;
  if (!limit) return;
  const slot = await reserveSlot(store, { key: resolved.endpoint.id, limit, owner, maxWaitSeconds });
  await sleep(Math.max(0, slot - Date.now()));
}
