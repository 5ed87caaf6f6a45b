// An event says what happened and links to it. It contains no input, request, response or reason.
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Notice } from "../log/notices.ts";
import type { Db } from "../platform/store/store.ts";

export interface Event extends Omit<Notice, "orgId"> {
  /** The write's connection. This and `askedBy` decide who gets mail, and appear in no message. */
  connectionId: string | undefined;
  askedBy: string | undefined;
}

async function loadWrites(db: Db, about: Pick<Notice, "writeId">[]) {
  const ids = about.flatMap(({ writeId }) => writeId ?? []);
  const query = db
    .selectFrom("writes")
    .select(["id", "connectionId", "status", "caller", "decision"])
    .where("id", "in", ids);
  return new Map((ids.length > 0 ? await query.execute() : []).map((write) => [write.id, write]));
}

/** Returns true if an enabled tool changed. A listing also reports changed candidates, which no agent uses. */
function hasRewordedTool({ connectionsByName, enabled }: Snapshot, connection: string): boolean {
  const id = connectionsByName.get(connection)?.id;
  return enabled.values().some(({ connectionId, revised }) => connectionId === id && revised);
}

/** Turns notices into events, oldest first, dropping duplicates and notices that need nobody's attention. */
export async function toEvents(db: Db, snapshot: Snapshot, notices: Notice[]): Promise<Event[]> {
  const writes = await loadWrites(db, notices);
  // Concurrent calls that fail each report the same thing, so duplicates are dropped.
  const distinct = new Map(notices.map((notice) => [`${notice.status} ${notice.writeId ?? notice.subject}`, notice]));
  function isNews({ status, subject, writeId }: Notice): boolean {
    if (status === "reworded") return hasRewordedTool(snapshot, subject);
    const decision = writes.get(writeId ?? "")?.decision;
    return status !== "approved" || (decision?.by === "policy" && decision.sendAt !== undefined);
  }
  return [...distinct.values()]
    .filter(isNews)
    .map(({ at, type, subject, status, writeId, runId }) => {
      const { connectionId, caller } = writes.get(writeId ?? "") ?? {};
      return { at, type, subject, status, writeId, runId, connectionId, askedBy: caller?.actor.userId };
    })
    .sort((a, b) => a.at - b.at);
}

/** Drops events about writes that someone has decided or settled since, so that nobody is alerted for nothing. */
export async function dropOutdated(db: Db, events: Event[]): Promise<Event[]> {
  const writes = await loadWrites(db, events);
  return events.filter(
    ({ type, writeId, status }) => !writeId || type === "write.finished" || writes.get(writeId)?.status === status,
  );
}

/** Returns the URL of the console page for an event. */
export function linkTo(orgUrl: string, { type, writeId, subject }: Event): string {
  if (type === "trigger.failed") return `${orgUrl}/agents/${subject.split(".")[0]}?tab=triggers`;
  if (writeId) return `${orgUrl}/approvals/${writeId}`;
  const [connection, operation] = subject.split(".");
  return `${orgUrl}/connections/${connection}${operation ? `?tab=operations&operation=${encodeURIComponent(operation)}` : ""}`;
}
