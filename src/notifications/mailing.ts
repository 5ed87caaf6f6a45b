// Queues the mails about a burst of events. Each member's message holds its own copy of the events, so queueing hundreds
// at once would hold up every call. A few are queued at a time, followed by one message that stands for the rest.

import type { Snapshot } from "../catalog/snapshot.ts";
import type { Db } from "../platform/store/store.ts";
import { enqueue, type Mailing, type Queued } from "./outbox.ts";
import { eventsForMember, listMailboxes } from "./recipients.ts";
import type { NotifierServices } from "./services.ts";

const MAILS_AT_ONCE = 10;

/** Queues mails for the next few members, in the order of their ids. */
export async function enqueueMails(
  services: NotifierServices,
  tx: Db,
  snapshot: Snapshot,
  { events: all, fromUserId }: Pick<Mailing, "events" | "fromUserId">,
): Promise<void> {
  const { orgId } = snapshot;
  const left = (await listMailboxes(tx, orgId)).filter(({ userId }) => userId >= fromUserId);
  let queued = 0;
  for (const { userId, events: chosen } of left.sort((a, b) => (a.userId < b.userId ? -1 : 1))) {
    const events = eventsForMember(snapshot, userId, chosen, all);
    if (events.length === 0) continue;
    if (queued++ === MAILS_AT_ONCE)
      return enqueue(services, tx, { kind: "mailing", orgId, events: all, fromUserId: userId });
    await enqueue(services, tx, { kind: "member", orgId, userId, events });
  }
}

/** Replaces a mailing with its next mails. If two nodes try, only the node that deletes the mailing queues them. */
export async function continueMailing(services: NotifierServices, { id }: Queued, mailing: Mailing): Promise<void> {
  const snapshot = await services.snapshots.current(mailing.orgId);
  await services.store.transaction(async (tx) => {
    const deleted = await tx.deleteFrom("outbox").where("id", "=", id).returning("id").executeTakeFirst();
    if (deleted) await enqueueMails(services, tx, snapshot, mailing);
  });
}
