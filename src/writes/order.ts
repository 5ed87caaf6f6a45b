// A run's later writes may depend on its earlier ones, so they are sent in the order of their calls, whatever their
// connections. Writes that were approved together also reach each connection in that order.

import type { Db } from "../platform/store/store.ts";
import { HEAD_COLUMNS, type WriteHead } from "./store/queries.ts";
import { type Status, UNDER_WAY } from "./write.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    /** A write that a run found again by its operation id. `afterSeq` is the last write that the run had made by then. */
    runRepeats: { runId: string; writeId: string; afterSeq: number };
  }
}

const ENDED_UNSENT: Status[] = ["failed", "unknown", "refused", "expired", "revoked", "cancelled"];

/** Whether a write in this status keeps its run's later writes from following it. */
export const stopsItsRun = (status: Status): boolean => status === "pending" || ENDED_UNSENT.includes(status);

const WHY_NOT_SENT: Partial<Record<Status, string>> = {
  pending: "was still waiting for a person",
  unknown: "had an unknown outcome",
};

/** This is stored as a write's reason, so it is in the past tense, which stays true. */
export const earlierUnsentMessage = ({ id, status }: Pick<WriteHead, "id" | "status">): string =>
  `An earlier write of its run (${id}) ${WHY_NOT_SENT[status] ?? "was not sent"}.`;

/** Makes the run's later writes follow a write that it repeated by idempotency key, although another run or a direct call made it. */
export async function recordRepeatInRun(db: Db, runId: string | null | undefined, repeated: WriteHead): Promise<void> {
  if (!runId || repeated.runId === runId || repeated.status === "sent") return;
  const { last } = await db
    .selectFrom("writes")
    .select((row) => row.fn.max<number | null>("seq").as("last"))
    .where("runId", "=", runId)
    .executeTakeFirstOrThrow();
  await db
    .insertInto("runRepeats")
    .values({ runId, writeId: repeated.id, afterSeq: last ?? 0 })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

const runsThatRepeated = (db: Db, writeIds: string[]) =>
  db.selectFrom("runRepeats").select(["runId", "afterSeq"]).where("writeId", "in", writeIds).execute();

/** The run that made a write, and the runs that repeated it. Their writes after `afterSeq` must follow that write. */
export const runsFollowing = async (db: Db, { id, runId, seq }: WriteHead) => [
  ...(runId ? [{ runId, afterSeq: seq }] : []),
  ...(await runsThatRepeated(db, [id])),
];

/** The nearest earlier write of the run with one of these statuses. */
async function earlierInRun(db: Db, { runId, seq }: WriteHead, statuses: Status[]): Promise<WriteHead | undefined> {
  if (!runId) return undefined;
  const earlier = db.selectFrom("writes").select(HEAD_COLUMNS).where("status", "in", statuses).where("seq", "<", seq);
  const repeated = db.selectFrom("runRepeats").select("writeId").where("runId", "=", runId).where("afterSeq", "<", seq);
  const nearest = (query: typeof earlier) => query.orderBy("seq", "desc").limit(1).executeTakeFirst();
  return (await nearest(earlier.where("runId", "=", runId))) ?? nearest(earlier.where("id", "in", repeated));
}

/** The nearest earlier write of the same run that is approved or being sent. */
export const findEarlierUnderWay = (db: Db, write: WriteHead) => earlierInRun(db, write, UNDER_WAY);

/** An earlier write of the same run that was not sent and is not on its way. One that has ended is preferred to a pending one. */
export const findEarlierUnsent = async (db: Db, write: WriteHead) =>
  (await earlierInRun(db, write, ENDED_UNSENT)) ?? earlierInRun(db, write, ["pending"]);

/** Whether an approved write must wait for an earlier write. Whoever sends the earlier write sends this one afterwards. */
export async function hasEarlierUnderWay(db: Db, write: WriteHead): Promise<boolean> {
  const { batchId, connectionId, seq } = write;
  const earlierInBatch = db
    .selectFrom("writes")
    .select("id")
    .where((row) => row.and({ batchId, connectionId }))
    .where("status", "in", UNDER_WAY)
    .where("seq", "<", seq)
    .limit(1);
  return ((await findEarlierUnderWay(db, write)) ?? (await earlierInBatch.executeTakeFirst())) !== undefined;
}

export async function approvedLaterInRun(db: Db, write: WriteHead): Promise<WriteHead[]> {
  const later: WriteHead[] = [];
  for (const { runId, afterSeq } of await runsFollowing(db, write)) {
    const approved = db
      .selectFrom("writes")
      .select(HEAD_COLUMNS)
      .where("runId", "=", runId)
      .where("status", "=", "approved");
    later.push(...(await approved.where("seq", ">", afterSeq).execute()));
  }
  return later.sort((a, b) => a.seq - b.seq);
}

/** The approved writes that may have been waiting for the ended ones: those of the same runs and the same batches. */
export async function approvedBehind(db: Db, ended: WriteHead[]): Promise<WriteHead[]> {
  const approved = await db
    .selectFrom("writes")
    .select(HEAD_COLUMNS)
    .where("orgId", "in", [...new Set(ended.map(({ orgId }) => orgId))])
    .where("status", "=", "approved")
    .execute();
  if (approved.length === 0) return [];
  const endedIds = ended.map(({ id }) => id);
  const runs = new Set([...ended, ...(await runsThatRepeated(db, endedIds))].map(({ runId }) => runId));
  const batches = new Set(ended.map(({ batchId }) => batchId));
  return approved.filter(({ runId, batchId }) => (runId !== null && runs.has(runId)) || batches.has(batchId));
}
