// A channel's URL is often all that it takes to post to it, so it is sealed like a credential, and only its host is shown.
import { z } from "zod";
import type { EventType } from "../log/notices.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Db, Json } from "../platform/store/store.ts";
import type { Attempt } from "./recipients.ts";

export const channelKindSchema = z.enum(["slack", "webhook"]);

export interface Channel {
  id: string;
  orgId: string;
  name: string;
  kind: z.infer<typeof channelKindSchema>;
  host: string;
  events: EventType[];
  /** A `Hook`. */
  sealed: string;
  /** The id of the user who gave its URL. */
  addressSetBy: string | null;
  lastDelivery: Attempt | null;
}

export interface Hook {
  url: string;
  /** Signs a webhook. Slack has none. */
  secret?: string | undefined;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    channels: Omit<Channel, "events" | "lastDelivery"> & {
      events: Json<Channel["events"]>;
      lastDelivery: Json<Channel["lastDelivery"]>;
    };
  }
}

export const listChannels = (db: Db, orgId: string): Promise<Channel[]> =>
  db.selectFrom("channels").selectAll().where("orgId", "=", orgId).execute();

export const findChannel = async (db: Db, orgId: string, id: string): Promise<Channel | undefined> =>
  (await listChannels(db, orgId)).find((channel) => channel.id === id);

export async function getChannel(db: Db, orgId: string, id: string): Promise<Channel> {
  const channel = await findChannel(db, orgId, id);
  if (!channel) throw new CountersignError("not_found", "There is no such channel. Reload the list of channels.");
  return channel;
}

export async function saveChannel(tx: Db, { lastDelivery, events, ...rest }: Channel): Promise<void> {
  const row = { ...rest, events: JSON.stringify(events), lastDelivery: lastDelivery && JSON.stringify(lastDelivery) };
  await tx
    .insertInto("channels")
    .values(row)
    .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
    .execute();
}

/** What waits to be sent to it goes with it. */
export async function deleteChannel(tx: Db, id: string): Promise<void> {
  await tx.deleteFrom("channels").where("id", "=", id).execute();
}

export async function noteAttempt(db: Db, id: string, attempt: Attempt): Promise<void> {
  await db
    .updateTable("channels")
    .set({ lastDelivery: JSON.stringify(attempt) })
    .where("id", "=", id)
    .execute();
}
