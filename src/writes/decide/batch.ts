// A batch is the writes that one person approved together. Its progress is read from their statuses, so every node and every
// approver sees the same, whichever node is sending.
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import type { Db } from "../../platform/store/store.ts";
import type { WriteServices } from "../services.ts";
import { HEAD_COLUMNS } from "../store/queries.ts";
import { type Status, UNDER_WAY } from "../write.ts";

const POLL_MS = 100;
const MAX_LISTED = 20;

export const batchSchema = z.object({
  batchId: z.string(),
  approvedBy: z.string().optional().describe("Who approved it. Given while any of its writes is left."),
  total: z.number().describe("Its writes, except those that have been decided on again"),
  sent: z.number(),
  failed: z.number(),
  unknown: z.number(),
  stopped: z.number().describe("Not sent: waiting for approval again, cancelled or expired"),
  left: z.number().describe("Approved, or being sent. The batch has ended when this is 0."),
});
type Batch = z.infer<typeof batchSchema>;

// The organization is compared outside the index's columns, so that the database reads the batch and not the organization.
const inBatch = (db: Db, orgId: string, batchId: string) =>
  db.selectFrom("writes").where("batchId", "=", batchId).where(sql`org_id || ''`, "=", orgId);

export const headsInBatch = (db: Db, orgId: string, batchId: string, statuses: Status[]) =>
  inBatch(db, orgId, batchId).select(HEAD_COLUMNS).where("status", "in", statuses).orderBy("seq").execute();

async function progressOf(db: Db, orgId: string, batchId: string): Promise<Batch> {
  const writes = inBatch(db, orgId, batchId);
  const counts = await writes
    .select((row) => ["status", row.fn.countAll<number>().as("count")])
    .groupBy("status")
    .execute();
  const sum = (statuses?: Status[]) =>
    counts.reduce((total, { status, count }) => total + (statuses?.includes(status) === false ? 0 : count), 0);
  const [total, sent, failed, unknown, left] = [
    sum(),
    sum(["sent"]),
    sum(["failed"]),
    sum(["unknown"]),
    sum(UNDER_WAY),
  ];
  const next = await writes.select("decision").where("status", "in", UNDER_WAY).limit(1).executeTakeFirst();
  const stopped = total - sent - failed - unknown - left;
  return { batchId, approvedBy: next?.decision?.name, total, sent, failed, unknown, stopped, left };
}

export async function getBatch(db: Db, orgId: string, batchId: string): Promise<Batch> {
  const batch = await progressOf(db, orgId, batchId);
  if (batch.total > 0) return batch;
  throw new CountersignError(
    "not_found",
    `There is no batch ${batchId}, or all its writes have been decided on again.`,
  );
}

/** The oldest batches of several writes that are still being sent. */
export async function batchesUnderWay(db: Db, orgId: string): Promise<Batch[]> {
  const found = await db
    .selectFrom("writes as queued")
    .select("batchId")
    .where("orgId", "=", orgId)
    .where("status", "in", UNDER_WAY)
    .groupBy("batchId")
    .having(({ exists, selectFrom }) =>
      exists(selectFrom("writes").select("seq").whereRef("writes.batchId", "=", "queued.batchId").limit(1).offset(1)),
    )
    .orderBy((row) => row.fn.min("seq"))
    .limit(MAX_LISTED)
    .execute();
  const ids = found.flatMap(({ batchId }) => batchId ?? []);
  return Array.fromAsync(ids, (batchId) => progressOf(db, orgId, batchId));
}

/** Waits while someone else sends the batch's writes. Gives up if none ends in the time of one call, or this node is stopping. */
export async function waitForBatch({ store, limits, stopping }: WriteServices, orgId: string, batchId: string) {
  let [lastLeft, giveUpAt] = [0, 0];
  while (!stopping.signal.aborted) {
    const { left } = await progressOf(store.db, orgId, batchId);
    if (left !== lastLeft) [lastLeft, giveUpAt] = [left, secondsFromNow(limits.upstreamSeconds)];
    if (left === 0 || Date.now() > giveUpAt) return;
    await sleep(POLL_MS);
  }
}
