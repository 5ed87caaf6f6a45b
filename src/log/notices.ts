// No event is lost: an entry that people should hear of leaves a notice in its own transaction. Notices are rows to be
// taken, and not a place in the log, because on PostgreSQL entries do not commit in the order of their ids.
import type { Generated } from "kysely";
import { z } from "zod";
import { asArray } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import type { Entry } from "./entries.ts";

export const eventTypeSchema = z.enum([
  "write.waiting",
  "write.finished",
  "write.unknown",
  "contract.break",
  "tool.changed",
  "connection.needs_sign_in",
]);
export type EventType = z.infer<typeof eventTypeSchema>;

export interface Notice {
  orgId: string;
  at: number;
  type: EventType;
  /** An operation or a connection. */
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

type Found = Pick<Notice, "type" | "subject" | "status">;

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

function changedTools({ subject, detail = {} }: Entry): Found[] {
  const type = "tool.changed";
  const suspended = asArray(detail.suspended).map(
    (name): Found => ({
      type,
      subject: `${subject}.${name}`,
      status: "suspended",
    }),
  );
  // Only a scheduled listing counts what was reworded. Whoever runs Discover sees new wording in its result.
  return detail.reworded ? [...suspended, { type, subject, status: "reworded" }] : suspended;
}

function foundIn(entry: Entry): Found[] {
  const { kind, action, subject, outcome, detail } = entry;
  if (kind !== "change") {
    // Only a policy's approval may go on waiting, for its delay.
    if (outcome === "approved" && !detail?.policy) return [];
    const type = (kind === "write" || outcome === "pending") && TYPE_BY_OUTCOME[outcome];
    return type ? [{ type, subject, status: outcome }] : [];
  }
  if (action === "contract.break") return [{ type: action, subject, status: "open" }];
  if (action === "connection.health" && detail?.health === "needs_sign_in")
    return [{ type: "connection.needs_sign_in", subject, status: detail.health }];
  return action === "connection.discover" ? changedTools(entry) : [];
}

/** False for every read, which so pays for nothing here. */
export const mayBeNews = ({ kind, writeId }: Entry): boolean => kind === "change" || writeId !== undefined;

export async function leaveNotices(tx: Db, entries: Entry[]): Promise<void> {
  for (const entry of entries.filter(mayBeNews)) {
    const about = { orgId: entry.orgId, at: Date.now(), writeId: entry.writeId ?? null, runId: entry.runId ?? null };
    for (const found of foundIn(entry)) {
      await tx
        .insertInto("notices")
        .values({ ...about, ...found })
        .execute();
    }
  }
}
