// Mail goes only to people who may act on what it says, and who have not turned it off.

import { z } from "zod";
import type { Snapshot } from "../catalog/snapshot.ts";
import { type Ability, may, type Role } from "../identity/roles.ts";
import { type EventType, eventTypeSchema } from "../log/notices.ts";
import { invalidInput } from "../platform/errors.ts";
import type { Db, Json } from "../platform/store/store.ts";
import type { Event } from "./events.ts";

/** How the last attempt to reach a channel or a member ended. */
export const attemptSchema = z.object({
  at: z.iso.datetime(),
  error: z.string().optional().describe("Absent if it was delivered"),
  retryAt: z.iso.datetime().optional(),
});
export type Attempt = z.infer<typeof attemptSchema>;

declare module "../platform/store/store.ts" {
  interface Tables {
    mailboxes: { orgId: string; userId: string; events: Json<EventType[] | null>; lastDelivery: Json<Attempt | null> };
  }
}

const NEEDED: Record<EventType, Ability> = {
  "write.waiting": "decide",
  "write.finished": "decide",
  "write.unknown": "decide",
  "contract.break": "configure",
  "tool.changed": "configure",
  "connection.needs_sign_in": "configure",
};

/** A finished write asks nothing of anyone. */
const USUAL = eventTypeSchema.options.filter((type) => type !== "write.finished");

export const offeredTo = (role: Role | null | undefined): EventType[] =>
  eventTypeSchema.options.filter((type) => may(role, NEEDED[type]));

/** Checks a member's choice of mails against their role, and returns the event types to store. */
export function eventsToStore(role: Role | null, chosen: EventType[]): EventType[] {
  const notOffered = eventTypeSchema.options.filter((type) => !may(role, NEEDED[type]));
  const refused = chosen.find((type) => notOffered.includes(type));
  if (refused) throw invalidInput([{ path: "events", message: `${refused} is mailed only to Admins` }]);
  // The types that the role does not offer stay on, so that the member gets them after a promotion.
  return [...chosen, ...notOffered];
}

/** The one place that chooses recipients. It is asked when a mail is queued, and again when it is sent. */
export function eventsFor(snapshot: Snapshot, userId: string, chosen: EventType[], events: Event[]): Event[] {
  const wanted = offeredTo(snapshot.roles.get(userId)).filter((type) => chosen.includes(type));
  return events.filter(({ type, status, connectionId = "", askedBy }) => {
    const decides = snapshot.connectionsById.get(connectionId)?.approvers?.includes(userId) ?? true;
    const needsAnother = snapshot.secondPerson && status === "pending" && askedBy === userId;
    return wanted.includes(type) && decides && !needsAnother;
  });
}

/** Each member's, or one's. */
export async function listMailboxes(db: Db, orgId: string, userId?: string) {
  const members = db
    .selectFrom("members")
    .innerJoin("users", "users.id", "members.userId")
    .leftJoin("mailboxes", (join) =>
      join.onRef("mailboxes.orgId", "=", "members.orgId").onRef("mailboxes.userId", "=", "members.userId"),
    )
    .select(["members.userId", "email", "events", "lastDelivery"])
    .where("members.orgId", "=", orgId);
  const rows = await (userId ? members.where("members.userId", "=", userId) : members).execute();
  return rows.map((row) => ({ ...row, events: row.events ?? USUAL }));
}

export async function updateMailbox(
  db: Db,
  orgId: string,
  userId: string,
  change: { events: EventType[] } | { lastDelivery: Attempt },
): Promise<void> {
  const columns =
    "events" in change
      ? { events: JSON.stringify(change.events) }
      : { lastDelivery: JSON.stringify(change.lastDelivery) };
  await db
    .insertInto("mailboxes")
    .values({ orgId, userId, ...columns })
    .onConflict((conflict) => conflict.columns(["orgId", "userId"]).doUpdateSet(columns))
    .execute();
}
