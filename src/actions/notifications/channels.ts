// A channel sends an organization's news outside, so only a signed-in Admin sees or changes one.

import { z } from "zod";
import type { Person } from "../../identity/principal.ts";
import { eventTypeSchema } from "../../log/notices.ts";
import {
  type Channel,
  channelKindSchema,
  deleteChannel,
  getChannel,
  type Hook,
  listChannels,
  noteAttempt,
  saveChannel,
} from "../../notifications/channels.ts";
import { newSigningSecret } from "../../notifications/post.ts";
import { attemptSchema } from "../../notifications/recipients.ts";
import { CountersignError } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { httpUrl, id, text } from "../../platform/input.ts";
import type { Secrets } from "../../platform/secrets.ts";
import { pageOf } from "../../platform/store/page.ts";
import { personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { DONE, done, inOrg, listOf, paging } from "../schemas.ts";
import { requireUnchanged, seenField } from "../seen.ts";
import { tryOut } from "./try-out.ts";

const channelSchema = z.object({
  id: z.string(),
  name: z.string(),
  kind: channelKindSchema,
  host: z.string(),
  events: z.array(eventTypeSchema),
  lastDelivery: attemptSchema.nullable(),
});

const settings = z.object({
  name: text(100).trim().min(1, "must not be empty"),
  url: httpUrl.describe("Never shown again"),
  events: z.array(eventTypeSchema).max(eventTypeSchema.options.length),
});

const inChannel = inOrg.extend({ channelId: id });

const channelAction = (method: "GET" | "POST" | "PATCH" | "DELETE", path: "" | `/${string}`, summary: string) =>
  personOrgAction({ method, path: `/channels${path}`, summary, ability: "configure" });

const reaching = (secrets: Secrets, { userId }: Person, channelId: string, hook: Hook) => ({
  host: new URL(hook.url).host,
  sealed: secrets.seal(hook, channelId),
  addressSetBy: userId,
  lastDelivery: null,
});

const logged = ({ kind, host, events }: Channel) => ({ kind, host, events });

export const list = channelAction("GET", "", "List the channels that notifications go to")
  .input(inOrg.extend(paging))
  .output(listOf(channelSchema))
  .handler(async ({ context: { services, org }, input }) =>
    pageOf(await listChannels(services.store.db, org.id), input, (channel) => `${channel.name} ${channel.id}`),
  );

export const create = channelAction("POST", "", "Add a Slack channel or a webhook")
  .input(inOrg.extend({ ...settings.partial({ events: true }).shape, kind: channelKindSchema }))
  .output(channelSchema.extend({ secret: z.string().optional().describe("Signs a webhook. Shown once.") }))
  .handler(({ context, input: { name, kind, url, events = eventTypeSchema.options } }) =>
    change(context, async (tx, log) => {
      const { services, org } = context;
      if ((await listChannels(tx, org.id)).length >= services.limits.channels) {
        const message = `${org.name} has ${services.limits.channels} channels, which is the limit. Remove one first.`;
        throw new CountersignError("limit_exceeded", message);
      }
      const [channelId, secret] = [newId("chn"), kind === "webhook" ? newSigningSecret() : undefined];
      const reach = reaching(services.secrets, context.principal, channelId, { url, secret });
      const channel = { id: channelId, orgId: org.id, name, kind, events, ...reach };
      await saveChannel(tx, channel);
      await log("channel.create", name, logged(channel));
      return { ...channel, secret };
    }),
  );

export const update = channelAction("PATCH", "/{channelId}", "Change a channel")
  .input(inChannel.extend({ ...settings.partial().shape, ...seenField }))
  .output(channelSchema)
  .handler(({ context, input: { channelId, name, url, events, seen } }) =>
    change(context, async (tx, log) => {
      const { secrets } = context.services;
      const before = await getChannel(tx, context.org.id, channelId);
      requireUnchanged(`the channel ${before.name}`, seen, channelSchema.parse(before));
      const reach =
        url &&
        reaching(secrets, context.principal, channelId, { ...secrets.open<Hook>(before.sealed, channelId), url });
      const channel = { ...before, name: name ?? before.name, events: events ?? before.events, ...reach };
      await saveChannel(tx, channel);
      await log("channel.update", channel.name, { ...logged(channel), newUrl: url !== undefined });
      return channel;
    }),
  );

export const remove = channelAction("DELETE", "/{channelId}", "Remove a channel")
  .input(inChannel)
  .output(done)
  .handler(({ context, input: { channelId } }) =>
    change(context, async (tx, log) => {
      const channel = await getChannel(tx, context.org.id, channelId);
      await deleteChannel(tx, channelId);
      await log("channel.remove", channel.name, logged(channel));
      return DONE;
    }),
  );

export const test = channelAction("POST", "/{channelId}/test", "Send a test to a channel")
  .input(inChannel)
  .output(attemptSchema)
  .handler(async ({ context, input: { channelId } }) => {
    const { db } = context.services.store;
    const attempt = await tryOut(context, await getChannel(db, context.org.id, channelId));
    await noteAttempt(db, channelId, attempt);
    return attempt;
  });
