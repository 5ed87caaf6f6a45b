// After an unclear outcome, a built-in looks for the write at the provider instead of sending it again. Finding the write
// makes it `sent`. Not finding it proves nothing, so the write then stays `unknown`.

import { resolveConnection } from "../../catalog/resolve.ts";
import { SYSTEM } from "../../identity/principal.ts";
import { connectorOf } from "../../kinds/registry.ts";
import type { Job } from "../../platform/jobs/jobs.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { asFailure, ownRead } from "../../upstream/index.ts";
import { fillDependents } from "../chains/dependents.ts";
import { wasRecordWrittenSince } from "../repeats/same-record.ts";
import { underLock, type WriteServices } from "../services.ts";
import { moveWrite } from "../states.ts";
import { sealResult } from "../store/attempts.ts";
import { loadContents } from "../store/contents.ts";
import { getWrite, unknownSince } from "../store/queries.ts";

export const RECONCILE_JOB = "reconcile-writes";

/** How long the job keeps looking. After that, only a person's "check" does. */
const LOOKING_SECONDS = 15 * 60;

/** Looks for one unknown write. Throws if the provider cannot be asked. */
export async function reconcile(
  services: WriteServices,
  orgId: string,
  writeId: string,
  actor = SYSTEM,
): Promise<void> {
  const write = await getWrite(services.store.db, { orgId }, writeId);
  const { caller, target, decision } = write;
  const connection = (await services.snapshots.current(orgId)).connectionsById.get(write.connectionId);
  const guards = connection && connectorOf(connection).guards;
  if (!guards || write.status !== "unknown" || connection[caller.environment ?? "live"]?.id !== target.endpointId)
    return;
  const resolved = resolveConnection(connection, caller);
  const { account, accountVersion } = resolved.login;
  // With another account, or one that is not confirmed, this would look at someone else's records.
  if (accountVersion !== target.accountVersion || account.state === "due" || account.state === "differs") return;

  const { request } = await loadContents(services.store.db, services.secrets, write);
  const since = decision ? Date.parse(decision.at) : write.createdAt;
  const { output } = await ownRead(
    services,
    { actor, action: "check_write", resolved, detail: { writeId } },
    (opened) =>
      guards
        .findAtProvider(request, opened, since)
        .then((found) => ({ status: "succeeded" as const, output: found }), asFailure),
  );
  if (output === undefined) return;
  await underLock(services, orgId, async (locked) => {
    const now = await getWrite(locked.tx, write, writeId);
    if (now.status !== "unknown" || now.attempt !== write.attempt) return;
    // What was found may be another write's doing, such as a second payment of the same amount.
    if (await wasRecordWrittenSince(locked.tx, now)) return;
    await moveWrite(locked, now, "sent", {
      changes: { sealedResult: sealResult(locked.secrets, now, { output }) },
      reason: "Its answer was lost, and Countersign then found it at the provider.",
    });
    await fillDependents(locked, now);
  });
}

export const reconcileJob = (services: WriteServices): Job => ({
  name: RECONCILE_JOB,
  everyMinutes: 1,
  async run() {
    for (const { orgId, id } of await unknownSince(services.store.db, secondsFromNow(-LOOKING_SECONDS)))
      await reconcile(services, orgId, id).catch(asFailure);
  },
});
