// Batches a burst of notices into one message for each recipient. An organization's notices wait until no more arrive,
// or until the oldest has waited too long. One transaction, under the organization's lock, then deletes the notices and
// queues the messages, so a crash loses none and two nodes duplicate none.

import type { Snapshot } from "../catalog/snapshot.ts";
import { whileLocked } from "../identity/organizations.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import type { Db } from "../platform/store/store.ts";
import { listChannels } from "./channels.ts";
import { toEvents } from "./events.ts";
import { enqueueMails } from "./mailing.ts";
import { enqueue } from "./outbox.ts";
import type { NotifierServices } from "./services.ts";
import { dropRepeatedAlerts } from "./trigger-alerts.ts";

const EVENTS_PER_MESSAGE = 1000;

/** Selects the organizations whose notices have waited long enough. */
const dueOrganizations = (db: Db, limits: Limits) =>
  db
    .selectFrom("notices")
    .select("orgId")
    .groupBy("orgId")
    .having(({ or, eb, fn }) =>
      or([
        eb(fn.max("at"), "<=", secondsFromNow(-limits.notifyQuietSeconds)),
        eb(fn.min("at"), "<=", secondsFromNow(-limits.notifyGatherSeconds)),
      ]),
    );

async function gatherOne(services: NotifierServices, tx: Db, snapshot: Snapshot): Promise<void> {
  const { orgId } = snapshot;
  // Another node may have taken this burst already. Notices that arrived since then belong to the next burst.
  if (!(await dueOrganizations(tx, services.limits).where("orgId", "=", orgId).executeTakeFirst())) return;
  const oldest = tx.selectFrom("notices").select("id").where("orgId", "=", orgId).orderBy("id");
  const notices = await tx
    .deleteFrom("notices")
    .where("id", "in", oldest.limit(EVENTS_PER_MESSAGE))
    .returningAll()
    .execute();
  notices.sort((a, b) => a.id - b.id);
  const all = await dropRepeatedAlerts(tx, services.limits, orgId, await toEvents(tx, snapshot, notices));
  for (const channel of await listChannels(tx, orgId)) {
    const events = all.filter(({ type }) => channel.events.includes(type));
    if (events.length > 0) await enqueue(services, tx, { kind: "channel", orgId, channelId: channel.id, events });
  }
  if (services.sendMail) await enqueueMails(services, tx, snapshot, { events: all, fromUserId: "" });
}

export async function gather(services: NotifierServices): Promise<void> {
  for (const { orgId } of await dueOrganizations(services.store.db, services.limits).execute())
    await whileLocked(services.store, orgId, { raiseRevision: false }, async (tx, revision) =>
      gatherOne(services, tx, await services.snapshots.within(tx, orgId, revision)),
    );
}
