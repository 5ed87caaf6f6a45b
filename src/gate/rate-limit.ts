// A rate limit is shared by all its callers on all nodes, and holds over any stretch of its length.
import { setTimeout as sleep } from "node:timers/promises";
import type { RateLimit } from "../catalog/connections.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Json } from "../platform/store/store.ts";
import type { Gate } from "./gate.ts";
import type { Place } from "./target.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    rateTurns: { key: string; times: Json<number[]> };
  }
}

/** Books the next free turn and gives its time, or refuses if that is more than `patienceSeconds` away. */
export function bookTurn(
  { store }: Gate,
  key: string,
  { calls, seconds }: RateLimit,
  patienceSeconds: number,
  whose: string,
): Promise<number> {
  return store.transaction(async (tx) => {
    const { times } = await tx
      .insertInto("rateTurns")
      .values({ key, times: "[]" })
      .onConflict((conflict) => conflict.column("key").doUpdateSet({ key }))
      .returning("times")
      .executeTakeFirstOrThrow();
    const now = Date.now();
    const next = Math.max(now, (times.at(-calls) ?? 0) + seconds * 1000);
    const wait = (next - now) / 1000;
    if (wait > patienceSeconds) {
      const retryAfterSeconds = Math.ceil(wait);
      const message = `${whose} allows ${calls} calls in ${seconds} s, and they are used up. Try again in ${retryAfterSeconds} s.`;
      throw new CountersignError("limit_exceeded", message, { retryAfterSeconds });
    }
    await tx
      .updateTable("rateTurns")
      .set({ times: JSON.stringify([...times, next].slice(-calls)) })
      .where("key", "=", key)
      .execute();
    return next;
  });
}

/** Waits for a turn under a connection's limit. */
export async function takeTurn(gate: Gate, { connection, endpoint }: Place, patienceSeconds: number): Promise<void> {
  if (!connection.rateLimit) return;
  const turn = await bookTurn(gate, endpoint.id, connection.rateLimit, patienceSeconds, connection.name);
  await sleep(Math.max(0, turn - Date.now()));
}
