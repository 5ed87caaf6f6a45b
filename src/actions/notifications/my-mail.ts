// Each member chooses which mails they get, from the event types that their role can act on.

import { z } from "zod";
import type { Standing } from "../../identity/organizations.ts";
import type { Person } from "../../identity/principal.ts";
import { eventTypeSchema } from "../../log/notices.ts";
import {
  attemptSchema,
  eventsToStore,
  listMailboxes,
  offeredTo,
  updateMailbox,
} from "../../notifications/recipients.ts";
import { noMailServer, sendTest } from "../../notifications/send.ts";
import { requireUnchanged, seenField } from "../../platform/seen.ts";
import { personOrgAction } from "../action.ts";
import type { OrgContext } from "../change.ts";
import { inOrg } from "../schemas.ts";

const types = z.array(eventTypeSchema).max(eventTypeSchema.options.length);

const mailboxSchema = z.object({
  available: z.boolean().describe("Whether this server sends mail"),
  offered: types,
  events: types,
  lastDelivery: attemptSchema.nullable(),
});

const myMail = (method: "GET" | "PUT" | "POST", path: "" | "/test", summary: string) =>
  personOrgAction(method, `/my-mail${path}`, summary, { ability: "decide" });

async function view({ services, org, principal }: OrgContext & { org: Standing; principal: Person }) {
  const [mailbox] = await listMailboxes(services.store.db, org.id, principal.userId);
  const offered = offeredTo(org.role);
  return {
    available: services.sendMail !== undefined,
    offered,
    events: offered.filter((type) => mailbox?.events.includes(type)),
    lastDelivery: mailbox?.lastDelivery ?? null,
  };
}

export const get = myMail("GET", "", "Show which mails you get")
  .input(inOrg)
  .output(mailboxSchema)
  .handler(({ context }) => view(context));

export const choose = myMail("PUT", "", "Choose which mails you get")
  .input(inOrg.extend({ events: types, ...seenField }))
  .output(mailboxSchema)
  .handler(async ({ context, input: { events, seen } }) => {
    const { services, org, principal } = context;
    const stored = eventsToStore(org.role, events);
    requireUnchanged("your choice of mails", seen, await view(context));
    await updateMailbox(services.store.db, org.id, principal.userId, { events: stored });
    return view(context);
  });

export const test = myMail("POST", "/test", "Send yourself a test mail")
  .input(inOrg)
  .output(attemptSchema)
  .handler(async ({ context }) => {
    const { services, org, principal } = context;
    if (!services.sendMail) throw noMailServer();
    const lastDelivery = await sendTest(services, org.name, principal.email);
    await updateMailbox(services.store.db, org.id, principal.userId, { lastDelivery });
    return lastDelivery;
  });
