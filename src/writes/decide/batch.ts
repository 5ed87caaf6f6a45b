// A batch is the writes that one person approved together. Its progress is read from the store, so every node and every
// approver sees the same, whichever node is sending. Once it has ended, its counts never change.
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import type { Db } from "../../platform/store/store.ts";
import type { WriteServices } from "../services.ts";
import type { BatchRow } from "../store/batches.ts";
import { HEAD_COLUMNS } from "../store/queries.ts";
import { type Status, UNDER_WAY } from "../write.ts";

const POLL_MS = 100;
const MAX_LISTED = 20;
const RECENT_SECONDS = 7 * 24 * 3600;

export const batchSchema = z.object({
  batchId: z.string(),
  approvedBy: z.string(),
  approvedAt: z.string(),
  total: z.number(),
  sent: z.number(),
  failed: z.number(),
  unknown: z.number(),
  stopped: z.number().describe("Not sent under this approval: returned to pending, revoked or cancelled"),
  stops: z.array(z.object({ reason: z.string(), count: z.number() })).describe("Why the stopped writes were stopped"),
  left: z.number().describe("Approved, or being sent. The batch has ended when this is 0."),
});
type Batch = z.infer<typeof batchSchema>;

// The organization is compared outside the index's columns, so that the database reads the batch and not the organization.
const inBatch = (db: Db, orgId: string, batchId: string) =>
  db.selectFrom("writes").where("batchId", "=", batchId).where(sql`org_id || ''`, "=", orgId);

export const headsInBatch = (db: Db, orgId: string, batchId: string, statuses: Status[]) =>
  inBatch(db, orgId, batchId).select(HEAD_COLUMNS).where("status", "in", statuses).orderBy("seq").execute();

async function countLeft(db: Db, orgId: string, batchId: string): Promise<number> {
  const { count } = await inBatch(db, orgId, batchId)
    .select((row) => row.fn.countAll<number>().as("count"))
    .where("status", "in", UNDER_WAY)
    .executeTakeFirstOrThrow();
  return count;
}

async function progressOf(db: Db, { id: batchId, approvedBy, approvedAt, total }: BatchRow): Promise<Batch> {
  const setbacks = db.selectFrom("batchSetbacks").where("batchId", "=", batchId);
  // One statement reads both tables, so that a write which ends meanwhile is counted exactly once.
  const counts = await db
    .selectFrom("writes")
    .select([sql<string>`status`.as("outcome"), sql<string | null>`cast(null as text)`.as("reason")])
    .select((row) => row.fn.countAll<number>().as("count"))
    .where("batchId", "=", batchId)
    .where("id", "not in", setbacks.select("writeId"))
    .groupBy("status")
    .unionAll(
      setbacks
        .select((row) => ["outcome", "reason", row.fn.countAll<number>().as("count")])
        .groupBy(["outcome", "reason"]),
    )
    .execute();
  const sum = (...outcomes: string[]) =>
    counts.reduce((all, { outcome, count }) => all + (outcomes.includes(outcome) ? count : 0), 0);
  const [sent, failed, unknown, left] = [sum("sent"), sum("failed"), sum("unknown"), sum(...UNDER_WAY)];
  const stopped = total - sent - failed - unknown - left;
  const stops = counts.flatMap(({ reason, count }) => (reason === null ? [] : { reason, count }));
  const approval = { batchId, approvedBy, approvedAt: new Date(approvedAt).toISOString() };
  return { ...approval, total, sent, failed, unknown, stopped, stops, left };
}

const batchesOf = (db: Db, orgId: string) => db.selectFrom("batches").selectAll().where("orgId", "=", orgId);

export async function getBatch(db: Db, orgId: string, batchId: string): Promise<Batch> {
  const batch = await batchesOf(db, orgId).where("id", "=", batchId).executeTakeFirst();
  if (!batch) throw new CountersignError("not_found", `There is no batch ${batchId}.`);
  return progressOf(db, batch);
}

/** Among batches of several writes: the oldest that are being sent, and then the newest that were not wholly sent. */
export async function listBatches(db: Db, orgId: string): Promise<Batch[]> {
  const several = batchesOf(db, orgId).where("total", ">", 1).limit(MAX_LISTED);
  const queued = db.selectFrom("writes").select("batchId").where("orgId", "=", orgId).where("status", "in", UNDER_WAY);
  const underWay = await several.where("id", "in", queued).orderBy("approvedAt").execute();
  const setBack = await several
    .where("approvedAt", ">", secondsFromNow(-RECENT_SECONDS))
    .where(({ exists, selectFrom }) =>
      exists(selectFrom("batchSetbacks").select("writeId").whereRef("batchId", "=", "batches.id")),
    )
    .orderBy("approvedAt", "desc")
    .execute();
  const distinct = new Map([...underWay, ...setBack].map((batch) => [batch.id, batch]));
  return Array.fromAsync(distinct.values(), (batch) => progressOf(db, batch));
}

/** Waits while someone else sends the batch's writes. Gives up if none ends in the time of one call, or this node is stopping. */
export async function waitForBatch({ store, limits, stopping }: WriteServices, orgId: string, batchId: string) {
  let [lastLeft, giveUpAt] = [0, 0];
  while (!stopping.signal.aborted) {
    const left = await countLeft(store.db, orgId, batchId);
    if (left !== lastLeft) [lastLeft, giveUpAt] = [left, secondsFromNow(limits.upstreamSeconds)];
    if (left === 0 || Date.now() > giveUpAt) return;
    await sleep(POLL_MS);
  }
}
