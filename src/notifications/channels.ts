// Slack channels and webhooks. A channel's URL is often enough to post to it, so the URL is encrypted like a
// credential, and only its host is shown.

import { z } from "zod";
import type { Person } from "../identity/principal.ts";
import { type EventType, eventTypeSchema } from "../log/notices.ts";
import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import type { Secrets } from "../platform/secrets.ts";
import { newSigningSecret } from "../platform/standard-webhooks.ts";
import type { Db, Json } from "../platform/store/store.ts";
import type { Attempt } from "./recipients.ts";
import type { NotifierServices } from "./services.ts";

export const channelKindSchema = z.enum(["slack", "webhook"]);

export interface Channel {
  id: string;
  orgId: string;
  name: string;
  kind: z.infer<typeof channelKindSchema>;
  host: string;
  events: EventType[];
  /** The encrypted `Hook`. */
  sealed: string;
  /** The id of the user who entered the URL. */
  addressSetBy: string | null;
  lastDelivery: Attempt | null;
}

export interface Hook {
  url: string;
  /** A webhook's signing secret. A Slack channel has none. */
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

async function saveChannel(tx: Db, { lastDelivery, events, ...rest }: Channel): Promise<void> {
  const row = { ...rest, events: JSON.stringify(events), lastDelivery: lastDelivery && JSON.stringify(lastDelivery) };
  await tx
    .insertInto("channels")
    .values(row)
    .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
    .execute();
}

const hookColumns = (secrets: Secrets, { userId }: Person, channelId: string, hook: Hook) => ({
  host: new URL(hook.url).host,
  sealed: secrets.seal(hook, channelId),
  addressSetBy: userId,
  lastDelivery: null,
});

type ChannelEdit = { name?: string | undefined; url?: string | undefined; events?: EventType[] | undefined };

/** Creates a channel. For a webhook it also returns the new signing secret, which is never shown again. */
export async function addChannel(
  tx: Db,
  { secrets, limits }: Pick<NotifierServices, "secrets" | "limits">,
  org: { id: string; name: string },
  by: Person,
  { name, kind, url, events = eventTypeSchema.options }: ChannelEdit & Pick<Channel, "name" | "kind"> & Hook,
) {
  if ((await listChannels(tx, org.id)).length >= limits.channels) {
    const message = `${org.name} has ${limits.channels} channels, which is the limit. Remove one first.`;
    throw new CountersignError("limit_exceeded", message);
  }
  const [id, secret] = [newId("chn"), kind === "webhook" ? newSigningSecret() : undefined];
  const channel = { id, orgId: org.id, name, kind, events, ...hookColumns(secrets, by, id, { url, secret }) };
  await saveChannel(tx, channel);
  return { channel, secret };
}

/** Changes the given fields of a channel. A webhook keeps its signing secret when its URL changes. */
export async function editChannel(tx: Db, secrets: Secrets, by: Person, before: Channel, edit: ChannelEdit) {
  const { name = before.name, events = before.events, url } = edit;
  const hook = url && hookColumns(secrets, by, before.id, { ...secrets.open<Hook>(before.sealed, before.id), url });
  const channel = { ...before, name, events, ...hook };
  await saveChannel(tx, channel);
  return channel;
}

/** Deletes a channel, and with it the messages queued for it. */
export async function deleteChannel(tx: Db, id: string): Promise<void> {
  await tx.deleteFrom("channels").where("id", "=", id).execute();
}

export async function recordAttempt(db: Db, id: string, attempt: Attempt): Promise<void> {
  await db
    .updateTable("channels")
    .set({ lastDelivery: JSON.stringify(attempt) })
    .where("id", "=", id)
    .execute();
}
