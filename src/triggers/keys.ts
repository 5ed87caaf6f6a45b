// What a trigger has seen: a webhook's deliveries, or a poll's keys. Only keyed digests are stored, since a key may be
// a person's address.

import { createHmac } from "node:crypto";
import type { Db } from "../platform/store/store.ts";
import { inChunks } from "./firings.ts";
import type { Locked } from "./state.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    triggerKeys: { triggerId: string; digest: string; seenAt: number };
  }
}

/** A key that is seen again has its time updated only this often, so that most looks write nothing. */
const REFRESH_MS = 24 * 3600 * 1000;
const DIGEST_BYTES = 16;

const digestOfKey = ({ services }: Locked, key: string) =>
  createHmac("sha256", services.secrets.derive("trigger keys"))
    .update(key)
    .digest()
    .toString("base64url", 0, DIGEST_BYTES);

/** Returns the keys that the trigger has not seen, and notes that the others are still around. */
export async function unseenKeys(locked: Locked, keys: string[]): Promise<string[]> {
  const { tx, state } = locked;
  const unseen = new Map(keys.map((key) => [digestOfKey(locked, key), key]));
  for (const digests of inChunks([...unseen.keys()])) {
    const seen = await tx
      .selectFrom("triggerKeys")
      .selectAll()
      .where("triggerId", "=", state.id)
      .where("digest", "in", digests)
      .execute();
    for (const { digest } of seen) unseen.delete(digest);
    const stale = seen.filter(({ seenAt }) => seenAt < Date.now() - REFRESH_MS).map(({ digest }) => digest);
    if (stale.length > 0)
      await tx
        .updateTable("triggerKeys")
        .set({ seenAt: Date.now() })
        .where("triggerId", "=", state.id)
        .where("digest", "in", stale)
        .execute();
  }
  return [...unseen.values()];
}

/** Stores keys that `unseenKeys` returned in this transaction. */
export async function rememberKeys(locked: Locked, keys: string[]): Promise<void> {
  const rows = keys.map((key) => ({
    triggerId: locked.state.id,
    digest: digestOfKey(locked, key),
    seenAt: Date.now(),
  }));
  for (const chunk of inChunks(rows)) await locked.tx.insertInto("triggerKeys").values(chunk).execute();
}

export async function forgetKeys(tx: Db, triggerId: string): Promise<void> {
  await tx.deleteFrom("triggerKeys").where("triggerId", "=", triggerId).execute();
}

/**
 * Leaves each trigger about the `kept` keys that it saw last. A key that a poll's latest look listed is never forgotten,
 * since it would start a second run.
 */
export async function forgetOldestKeys(db: Db, kept: number): Promise<void> {
  const crowded = await db
    .selectFrom("triggers")
    .select(["id", "lastLook"])
    .where("id", "in", (from) =>
      from
        .selectFrom("triggerKeys")
        .select("triggerId")
        .groupBy("triggerId")
        .having(({ fn }) => fn.countAll(), ">", kept),
    )
    .execute();
  for (const { id, lastLook } of crowded) {
    const newestFirst = db
      .selectFrom("triggerKeys")
      .select("seenAt")
      .where("triggerId", "=", id)
      .orderBy("seenAt", "desc");
    const { seenAt = 0 } =
      (await newestFirst
        .limit(1)
        .offset(kept - 1)
        .executeTakeFirst()) ?? {};
    const before = lastLook ? Math.min(seenAt, lastLook.at - 2 * REFRESH_MS) : seenAt;
    await db.deleteFrom("triggerKeys").where("triggerId", "=", id).where("seenAt", "<", before).execute();
  }
}
