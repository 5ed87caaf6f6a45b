// A store that went back in time does not know which of its unfinished writes were sent since. Each becomes `unknown`,
// by an arrow that only this has, so none can be sent a second time without a person checking first.
import type { Actor } from "../identity/principal.ts";
import { appendEntries } from "../log/entries.ts";
import type { Db } from "../platform/store/store.ts";

/** For a transaction that holds the organization's lock. Gives the number of writes. */
export async function doubtUnfinished(tx: Db, orgId: string, actor: Actor, reason: string): Promise<number> {
  const connections = await tx.selectFrom("connections").select(["id", "name"]).where("orgId", "=", orgId).execute();
  const names = new Map(connections.map(({ id, name }) => [id, name]));
  const doubted = await tx
    .updateTable("writes")
    .set({ status: "unknown", statusReason: reason, deadline: null, updatedAt: Date.now() })
    .where("orgId", "=", orgId)
    .where("status", "in", ["pending", "approved", "sending"])
    .returning(["id", "runId", "connectionId", "operationName"])
    .execute();
  for (const { id, runId, connectionId, operationName } of doubted) {
    const about = { orgId, writeId: id, runId, subject: `${names.get(connectionId)}.${operationName}` };
    await appendEntries(tx, [
      { ...about, kind: "write", action: "write.unknown", actor, outcome: "unknown", detail: { reason } },
    ]);
  }
  return doubted.length;
}
