// A connection's rate limit is shared by all its callers on all nodes, and holds over any stretch of its length.
import { setTimeout as sleep } from "node:timers/promises";
import { CountersignError } from "../platform/errors.ts";
import type { Json } from "../platform/store/store.ts";
import type { Gate } from "./gate.ts";
import type { Place } from "./target.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    rateTurns: { endpointId: string; times: Json<number[]> };
  }
}

/** Books the next free turn and waits for it, or refuses if that would take longer than `patienceSeconds`. */
export async function takeTurn(
  { store }: Gate,
  { connection, endpoint }: Place,
  patienceSeconds: number,
): Promise<void> {
  if (!connection.rateLimit) return;
  const { calls, seconds } = connection.rateLimit;
  const turn = await store.transaction(async (tx) => {
    const { times } = await tx
      .insertInto("rateTurns")
      .values({ endpointId: endpoint.id, times: "[]" })
      .onConflict((conflict) => conflict.column("endpointId").doUpdateSet({ endpointId: endpoint.id }))
      .returning("times")
      .executeTakeFirstOrThrow();
    const next = Math.max(Date.now(), (times.at(-calls) ?? 0) + seconds * 1000);
    const wait = (next - Date.now()) / 1000;
    if (wait > patienceSeconds) {
      const retryAfterSeconds = Math.ceil(wait);
      const message = `${connection.name} allows ${calls} calls in ${seconds} s, and they are used up. Try again in ${retryAfterSeconds} s.`;
      throw new CountersignError("limit_exceeded", message, { retryAfterSeconds });
    }
    await tx
      .updateTable("rateTurns")
      .set({ times: JSON.stringify([...times, next].slice(-calls)) })
      .where("endpointId", "=", endpoint.id)
      .execute();
    return next;
  });
  await sleep(Math.max(0, turn - Date.now()));
}
