// A rate limit is a sliding window, kept in the store so that all callers on all nodes share it. Its turns are numbered, and
// each comes at least one window after the turn `calls` places before it. So taking a turn costs the same under any limit.

import type { RateLimit } from "../catalog/connections.ts";
import type { ResolvedConnection } from "../catalog/resolve.ts";
import { CountersignError } from "../platform/errors.ts";
import { createGrouper } from "../platform/grouper.ts";
import type { Db, Store } from "../platform/store/store.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    /** `taken` counts all the turns so far, and so is the number of the next. */
    rateTurns: { key: string; taken: number };
    rateTimes: { key: string; number: number; at: number };
  }
}

interface Rate {
  key: string;
  limit: RateLimit;
  /** Names the limit in the error message. */
  owner: string;
}

/** The time at which a call may be made, or why it may not. */
type Turn = number | CountersignError;

const TURNS_PER_COMMIT = 200;

function usedUp({ owner, limit: { calls, seconds } }: Rate, waitMs: number): CountersignError {
  const retryAfterSeconds = Math.ceil(waitMs / 1000);
  const message = `${owner} allows ${calls} calls in ${seconds} s, and they are used up. Try again in ${retryAfterSeconds} s.`;
  return new CountersignError("limit_exceeded", message, { retryAfterSeconds });
}

/** Takes the next `count` turns. One that is more than `maxWaitSeconds` away is not taken, and is refused instead. */
export async function takeTurns(tx: Db, rate: Rate, count: number, maxWaitSeconds: number): Promise<Turn[]> {
  const { key, limit } = rate;
  // If the row exists, the update changes nothing and only locks it.
  const { taken } = await tx
    .insertInto("rateTurns")
    .values({ key, taken: 0 })
    .onConflict((conflict) => conflict.column("key").doUpdateSet({ key }))
    .returning("taken")
    .executeTakeFirstOrThrow();
  const earlier = await tx
    .selectFrom("rateTimes")
    .select(["number", "at"])
    .where("key", "=", key)
    .where((row) => row.between("number", taken - limit.calls, taken - limit.calls + count))
    .execute();
  const times = new Map(earlier.map(({ number, at }) => [number, at]));

  const now = Date.now();
  const added: { key: string; number: number; at: number }[] = [];
  const turns = Array.from({ length: count }, () => {
    const number = taken + added.length;
    const at = Math.max(now, Math.ceil((times.get(number - limit.calls) ?? 0) + limit.seconds * 1000));
    if (at - now > maxWaitSeconds * 1000) return usedUp(rate, at - now);
    times.set(number, at);
    added.push({ key, number, at });
    return at;
  });
  if (added.length === 0) return turns;

  const next = taken + added.length;
  await tx.insertInto("rateTimes").values(added).execute();
  await tx
    .deleteFrom("rateTimes")
    .where("key", "=", key)
    .where("number", "<", next - limit.calls)
    .execute();
  await tx.updateTable("rateTurns").set({ taken: next }).where("key", "=", key).execute();
  return turns;
}

const takeInSharedCommit = createGrouper<{ store: Store; rate: Rate }, Turn>(TURNS_PER_COMMIT, (group) => {
  const [{ store, rate }] = group;
  return store.transaction((tx) => takeTurns(tx, rate, group.length, 0));
});

/** Counts a call that is made now, or throws `limit_exceeded`. Concurrent calls under one limit share a commit. */
export async function countAgainstRate(store: Store, rate: Rate): Promise<void> {
  const turn = await takeInSharedCommit(`${rate.key} ${rate.limit.calls} ${rate.limit.seconds}`, { store, rate });
  if (turn instanceof CountersignError) throw turn;
}

/** Counts a call against a limit that only one run has. `times` holds the times of that run's calls, by key. */
export function countInMemory(times: Map<string, number[]>, rate: Rate): void {
  const [now, earlier] = [Date.now(), times.get(rate.key) ?? []];
  const waitMs = (earlier.at(-rate.limit.calls) ?? 0) + rate.limit.seconds * 1000 - now;
  if (waitMs > 0) throw usedUp(rate, waitMs);
  earlier.push(now);
  times.set(rate.key, earlier);
}

/** The rate limit of a connection's endpoint, if it has one. */
export const rateOf = ({ connection: { rateLimit, name }, endpoint }: ResolvedConnection): Rate | undefined =>
  rateLimit ? { key: endpoint.id, limit: rateLimit, owner: name } : undefined;
