// A store that went back in time does not know which of its unfinished writes were sent since. Each becomes `unknown`,
// by an arrow that only this has, so none can be sent a second time without a person checking first.
import type { Actor } from "../../identity/principal.ts";
import { appendEntries } from "../../log/entries.ts";
import type { Db } from "../../platform/store/store.ts";
import { attemptsAfter } from "./attempts.ts";
import { HEAD } from "./queries.ts";

/** For a transaction that holds the organization's lock. Gives the number of writes. */
export async function markUnfinishedUnknown(tx: Db, orgId: string, actor: Actor, reason: string): Promise<number> {
  const connections = await tx.selectFrom("connections").select(["id", "name"]).where("orgId", "=", orgId).execute();
  const names = new Map(connections.map(({ id, name }) => [id, name]));
  const doubted = await tx
    .selectFrom("writes")
    .select(HEAD)
    .where("orgId", "=", orgId)
    .where("status", "in", ["pending", "approved", "sending"])
    .execute();
  // One time for all, because none of them is known to have come after another.
  const updatedAt = Date.now();
  for (const write of doubted) {
    const { id, runId, connectionId, operationName } = write;
    const attempts = JSON.stringify(attemptsAfter(write, "unknown", { reason }));
    await tx
      .updateTable("writes")
      .set({ status: "unknown", statusReason: reason, attempts, deadline: null, updatedAt })
      .where("id", "=", id)
      .execute();
    const about = { orgId, writeId: id, runId, subject: `${names.get(connectionId)}.${operationName}` };
    await appendEntries(tx, [
      { ...about, kind: "write", action: "write.unknown", actor, outcome: "unknown", detail: { reason } },
    ]);
  }
  return doubted.length;
}
