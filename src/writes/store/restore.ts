// A store that went back in time does not know which of its unfinished writes were sent since. Each becomes `unknown`,
// a transition that only this file makes, so none is sent a second time before a person has checked.
import type { Actor } from "../../identity/principal.ts";
import { appendEntries } from "../../log/entries.ts";
import type { Db } from "../../platform/store/store.ts";
import { attemptsAfter } from "./attempts.ts";
import { noteSetback } from "./batches.ts";
import { HEAD_COLUMNS } from "./queries.ts";

/** Call this while holding the organization's lock. Returns the number of writes. */
export async function markUnfinishedUnknown(tx: Db, orgId: string, actor: Actor, reason: string): Promise<number> {
  const connections = await tx.selectFrom("connections").select(["id", "name"]).where("orgId", "=", orgId).execute();
  const names = new Map(connections.map(({ id, name }) => [id, name]));
  const unfinished = await tx
    .selectFrom("writes")
    .select(HEAD_COLUMNS)
    .where("orgId", "=", orgId)
    .where("status", "in", ["pending", "approved", "sending"])
    .execute();
  // They all get the same time, because none of them is known to have been sent after another.
  const updatedAt = Date.now();
  for (const write of unfinished) {
    const { id, runId, connectionId, operationName } = write;
    const attempts = JSON.stringify(attemptsAfter(write, "unknown", { reason }));
    await tx
      .updateTable("writes")
      .set({ status: "unknown", statusReason: reason, attempts, deadline: null, updatedAt })
      .where("id", "=", id)
      .execute();
    await noteSetback(tx, write, "unknown");
    const about = { orgId, writeId: id, runId, subject: `${names.get(connectionId)}.${operationName}` };
    await appendEntries(tx, [
      { ...about, kind: "write", action: "write.unknown", actor, outcome: "unknown", detail: { reason } },
    ]);
  }
  return unfinished.length;
}
