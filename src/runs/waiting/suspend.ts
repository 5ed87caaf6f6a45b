// Stores a run that can only wait. Its journal, its waits and its status are stored in one transaction, before its caller
// hears that it waits.
import { addWaits, inSharedCommit } from "../../writes/index.ts";
import type { Runner, Suspension } from "../execution.ts";
import { updateIfHeld } from "../lease.ts";
import { type RunContents, type RunRef, statusChange } from "../record.ts";
import { runLogEntry } from "../run-log.ts";
import { appendPart } from "./journal.ts";

/** Returns false if this node no longer holds the run. */
export function suspendRun(runner: Runner, run: RunRef, { writeIds, part }: Suspension, contents: RunContents) {
  const { services, snapshot } = runner;
  // Each write has a deadline of its own, so the run needs none.
  const change = { ...statusChange(services, run.id, "waiting", null, contents), deadline: null };
  const sealedPart = services.secrets.seal(part, run.id);
  return inSharedCommit(services, { orgId: snapshot.orgId }, async ({ tx, records }) => {
    if (!(await updateIfHeld(tx, run, change))) return false;
    await appendPart(tx, run.id, sealedPart);
    for (const ended of await addWaits(tx, snapshot.orgId, run.id, writeIds)) records.wake(ended);
    records.log(runLogEntry(runner, run, "wait", "waiting", { writes: writeIds.length }));
    return true;
  });
}
