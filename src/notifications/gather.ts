// A burst is one message: an organization's notices wait until they stop coming. They then become messages in the one
// transaction that removes them, under its lock, so a crash loses none and two nodes double none.

import type { Snapshot } from "../catalog/snapshot.ts";
import { whileLocked } from "../identity/organizations.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import type { Db } from "../platform/store/store.ts";
import { listChannels } from "./channels.ts";
import { eventsOf } from "./events.ts";
import { enqueue } from "./outbox.ts";
import { eventsFor, listMailboxes } from "./recipients.ts";
import type { NotifierServices } from "./services.ts";

const EVENTS_PER_MESSAGE = 1000;

const ripe = (db: Db, limits: Limits) =>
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
  // Another node may have been first, and what has come since belongs to the next burst.
  if (!(await ripe(tx, services.limits).where("orgId", "=", orgId).executeTakeFirst())) return;
  const oldest = tx.selectFrom("notices").select("id").where("orgId", "=", orgId).orderBy("id");
  const notices = await tx
    .deleteFrom("notices")
    .where("id", "in", oldest.limit(EVENTS_PER_MESSAGE))
    .returningAll()
    .execute();
  notices.sort((a, b) => a.id - b.id);
  const all = await eventsOf(tx, snapshot, notices);
  for (const channel of await listChannels(tx, orgId)) {
    const events = all.filter(({ type }) => channel.events.includes(type));
    if (events.length > 0) await enqueue(services, tx, { kind: "channel", orgId, channelId: channel.id, events });
  }
  for (const { userId, events: chosen } of services.sendMail ? await listMailboxes(tx, orgId) : []) {
    const events = eventsFor(snapshot, userId, chosen, all);
    if (events.length > 0) await enqueue(services, tx, { kind: "member", orgId, userId, events });
  }
}

export async function gather(services: NotifierServices): Promise<void> {
  for (const { orgId } of await ripe(services.store.db, services.limits).execute())
    await whileLocked(services.store, orgId, { raiseRevision: false }, async (tx, revision) =>
      gatherOne(services, tx, await services.snapshots.within(tx, orgId, revision)),
    );
}
