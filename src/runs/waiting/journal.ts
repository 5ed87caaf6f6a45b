// The `run_journals` table. A journal is stored, encrypted, only once its run waits for a write, and is deleted when its
// execution has ended.
import type { Secrets } from "../../platform/secrets.ts";
import type { Db } from "../../platform/store/store.ts";
import { deleteWaits } from "../../writes/index.ts";
import type { JournalPart } from "./history.ts";

declare module "../../platform/store/store.ts" {
  interface Tables {
    runJournals: { runId: string; number: number; sealed: string };
  }
}

const partsOf = (db: Db, runId: string) => db.selectFrom("runJournals").where("runId", "=", runId);

/** Call this in a transaction that has updated the run's row, so that only the node which holds the run adds to it. */
export async function appendPart(tx: Db, runId: string, sealed: string): Promise<void> {
  const number = partsOf(tx, runId).select((row) => row.fn.countAll<number>().as("count"));
  await tx.insertInto("runJournals").values({ runId, number, sealed }).execute();
}

export async function loadJournal(db: Db, secrets: Secrets, runId: string): Promise<JournalPart[]> {
  const rows = await partsOf(db, runId).select("sealed").orderBy("number").execute();
  return rows.map(({ sealed }) => secrets.open<JournalPart>(sealed, runId));
}

export const hasJournal = async (db: Db, runId: string): Promise<boolean> =>
  (await partsOf(db, runId).select("number").limit(1).executeTakeFirst()) !== undefined;

/** Deletes all that these runs would be resumed from. */
export async function deleteJournals(tx: Db, runIds: string[]): Promise<void> {
  await tx.deleteFrom("runJournals").where("runId", "in", runIds).execute();
  await deleteWaits(tx).where("runId", "in", runIds).execute();
}

/** Marks the runs that could be resumed, in a store that has gone back in time. */
export async function markRunsRestored(tx: Db): Promise<void> {
  await tx
    .updateTable("runs")
    .set({ isRestored: true })
    .where("id", "in", tx.selectFrom("runJournals").select("runId"))
    .execute();
}

/** On the embedded store no other process holds a run, so at start no resumed run needs to wait for its lease. */
export async function endRunLeases(db: Db): Promise<void> {
  await db
    .updateTable("runs")
    .set({ deadline: 0 })
    .where("id", "in", db.selectFrom("runJournals").select("runId"))
    .where("status", "=", "running")
    .execute();
}
