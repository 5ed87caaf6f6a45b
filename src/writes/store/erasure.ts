// An organization can have the contents of its ended writes erased after some days. Their receipts stay, and so do the
// digests by which a repeated operation id or a duplicate is recognized. A waiting or unknown write is never erased.

import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { getOrganization, whileLocked } from "../../identity/organizations.ts";
import { SYSTEM } from "../../identity/principal.ts";
import { changeLogger } from "../../log/changes.ts";
import { DAY_MS } from "../../log/retention.ts";
import type { Job } from "../../platform/jobs/jobs.ts";
import type { Secrets } from "../../platform/secrets.ts";
import type { Db, Store } from "../../platform/store/store.ts";
import { deleteOldSamples } from "../../shapes/samples.ts";
import { eraseFilesOfWrite } from "../files.ts";
import { ENDED } from "../write.ts";
import { deleteLargeContents } from "./contents.ts";

/** The days for which the contents of an ended write may be kept: at most a hundred years. */
export const erasureDaysSchema = z.number().positive().max(36_500);

export const ERASE_JOB = "erase-writes";

/** The organization's other work waits for one batch at most. */
const WRITES_AT_ONCE = 200;

const dueForErasing = (db: Db, orgId: string, days: number) =>
  db
    .selectFrom("writes")
    .select("id")
    .where("orgId", "=", orgId)
    .where("erasedAt", "is", null)
    .where("updatedAt", "<=", Math.floor(Date.now() - days * DAY_MS))
    .where("status", "in", ENDED)
    .orderBy("updatedAt");

/** An answer joins its operation's recent responses just after its write has ended. */
const SAMPLED_WITHIN_MS = 1000;

/** Erases what repeats the contents of erased writes: their runs' code and output, and the results kept for a model. */
type EraseCopies = (tx: Db, runIds: string[], writeIds: string[]) => Promise<unknown>;

/** Call this while holding the organization's lock. Returns the number of writes erased. */
async function eraseBatch(tx: Db, secrets: Secrets, orgId: string, eraseCopies: EraseCopies): Promise<number> {
  // An Admin may have changed the setting since the last batch.
  const { name, eraseWritesAfterDays: days } = await getOrganization(tx, orgId);
  if (days === null) return 0;
  const due = await dueForErasing(tx, orgId, days)
    .select(["orgId", "callerKey", "sealedContents", "sealedResult", "updatedAt"])
    .limit(WRITES_AT_ONCE)
    .execute();
  if (due.length === 0) return 0;
  for (const write of due) await eraseFilesOfWrite(tx, secrets, write);
  const writeIds = due.map(({ id }) => id);
  const erased = await tx
    .updateTable("writes")
    .set({ sealedContents: null, sealedResult: null, deadline: null, erasedAt: Date.now() })
    .where("id", "in", writeIds)
    .returning(["runId", "target", "updatedAt"])
    .execute();
  await deleteLargeContents(tx, writeIds);
  await eraseCopies(
    tx,
    erased.flatMap(({ runId }) => runId ?? []),
    writeIds,
  );
  const lastErased = new Map(
    erased
      .toSorted((a, b) => a.updatedAt - b.updatedAt)
      .map(({ target, updatedAt }) => [target.operationRowId, updatedAt]),
  );
  for (const [operationRowId, endedAt] of lastErased)
    await deleteOldSamples(tx, endedAt + SAMPLED_WITHIN_MS, operationRowId);
  await changeLogger(tx, orgId, SYSTEM)("writes.erase", name, { writes: erased.length, days });
  return erased.length;
}

export const eraseJob = ({ store, secrets }: { store: Store; secrets: Secrets }, eraseCopies: EraseCopies): Job => ({
  name: ERASE_JOB,
  everyMinutes: 1,
  async run() {
    const erasing = store.db.selectFrom("organizations").select("id").where("eraseWritesAfterDays", "is not", null);
    for (const { id } of await erasing.execute()) {
      while (
        (await whileLocked(store, id, { raiseRevision: false }, (tx) => eraseBatch(tx, secrets, id, eraseCopies))) ===
        WRITES_AT_ONCE
      )
        await setImmediate();
    }
  },
});
