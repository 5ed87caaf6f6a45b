// Decides who gets mail. A mail goes only to members who may act on its event and have not turned that event type off.

import { z } from "zod";
import type { Snapshot } from "../catalog/snapshot.ts";
import { type Ability, may, type Role } from "../identity/roles.ts";
import { type EventType, eventTypeSchema } from "../log/notices.ts";
import { invalidField } from "../platform/errors.ts";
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

const ABILITY_BY_EVENT: Record<EventType, Ability> = {
  "write.waiting": "decide",
  "write.finished": "decide",
  "write.unknown": "decide",
  "contract.break": "configure",
  "tool.changed": "configure",
  "connection.needs_sign_in": "configure",
  "trigger.failed": "configure",
};

/** The event types that are on by default. A finished write needs no action, so it is left out. */
const DEFAULT_EVENTS = eventTypeSchema.options.filter((type) => type !== "write.finished");

/** Lists the event types that a member with this role can get by mail. */
export const offeredTo = (role: Role | null | undefined): EventType[] =>
  eventTypeSchema.options.filter((type) => may(role, ABILITY_BY_EVENT[type]));

/** Checks a member's choice of mails against their role, and returns the event types to store. */
export function eventsToStore(role: Role | null, chosen: EventType[]): EventType[] {
  const notOffered = eventTypeSchema.options.filter((type) => !may(role, ABILITY_BY_EVENT[type]));
  const refused = chosen.find((type) => notOffered.includes(type));
  if (refused) throw invalidField("events", `${refused} is mailed only to Admins`);
  // The types that the role does not offer stay on, so that the member gets them after a promotion.
  return [...chosen, ...notOffered];
}

/** Filters events down to those that a member should get. It runs when a mail is queued, and again when it is sent. */
export function eventsForMember(snapshot: Snapshot, userId: string, chosen: EventType[], events: Event[]): Event[] {
  const wanted = offeredTo(snapshot.roles.get(userId)).filter((type) => chosen.includes(type));
  return events.filter(({ type, status, connectionId = "", askedBy }) => {
    const decides = snapshot.connectionsById.get(connectionId)?.approvers?.includes(userId) ?? true;
    const needsAnother = snapshot.secondPerson && status === "pending" && askedBy === userId;
    return wanted.includes(type) && decides && !needsAnother;
  });
}

/** Lists the address and mail settings of every member, or only of `userId`. */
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
  return rows.map((row) => ({ ...row, events: row.events ?? DEFAULT_EVENTS }));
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
