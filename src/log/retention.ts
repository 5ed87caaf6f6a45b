// Retention cannot hide tampering. It removes whole checkpoints from the old end of the chain, and only checkpoints
// that are still intact. The retention setting and the checkpoints' times are protected by HMACs, and the chain record
// says how far pruning has come.

import { SYSTEM } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db, Store } from "../platform/store/store.ts";
import { getChain, readNextCheckpoint, updateChain } from "./chain.ts";
import { changeLogger } from "./changes.ts";
import { findTampering } from "./verify.ts";

export const DAY_MS = 86_400_000;

/**
 * Sets how many days entries are kept, or null to keep them all. A shorter period takes effect only after a delay, so
 * that a mistake can be undone and an auditor can export the log first.
 */
export async function setRetention(tx: Db, secrets: Secrets, limits: Limits, orgId: string, days: number | null) {
  for (;;) {
    const chain = await getChain(tx, secrets, orgId);
    const before = chain.retention;
    const from = before && before.days <= (days ?? 0) ? before.from : secondsFromNow(limits.logRetentionNoticeSeconds);
    const retention = days === null ? null : { days, from };
    if (await updateChain(tx, secrets, chain, { retention })) return { before, retention };
  }
}

/** Removes the oldest checkpoint and its entries, if they have expired. Returns true if there may be more to prune. */
export async function pruneOldest(store: Store, secrets: Secrets, orgId: string): Promise<boolean> {
  const chain = await getChain(store.db, secrets, orgId);
  const { retention, pruned, newest } = chain;
  const now = Date.now();
  if (!retention || retention.from > now || pruned.seq === newest.seq) return false;
  const cutoff = now - retention.days * DAY_MS;

  const oldest = (await readNextCheckpoint(store.db, secrets, orgId, pruned.seq))?.valid;
  const isNext = oldest?.previous.mac === pruned.mac;
  if (isNext && oldest.sealedAt > cutoff) return false;
  const tampering = isNext && findTampering(store.db, orgId, [pruned.lastId, oldest.link.lastId], oldest.entries);
  if (!tampering || !(await tampering.next()).done) {
    if ((await getChain(store.db, secrets, orgId)).pruned.seq !== pruned.seq) return true;
    const message = "Retention has stopped at entries that do not match their seal. Run `countersign log verify`.";
    throw new CountersignError("invalid_state", message);
  }

  // Pruning is logged once a day. It is also logged when the newest checkpoint is removed, because SQLite would reuse
  // the ids if no later entry remained.
  const shouldLog = oldest.link.seq === newest.seq || now - (pruned.at ?? 0) > DAY_MS;
  const after = { ...oldest.link, entries: pruned.entries + oldest.entries.length, at: shouldLog ? now : pruned.at };
  await store.transaction(async (tx) => {
    if (!(await updateChain(tx, secrets, chain, { pruned: after }))) return;
    const detail = { days: retention.days, before: new Date(cutoff).toISOString() };
    if (shouldLog) {
      await changeLogger(tx, orgId, SYSTEM)("log.prune", "log", detail);
    }
    await tx
      .deleteFrom("log")
      .where("orgId", "=", orgId)
      .where("id", ">", pruned.lastId)
      .where("id", "<=", after.lastId)
      .execute();
    await tx
      .deleteFrom("logCheckpoints")
      .where((row) => row.and({ orgId, seq: after.seq }))
      .execute();
  });
  return true;
}
