// A run's later writes may rest on its earlier ones, so they are sent in the order of their calls, whatever their
// connections. Writes that were approved together also reach each connection in that order.
import type { Db } from "../platform/store/store.ts";
import { HEAD, type WriteHead } from "./queries.ts";
import type { Status } from "./write.ts";

const UNDER_WAY: Status[] = ["approved", "sending"];
const NOT_SENT: Status[] = ["pending", "failed", "unknown", "refused", "expired", "revoked", "cancelled"];

/** Whether a write in this status keeps its run's later writes from following it. */
export const stopsItsRun = (status: Status): boolean => NOT_SENT.includes(status);

const WHY_NOT_SENT: Partial<Record<Status, string>> = {
  pending: "was still waiting for a person",
  unknown: "had an unknown outcome",
};

/** It is kept as a write's reason, so it is in the past tense, which stays true. */
export const notSentBefore = ({ id, status }: Pick<WriteHead, "id" | "status">): string =>
  `An earlier write of its run (${id}) ${WHY_NOT_SENT[status] ?? "was not sent"}.`;

const earlierInRun = (db: Db, { runId, seq }: WriteHead, statuses: Status[]) =>
  db
    .selectFrom("writes")
    .select(HEAD)
    .where("runId", "=", runId)
    .where("status", "in", statuses)
    .where("seq", "<", seq);

/** The nearest earlier write of the same run that is approved or being sent. */
export const underWayBefore = async (db: Db, write: WriteHead): Promise<WriteHead | undefined> =>
  write.runId ? earlierInRun(db, write, UNDER_WAY).orderBy("seq", "desc").limit(1).executeTakeFirst() : undefined;

/** An earlier write of the same run that was not sent, and is not on its way. */
export const notSentInRun = async (db: Db, write: WriteHead): Promise<WriteHead | undefined> =>
  write.runId ? earlierInRun(db, write, NOT_SENT).limit(1).executeTakeFirst() : undefined;

/** A write that the run found again by its operation id, and that is not sent. It belongs to the run that first made it. */
export const notSentRepeatInRun = async (db: Db, { runId }: WriteHead): Promise<WriteHead | undefined> =>
  runId
    ? db
        .selectFrom("writes")
        .select(HEAD)
        .where("id", "in", (query) =>
          query.selectFrom("log").select("writeId").where("runId", "=", runId).where("outcome", "=", "repeated"),
        )
        .where("status", "!=", "sent")
        .where((row) => row("runId", "is", null).or("runId", "!=", runId))
        .limit(1)
        .executeTakeFirst()
    : undefined;

/** Whether an approved write has to wait for an earlier one. Whoever sends that one comes to this one afterwards. */
export async function mustWaitItsTurn(db: Db, write: WriteHead): Promise<boolean> {
  const { batchId, connectionId, seq } = write;
  const earlierInBatch = db
    .selectFrom("writes")
    .select("id")
    .where((row) => row.and({ batchId, connectionId }))
    .where("status", "in", UNDER_WAY)
    .where("seq", "<", seq)
    .limit(1);
  return ((await underWayBefore(db, write)) ?? (await earlierInBatch.executeTakeFirst())) !== undefined;
}

export const approvedLaterInRun = async (db: Db, { runId, seq }: WriteHead): Promise<WriteHead[]> =>
  runId
    ? db
        .selectFrom("writes")
        .select(HEAD)
        .where((row) => row.and({ runId, status: "approved" }))
        .where("seq", ">", seq)
        .orderBy("seq")
        .execute()
    : [];

/** The approved writes that may have been waiting for these: those of the same runs and the same approvals. */
export async function approvedBehind(db: Db, ended: WriteHead[]): Promise<WriteHead[]> {
  const runs = new Set(ended.map(({ runId }) => runId));
  const batches = new Set(ended.map(({ batchId }) => batchId));
  const approved = await db
    .selectFrom("writes")
    .select(HEAD)
    .where("orgId", "in", [...new Set(ended.map(({ orgId }) => orgId))])
    .where("status", "=", "approved")
    .execute();
  return approved.filter(({ runId, batchId }) => (runId !== null && runs.has(runId)) || batches.has(batchId));
}
