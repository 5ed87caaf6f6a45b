import { createRowWatch } from "../platform/store/row-watch.ts";
import type { Db } from "../platform/store/store.ts";
import { getWrite, type WriteScope } from "./store/queries.ts";
import { type Status, WAITING, type Write } from "./write.ts";

const WITHOUT_OUTCOME: Status[] = [...WAITING, "sending"];

const untilMoved = createRowWatch(
  (db, ids) => db.selectFrom("writes").select(["id", "status"]).where("id", "in", ids).execute(),
  ({ status }) => status,
);

/**
 * Waits until the write has an outcome, or `isOver` says so. Becoming `unknown` is an outcome, but a write that is unknown
 * already is followed until it is settled.
 */
export async function waitForOutcome(db: Db, scope: WriteScope, id: string, isOver: () => boolean): Promise<void> {
  let { status } = await getWrite(db, scope, id);
  const open: Status[] = status === "unknown" ? [status] : WITHOUT_OUTCOME;
  while (open.includes(status) && !isOver()) {
    await untilMoved(db, { id, status }, isOver);
    ({ status } = await getWrite(db, scope, id));
  }
}

/**
 * Waits until all the writes have outcomes, or `isOver` says so. It also ends when one needs a person anew: because it is
 * `unknown`, or has lost its approval.
 */
export async function waitForOutcomes(db: Db, writes: Pick<Write, "id" | "orgId" | "status">[], isOver: () => boolean) {
  let needsPerson = writes.some(({ status }) => status === "unknown");
  const isDone = () => needsPerson || isOver();
  await Promise.all(
    writes.map(async ({ id, orgId, status }) => {
      while (WITHOUT_OUTCOME.includes(status) && !isDone()) {
        await untilMoved(db, { id, status }, isDone);
        if (isDone()) return;
        const wasPending = status === "pending";
        ({ status } = await getWrite(db, { orgId }, id));
        needsPerson ||= status === "unknown" || (status === "pending" && !wasPending);
      }
    }),
  );
}

/** The ids of the pending writes that a run has made or waits for. */
export async function listUndecidedOfRun(db: Db, runId: string): Promise<string[]> {
  const writes = db.selectFrom("writes").select(["writes.id", "status"]);
  const waited = writes.innerJoin("writeWaits", "writeId", "writes.id").where("writeWaits.runId", "=", runId);
  const found = await writes.where("runId", "=", runId).union(waited).execute();
  return found.filter(({ status }) => status === "pending").map(({ id }) => id);
}

/** The writes that each of these runs waits for, in the order of their calls. */
export async function listWaitsOfRuns(db: Db, runIds: string[]) {
  const query = db
    .selectFrom("writeWaits")
    .innerJoin("writes", "writes.id", "writeId")
    .select(["writeWaits.runId as waiter", "writeId", "writes.runId", "connectionId", "operationName", "status"])
    .where("writeWaits.runId", "in", runIds)
    .orderBy("seq");
  return Map.groupBy(runIds.length > 0 ? await query.execute() : [], ({ waiter }) => waiter);
}

export async function countWaitingRuns(db: Db, orgId: string): Promise<number> {
  const { count } = await db
    .selectFrom("writeWaits")
    .select((row) => row.fn.count<number>("runId").distinct().as("count"))
    // This condition excludes nothing, but lets the database use its index.
    .where("isDue", "in", [true, false])
    .where("orgId", "=", orgId)
    .executeTakeFirstOrThrow();
  return count;
}

/** Counts the writes of each run by their status. */
export async function countWritesOfRuns(db: Db, runIds: string[]) {
  if (runIds.length === 0) return [];
  const rows = await db
    .selectFrom("writes")
    .select(({ fn }) => ["runId", "status", fn.countAll().as("count")])
    .where("runId", "in", runIds)
    .groupBy(["runId", "status"])
    .orderBy("status")
    .execute();
  return rows.map((row) => ({ ...row, count: Number(row.count) }));
}
