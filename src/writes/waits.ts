// Notes which runs wait for which writes. When such a write moves, the same transaction marks the wait as due and books
// the job that resumes runs. So no run misses its write's end, and a waiting run costs nothing until then.
import type { Jobs } from "../platform/jobs/jobs.ts";
import { secondsFromNow } from "../platform/limits.ts";
import type { Db } from "../platform/store/store.ts";
import { ENDED } from "./write.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    /** `isDue` says that the write has moved since the run last looked. */
    writeWaits: { writeId: string; runId: string; orgId: string; isDue: boolean };
  }
}

export const RESUME_JOB = "resume-runs";

/** An approved write that is to be sent later than this, after a policy's delay, does not count as on its way. */
const SOON_SECONDS = 60;

const waitedWrites = (db: Db, runId: string) =>
  db
    .selectFrom("writeWaits")
    .innerJoin("writes", "writes.id", "writeWaits.writeId")
    .select("writes.id")
    .where("writeWaits.runId", "=", runId);

/** A run is resumed once for all the writes that were approved together, so that its next writes form one round too. */
async function hasWriteOnItsWay(db: Db, runId: string): Promise<boolean> {
  const found = waitedWrites(db, runId)
    .where("isDue", "=", false)
    .where((row) =>
      row("status", "=", "sending").or(
        row("status", "=", "approved").and("deadline", "<=", secondsFromNow(SOON_SECONDS)),
      ),
    );
  return (await found.limit(1).executeTakeFirst()) !== undefined;
}

/** Marks the waits for these writes as due. Returns whether it has booked the job that resumes runs. */
export async function markWaitsDue(tx: Db, jobs: Jobs, writeIds: string[]): Promise<boolean> {
  const marking = tx.updateTable("writeWaits").set({ isDue: true }).where("writeId", "in", writeIds);
  for (const runId of new Set((await marking.returning("runId").execute()).map((wait) => wait.runId))) {
    if (await hasWriteOnItsWay(tx, runId)) continue;
    await jobs.book(tx, RESUME_JOB, Date.now());
    return true;
  }
  return false;
}

const endedWrites = (db: Db, runId: string) => waitedWrites(db, runId).where("status", "in", ENDED);

/** Stores a run's waits, and returns the writes that have ended already. Call it under the organization's lock. */
export async function addWaits(tx: Db, orgId: string, runId: string, writeIds: string[]): Promise<string[]> {
  const waits = writeIds.map((writeId) => ({ writeId, runId, orgId, isDue: false }));
  await tx.insertInto("writeWaits").values(waits).execute();
  return (await endedWrites(tx, runId).execute()).map(({ id }) => id);
}

export const deleteWaits = (db: Db) => db.deleteFrom("writeWaits");

/** Whether the run has a reason to go on now. If so, its waits are deleted. Call it under the organization's lock. */
export async function endWaitsIfOver(tx: Db, runId: string): Promise<boolean> {
  if (await hasWriteOnItsWay(tx, runId)) return false;
  const isOver = (await endedWrites(tx, runId).limit(1).executeTakeFirst()) !== undefined;
  await (isOver
    ? deleteWaits(tx).where("runId", "=", runId).execute()
    : tx.updateTable("writeWaits").set({ isDue: false }).where("runId", "=", runId).execute());
  return isOver;
}

export const isAwaited = async (db: Db, writeId: string): Promise<boolean> =>
  (await db.selectFrom("writeWaits").select("runId").where("writeId", "=", writeId).limit(1).executeTakeFirst()) !==
  undefined;

/** The writes that a run waits for, in the order of their calls. */
export const listWaitedWrites = async (db: Db, runId: string): Promise<string[]> =>
  (await waitedWrites(db, runId).orderBy("seq").execute()).map(({ id }) => id);

/** The runs that have a due wait, except those of paused organizations. */
export const listDueRuns = (db: Db) =>
  db
    .selectFrom("writeWaits")
    .select(["runId", "orgId"])
    .distinct()
    .where("isDue", "=", true)
    .where("orgId", "in", db.selectFrom("organizations").select("id").where("paused", "=", false))
    .orderBy("runId")
    .execute();

/** The organizations in which a run waits for a write. */
export const organizationsWithWaits = (db: Db) =>
  db
    .selectFrom("organizations")
    .select(["id", "revision"])
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("writeWaits")
          .select("runId")
          .where("isDue", "in", [true, false])
          .whereRef("writeWaits.orgId", "=", "organizations.id"),
      ),
    );
