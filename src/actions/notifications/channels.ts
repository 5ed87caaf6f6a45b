// A channel sends an organization's events to an outside system, so only a signed-in Admin can see or change channels.

import { z } from "zod";
import { eventTypeSchema } from "../../log/notices.ts";
import {
  addChannel,
  type Channel,
  channelKindSchema,
  deleteChannel,
  editChannel,
  getChannel,
  listChannels,
  recordAttempt,
} from "../../notifications/channels.ts";
import { attemptSchema } from "../../notifications/recipients.ts";
import { sendTest } from "../../notifications/send.ts";
import { httpUrl, id, text } from "../../platform/input.ts";
import { requireUnchanged, seenField } from "../../platform/seen.ts";
import { paginate } from "../../platform/store/page.ts";
import { ADMINS, personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { DONE, done, inOrg, listOf, paging } from "../schemas.ts";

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
  personOrgAction(method, `/channels${path}`, summary, ADMINS);

const logDetail = ({ kind, host, events }: Channel) => ({ kind, host, events });

export const list = channelAction("GET", "", "List the channels that notifications go to")
  .input(inOrg.extend(paging))
  .output(listOf(channelSchema))
  .handler(async ({ context: { services, org }, input }) =>
    paginate(await listChannels(services.store.db, org.id), input, (channel) => `${channel.name} ${channel.id}`),
  );

export const create = channelAction("POST", "", "Add a Slack channel or a webhook")
  .input(inOrg.extend({ ...settings.partial({ events: true }).shape, kind: channelKindSchema }))
  .output(channelSchema.extend({ secret: z.string().optional().describe("The webhook's signing secret. Shown once.") }))
  .handler(({ context, input }) =>
    change(context, async (tx, log) => {
      const { channel, secret } = await addChannel(tx, context.services, context.org, context.principal, input);
      await log("channel.create", channel.name, logDetail(channel));
      return { ...channel, secret };
    }),
  );

export const update = channelAction("PATCH", "/{channelId}", "Change a channel")
  .input(inChannel.extend({ ...settings.partial().shape, ...seenField }))
  .output(channelSchema)
  .handler(({ context, input }) =>
    change(context, async (tx, log) => {
      const before = await getChannel(tx, context.org.id, input.channelId);
      requireUnchanged(`the channel ${before.name}`, input.seen, channelSchema.parse(before));
      const channel = await editChannel(tx, context.services.secrets, context.principal, before, input);
      await log("channel.update", channel.name, { ...logDetail(channel), newUrl: input.url !== undefined });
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
      await log("channel.remove", channel.name, logDetail(channel));
      return DONE;
    }),
  );

export const test = channelAction("POST", "/{channelId}/test", "Send a test to a channel")
  .input(inChannel)
  .output(attemptSchema)
  .handler(async ({ context, input: { channelId } }) => {
    const { db } = context.services.store;
    const attempt = await sendTest(context.services, context.org.name, await getChannel(db, context.org.id, channelId));
    await recordAttempt(db, channelId, attempt);
    return attempt;
  });
