// An event names what happened and links to it. It holds no input, request, response or reason.
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Notice } from "../log/notices.ts";
import type { Db } from "../platform/store/store.ts";

export interface Event extends Omit<Notice, "orgId"> {
  /** Of a write, as is the person who asked for it. They decide who gets mail, and are in no message. */
  connectionId: string | undefined;
  askedBy: string | undefined;
}

async function writesOf(db: Db, about: Pick<Notice, "writeId">[]) {
  const ids = about.flatMap(({ writeId }) => writeId ?? []);
  const query = db
    .selectFrom("writes")
    .select(["id", "connectionId", "status", "caller", "decision"])
    .where("id", "in", ids);
  return new Map((ids.length > 0 ? await query.execute() : []).map((write) => [write.id, write]));
}

/** A listing counts changed candidates too, which no agent uses. */
function hasRewordedTool({ connectionsByName, enabled }: Snapshot, connection: string): boolean {
  const id = connectionsByName.get(connection)?.id;
  return enabled.values().some(({ connectionId, revised }) => connectionId === id && revised);
}

export async function eventsOf(db: Db, snapshot: Snapshot, notices: Notice[]): Promise<Event[]> {
  const writes = await writesOf(db, notices);
  // Calls that fail side by side each report the same thing.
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

/** People are not called to a write that someone has decided or settled meanwhile. */
export async function stillTrue(db: Db, events: Event[]): Promise<Event[]> {
  const writes = await writesOf(db, events);
  return events.filter(
    ({ type, writeId, status }) => !writeId || type === "write.finished" || writes.get(writeId)?.status === status,
  );
}

export function linkTo(orgUrl: string, { writeId, subject }: Event): string {
  if (writeId) return `${orgUrl}/approvals/${writeId}`;
  const [connection, operation] = subject.split(".");
  return `${orgUrl}/connections/${connection}${operation ? `?tab=operations&operation=${encodeURIComponent(operation)}` : ""}`;
}
