// Every change of configuration is one transaction, which raises the organization's revision, writes the log, and
// rechecks every waiting write. So no action needs to know which writes it affects, and none can forget one.

import type { Snapshot } from "../catalog/snapshot.ts";
import { whileLocked } from "../identity/organizations.ts";
import type { Actor } from "../identity/principal.ts";
import { changeLogger, type LogChange } from "../log/changes.ts";
import type { Db } from "../platform/store/store.ts";
import { recheckWaitingWrites } from "./recheck.ts";
import { asLocked, type WriteServices } from "./services.ts";
import { countWrites } from "./store/queries.ts";
import { organizationsWithWaits, RESUME_JOB } from "./waits.ts";
import { WAITING } from "./write.ts";

/** `current` loads the snapshot as it is inside the transaction. */
export type ChangeWork<Result> = (tx: Db, log: LogChange, current: () => Promise<Snapshot>) => Promise<Result>;

export function changeConfig<Result>(services: WriteServices, actor: Actor, orgId: string, work: ChangeWork<Result>) {
  return whileLocked(services.store, orgId, { raiseRevision: true }, async (tx, revision) => {
    const current = () => services.snapshots.within(tx, orgId, revision);
    // Writes are held under this lock too, so the change itself adds none.
    const hasWaiting = (await countWrites(tx, { orgId }, WAITING)) > 0;
    const passedIn = hasWaiting ? await services.snapshots.within(tx, orgId, revision - 1) : undefined;
    const result = await work(tx, changeLogger(tx, orgId, actor), current);
    if (hasWaiting)
      await asLocked(services, tx, await current(), (locked) => recheckWaitingWrites({ ...locked, passedIn }));
    // That job also ends the waiting runs whose token or resource the change has taken away.
    if (await organizationsWithWaits(tx).where("id", "=", orgId).executeTakeFirst())
      await services.jobs.book(tx, RESUME_JOB, Date.now());
    return result;
  });
}
