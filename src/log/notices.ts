// No event is lost: an entry that people should be told about queues a notice in the same transaction. Notices are rows
// in a queue table, and not a cursor into the log, because on PostgreSQL entries do not commit in the order of their
// ids.
import type { Generated } from "kysely";
import { z } from "zod";
import { asArray } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import type { Entry } from "./entry-schema.ts";

export const eventTypeSchema = z.enum([
  "write.waiting",
  "write.finished",
  "write.unknown",
  "contract.break",
  "tool.changed",
  "connection.needs_sign_in",
  "trigger.failed",
]);
export type EventType = z.infer<typeof eventTypeSchema>;

/** An event that is waiting to be turned into notifications. */
export interface Notice {
  orgId: string;
  at: number;
  type: EventType;
  /** The name of the operation, connection or trigger that the event is about. */
  subject: string;
  status: string;
  writeId: string | null;
  runId: string | null;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    notices: Notice & { id: Generated<number> };
  }
}

type LogEvent = Pick<Notice, "type" | "subject" | "status">;

const TYPE_BY_OUTCOME: Partial<Record<string, EventType>> = {
  pending: "write.waiting",
  approved: "write.waiting",
  unknown: "write.unknown",
  sent: "write.finished",
  failed: "write.finished",
  refused: "write.finished",
  expired: "write.finished",
  revoked: "write.finished",
  cancelled: "write.finished",
};

function toolChangeEvents({ subject, detail = {} }: Entry): LogEvent[] {
  const type = "tool.changed";
  const toEvent = (name: unknown): LogEvent => ({ type, subject: `${subject}.${name}`, status: "suspended" });
  const suspended = asArray(detail.suspended).map(toEvent);
  // Only a scheduled listing sets `reworded`. A person who runs Discover sees the new wording in its result.
  return detail.reworded ? [...suspended, { type, subject, status: "reworded" }] : suspended;
}

const TRIGGER_STATUSES: Partial<Record<string, string>> = {
  "run failed": "run_failed",
  "trigger failed": "poll_failed",
  "trigger refused": "not_started",
  "trigger held": "not_started",
  "trigger dropped": "not_started",
  "trigger not_accepted": "not_accepted",
  "trigger unsigned": "unsigned",
};

function triggerEvents({ actor, action, outcome }: Entry): LogEvent[] {
  const status = actor.trigger && TRIGGER_STATUSES[`${action} ${outcome}`];
  return status ? [{ type: "trigger.failed", subject: `${actor.name}.${actor.trigger}`, status }] : [];
}

function eventsFromEntry(entry: Entry): LogEvent[] {
  const { kind, action, subject, outcome, detail } = entry;
  if (kind === "run") return triggerEvents(entry);
  if (kind !== "change") {
    // An approved write is still waiting only if a policy approved it, because a policy may have a delay.
    if (outcome === "approved" && !detail?.policy) return [];
    const type = (kind === "write" || outcome === "pending") && TYPE_BY_OUTCOME[outcome];
    return type ? [{ type, subject, status: outcome }] : [];
  }
  if (action === "contract.break") return [{ type: action, subject, status: "open" }];
  if (action === "connection.health" && detail?.health === "needs_sign_in")
    return [{ type: "connection.needs_sign_in", subject, status: detail.health }];
  return action === "connection.discover" ? toolChangeEvents(entry) : [];
}

/** A quick test of whether an entry can produce a notice. It is false for every read, so reads do no work here. */
export const mayNeedNotice = ({ kind, writeId, actor }: Entry): boolean =>
  kind === "change" || writeId !== undefined || (kind === "run" && actor.trigger !== undefined);

/** Keeps one INSERT statement within the parameter limits of both stores. */
const NOTICES_AT_ONCE = 500;

/** Queues a notice for each event in these entries. Call it in the transaction that appends them. */
export async function queueNotices(tx: Db, entries: Entry[]): Promise<void> {
  const notices = entries.filter(mayNeedNotice).flatMap((entry) => {
    const common = { orgId: entry.orgId, at: Date.now(), writeId: entry.writeId ?? null, runId: entry.runId ?? null };
    return eventsFromEntry(entry).map((event) => ({ ...common, ...event }));
  });
  while (notices.length > 0) await tx.insertInto("notices").values(notices.splice(0, NOTICES_AT_ONCE)).execute();
}
