// Retention cannot hide tampering. It removes whole checkpoints from the chain's old end, each only while it is still
// intact, and by a setting and a time that are keyed like the checkpoints. The chain's record says how far it has come.
import { SYSTEM } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db, Store } from "../platform/store/store.ts";
import { changeChain, checkpointAfter, getChain } from "./chain.ts";
import { appendEntries } from "./entries.ts";
import { differences } from "./verify.ts";

export const DAY_MS = 86_400_000;

/** A shorter time waits before it removes anything, so that a mistake can be undone and an auditor can export. */
export async function setRetention(tx: Db, secrets: Secrets, limits: Limits, orgId: string, days: number | null) {
  for (;;) {
    const chain = await getChain(tx, secrets, orgId);
    const before = chain.retention;
    const from = before && before.days <= (days ?? 0) ? before.from : secondsFromNow(limits.logRetentionNoticeSeconds);
    const retention = days === null ? null : { days, from };
    if (await changeChain(tx, secrets, chain, { retention })) return { before, retention };
  }
}

/** Removes the oldest checkpoint and its entries, if they are due. Tells whether there may be more to do. */
export async function pruneOldest(store: Store, secrets: Secrets, orgId: string): Promise<boolean> {
  const chain = await getChain(store.db, secrets, orgId);
  const { retention, pruned, newest } = chain;
  const now = Date.now();
  if (!retention || retention.from > now || pruned.seq === newest.seq) return false;
  const cutoff = now - retention.days * DAY_MS;

  const oldest = (await checkpointAfter(store.db, secrets, orgId, pruned.seq))?.sound;
  const isNext = oldest?.previous.mac === pruned.mac;
  if (isNext && oldest.sealedAt > cutoff) return false;
  if (
    !isNext ||
    !(await differences(store.db, orgId, [pruned.lastId, oldest.link.lastId], oldest.entries).next()).done
  ) {
    if ((await getChain(store.db, secrets, orgId)).pruned.seq !== pruned.seq) return true;
    const message = "Retention has stopped at entries that do not match their seal. Run `countersign log verify`.";
    throw new CountersignError("invalid_state", message);
  }

  // The log says so once a day. It must also never be left without a later entry, or SQLite would use these ids again.
  const announces = oldest.link.seq === newest.seq || now - (pruned.at ?? 0) > DAY_MS;
  const after = { ...oldest.link, entries: pruned.entries + oldest.entries.length, at: announces ? now : pruned.at };
  await store.transaction(async (tx) => {
    if (!(await changeChain(tx, secrets, chain, { pruned: after }))) return;
    const detail = { days: retention.days, before: new Date(cutoff).toISOString() };
    if (announces) {
      await appendEntries(tx, [
        { orgId, kind: "change", action: "log.prune", actor: SYSTEM, subject: "log", outcome: "done", detail },
      ]);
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
