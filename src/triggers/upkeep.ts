// Keeps what triggers store within its retention, and makes it safe after a restore.

import { secondsFromNow } from "../platform/limits.ts";
import type { Db } from "../platform/store/store.ts";
import { dropQueued, logFiring } from "./firings.ts";
import { forgetOldestKeys } from "./keys.ts";
import type { TriggerServices } from "./services.ts";
import { withTrigger } from "./state.ts";

/** A queued input is kept no longer than a run's would be. Its loss is logged, and notifies. */
async function expireQueued(services: TriggerServices, before: number): Promise<void> {
  const message = "It could not be started within the time for which inputs are kept.";
  const overdue = services.store.db
    .selectFrom("triggers")
    .select(["id", "orgId"])
    .where("id", "in", (from) =>
      from.selectFrom("triggerFirings").select("triggerId").where("outcome", "=", "queued").where("at", "<", before),
    );
  for (const ref of await overdue.execute())
    await withTrigger(services, ref, async (locked) => {
      const expired = dropQueued(locked.tx, message).where("triggerId", "=", ref.id).where("at", "<", before);
      const dropped = Number((await expired.executeTakeFirstOrThrow()).numUpdatedRows);
      if (dropped > 0) await logFiring(locked, "dropped", { dropped, message });
    });
}

export async function tidyTriggers(services: TriggerServices): Promise<void> {
  const {
    store: { db },
    limits,
  } = services;
  const before = secondsFromNow(-limits.resultRetentionSeconds);
  await db.deleteFrom("triggerFirings").where("outcome", "!=", "queued").where("at", "<", before).execute();
  await expireQueued(services, before);
  await forgetOldestKeys(db, limits.triggerKeys);
}

/**
 * A restored store does not know which runs were started since its backup. So that none starts twice, its queues are
 * set aside, and each poll's next look only records what is there. Returns the number of firings set aside.
 */
export async function setAsideTriggerWork(tx: Db): Promise<number> {
  const reason = "It was queued in a copy of the store, and may have been started since that was made.";
  await tx.updateTable("triggers").set({ lastLook: null }).execute();
  return Number((await dropQueued(tx, reason).executeTakeFirstOrThrow()).numUpdatedRows);
}
