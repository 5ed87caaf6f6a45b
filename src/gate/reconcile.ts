// After an unclear outcome a built-in looks at the provider instead of repeating. Finding the write makes it `sent`. Not
// finding it proves nothing, so it then stays `unknown`.

import { type Actor, SYSTEM } from "../identity/principal.ts";
import { connectors } from "../kinds/registry.ts";
import type { Job } from "../platform/jobs/jobs.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { sealResult } from "../writes/attempts.ts";
import { openContents } from "../writes/contents.ts";
import { getWrite, unknownSince } from "../writes/queries.ts";
import { isOvertaken } from "../writes/same-record.ts";
import { moveWrite } from "../writes/states.ts";
import type { Write } from "../writes/write.ts";
import { type Gate, underLock } from "./gate.ts";
import { logged } from "./own-calls.ts";
import { asFailure, reach } from "./reach.ts";

export const RECONCILE_JOB = "reconcile-writes";

/** How long it goes on looking unasked. */
const LOOKING_SECONDS = 15 * 60;

/** Throws if the provider cannot be asked. */
export async function reconcile(gate: Gate, write: Write, actor: Actor = SYSTEM): Promise<void> {
  const { id, orgId, target: then, decision } = write;
  const connection = (await gate.snapshots.current(orgId)).connectionsById.get(write.connectionId);
  const endpoint = connection?.[write.caller.environment ?? "live"];
  const look = connection && connectors[connection.kind].reconcile;
  if (!look || write.status !== "unknown") return;
  const { request } = openContents(gate.secrets, write);
  if (!("plan" in request)) return;
  // In another account it would look in the wrong books.
  if (endpoint?.id !== then.endpointId || endpoint.accountVersion !== then.accountVersion) return;
  if (endpoint.account.state === "due" || endpoint.account.state === "differs") return;

  const place = { connection, endpoint };
  const since = decision ? Date.parse(decision.at) : write.createdAt;
  const output = await logged(gate, { actor, action: "check_write", place, detail: { writeId: id } }, async () => {
    const outcome = await reach(gate, place, write.callerKey, (target) =>
      look(request, target, since).then((found) => ({ status: "succeeded" as const, output: found }), asFailure),
    );
    if (outcome.status !== "succeeded") throw outcome.error;
    return outcome.output;
  });
  if (output === undefined) return;
  await underLock(gate, orgId, async (locked) => {
    const now = await getWrite(locked.tx, write, id);
    if (now.status !== "unknown" || now.attempt !== write.attempt) return;
    // What was found may be the other write's doing, such as a second payment of the same amount.
    if (await isOvertaken(locked.tx, now)) return;
    await moveWrite(locked, now, "sent", {
      changes: { sealedResult: sealResult(gate.secrets, now, { output }) },
      reason: "Its answer was lost, and Countersign then found it at the provider.",
    });
  });
}

export const reconcileJob = (gate: Gate): Job => ({
  name: RECONCILE_JOB,
  everyMinutes: 1,
  async run() {
    for (const { orgId, id } of await unknownSince(gate.store.db, secondsFromNow(-LOOKING_SECONDS)))
      await reconcile(gate, await getWrite(gate.store.db, { orgId }, id)).catch(asFailure);
  },
});
