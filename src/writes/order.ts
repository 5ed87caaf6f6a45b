// A run's later writes may depend on its earlier ones, so they are sent in the order of their calls, whatever their
// connections. Writes that were approved together also reach each connection in that order.

import type { Db } from "../platform/store/store.ts";
import { isDelayed } from "./policy.ts";
import { HEAD_COLUMNS, type WriteHead } from "./store/queries.ts";
import { ENDED_WITHOUT_EFFECT, type Status, UNDER_WAY } from "./write.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    /** A write that a run found again by its operation id. `afterSeq` is the last write that the run had made by then. */
    runRepeats: { runId: string; writeId: string; afterSeq: number };
  }
}

const ENDED_UNSENT: Status[] = [...ENDED_WITHOUT_EFFECT, "unknown"];
export const STOPS_ITS_RUN: Status[] = ["pending", ...ENDED_UNSENT];

/** Whether a write in this status keeps its run's later writes from following it. */
export const stopsItsRun = (status: Status): boolean => STOPS_ITS_RUN.includes(status);

const WHY_NOT_SENT: Partial<Record<Status, string>> = {
  pending: "was still waiting for a person",
  unknown: "had an unknown outcome",
};

/** This is stored as a write's reason, so it is in the past tense, which stays true. */
export const earlierUnsentMessage = ({ id, status }: Pick<WriteHead, "id" | "status">): string =>
  `An earlier write of its run (${id}) ${WHY_NOT_SENT[status] ?? "was not sent"}.`;

export const sourceUnsentMessage = ({ id, status }: Pick<WriteHead, "id" | "status">): string =>
  `This write uses a value from the write ${id}, which ${["failed", "expired"].includes(status) ? status : `was ${status}`}.`;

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

const runsThatRepeated = (db: Db, writeId: string) =>
  db.selectFrom("runRepeats").select(["runId", "afterSeq"]).where("writeId", "=", writeId).execute();

/** The run that made a write, and the runs that repeated it. Their writes after `afterSeq` must follow that write. */
export const runsFollowing = async (db: Db, { id, runId, seq, operationId }: WriteHead) => [
  ...(runId ? [{ runId, afterSeq: seq }] : []),
  ...(operationId === null ? [] : await runsThatRepeated(db, id)),
];

/** The nearest earlier write of the run with one of these statuses. */
async function earlierInRun(
  db: Db,
  { runId, seq }: WriteHead,
  statuses: Status[],
  { exceptAwaitingPolicy = false } = {},
): Promise<WriteHead | undefined> {
  if (!runId) return undefined;
  const all = db.selectFrom("writes").select(HEAD_COLUMNS).where("status", "in", statuses).where("seq", "<", seq);
  const earlier = exceptAwaitingPolicy ? all.where("awaitedPolicy", "is", null) : all;
  const repeated = db.selectFrom("runRepeats").select("writeId").where("runId", "=", runId).where("afterSeq", "<", seq);
  const nearest = (query: typeof earlier) => query.orderBy("seq", "desc").limit(1).executeTakeFirst();
  return (await nearest(earlier.where("runId", "=", runId))) ?? nearest(earlier.where("id", "in", repeated));
}

/** The nearest earlier write of the same run that is approved or being sent. */
export const findEarlierUnderWay = (db: Db, write: WriteHead) => earlierInRun(db, write, UNDER_WAY);

/** An earlier write of the same run that was not sent and is not on its way. One that has ended is preferred to a pending one. */
export const findEarlierUnsent = async (db: Db, write: WriteHead) =>
  (await earlierInRun(db, write, ENDED_UNSENT)) ?? earlierInRun(db, write, ["pending"]);

/** Whether the run has an earlier write that was not sent and that no policy is going to be asked about. */
export const followsWriteForPerson = async (db: Db, write: WriteHead): Promise<boolean> =>
  (await earlierInRun(db, write, STOPS_ITS_RUN, { exceptAwaitingPolicy: true })) !== undefined;

/** The other writes of a write's batch. A policy approves each write by itself, so such a write has none. */
export const batchOf = (db: Db, { batchId, decision }: WriteHead) =>
  decision?.by === "policy" ? undefined : db.selectFrom("writes").where("batchId", "=", batchId);

/** Whether a write may be sent now. If it waits for an earlier write, whoever sends that one sends this one afterwards. */
export async function isNextInLine(db: Db, write: WriteHead): Promise<boolean> {
  if (write.status !== "approved" || isDelayed(write) || (await findEarlierUnderWay(db, write))) return false;
  const earlierInBatch = batchOf(db, write)
    ?.select("id")
    .where("connectionId", "=", write.connectionId)
    .where("status", "in", UNDER_WAY)
    .where("seq", "<", write.seq)
    .limit(1);
  return (await earlierInBatch?.executeTakeFirst()) === undefined;
}

/** Whether a write that this one followed has ended since then. If so, its sender is about to send this one. */
export async function hasLineMovedSince(db: Db, write: WriteHead, since: number): Promise<boolean> {
  const { connectionId, runId } = write;
  const ended = batchOf(db, write)
    ?.select("id")
    .where("status", "in", ["sent", "failed"])
    .where("updatedAt", ">", since)
    .where((row) => row.or(runId ? { connectionId, runId } : { connectionId }))
    .limit(1);
  return (await ended?.executeTakeFirst()) !== undefined;
}

/** Of writes in the order of their calls, those that wait for none of the others. */
export function firstInLine<Queued extends Pick<WriteHead, "batchId" | "connectionId" | "runId">>(writes: Queued[]) {
  const taken = new Set<string>();
  return writes.filter(({ batchId, connectionId, runId }) => {
    const lines = [`${batchId} ${connectionId}`, ...(runId ? [runId] : [])];
    const isFirst = !lines.some((line) => taken.has(line));
    for (const line of lines) taken.add(line);
    return isFirst;
  });
}

const approvedInRunAfter = (db: Db, { runId, afterSeq }: { runId: string; afterSeq: number }) =>
  db
    .selectFrom("writes")
    .select(HEAD_COLUMNS)
    .where("runId", "=", runId)
    .where("status", "=", "approved")
    .where("seq", ">", afterSeq)
    .orderBy("seq");

export async function approvedLaterInRun(db: Db, write: WriteHead): Promise<WriteHead[]> {
  const later: WriteHead[] = [];
  for (const run of await runsFollowing(db, write)) later.push(...(await approvedInRunAfter(db, run).execute()));
  return later.sort((a, b) => a.seq - b.seq);
}

/**
 * The approved writes that may be next in line now that this one has ended. A write that was not sent takes the rest of its
 * run out of the batch, which may free the batch's writes on other connections too.
 */
export async function directlyBehind(db: Db, ended: WriteHead, wasSent: boolean): Promise<WriteHead[]> {
  const behind: WriteHead[] = [];
  for (const run of await runsFollowing(db, ended))
    behind.push(...(await approvedInRunAfter(db, run).limit(1).execute()));

  const queued = batchOf(db, ended)?.where("status", "=", "approved");
  const connections = wasSent || !queued ? [ended] : await queued.select("connectionId").distinct().execute();
  for (const { connectionId } of connections) {
    const onConnection = queued?.select(HEAD_COLUMNS).where("connectionId", "=", connectionId);
    const next = await onConnection
      ?.where("seq", ">", wasSent ? ended.seq : 0)
      .orderBy("seq")
      .limit(1)
      .executeTakeFirst();
    if (next && next.id !== ended.id && !behind.some(({ id }) => id === next.id)) behind.push(next);
  }
  return behind;
}
