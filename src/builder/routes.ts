// All routes of the HTTP API: the actions, and the Builder's own routes. These are defined here and not in actions/,
// because the Builder calls the actions.

import { z } from "zod";
import { ADMINS, personOrgAction } from "../actions/action.ts";
import { actions } from "../actions/actions.ts";
import { DONE, done, inOrg } from "../actions/schemas.ts";
import { pastedText } from "../kinds/api/curl/words.ts";
import { CountersignError } from "../platform/errors.ts";
import { slug } from "../platform/input.ts";
import { answerMessage } from "./answer.ts";
import { type ChatOwner, chatEntrySchema, clearChat, readChat, requestStop } from "./conversation.ts";

const chatSchema = z.object({
  entries: z.array(chatEntrySchema),
  busy: z.boolean().describe("An answer is under way"),
});

const builderAction = (method: "GET" | "POST" | "DELETE", path: "" | `/${string}`, summary: string) =>
  personOrgAction(method, `/builder${path}`, summary, ADMINS);

const ownerOf = ({ org, principal }: { org: { id: string }; principal: { userId: string } }): ChatOwner => ({
  orgId: org.id,
  userId: principal.userId,
});

const builder = {
  get: builderAction("GET", "", "Show your conversation with the Builder")
    .input(inOrg)
    .output(chatSchema)
    .handler(async ({ context }) => {
      const { entries, busy, interrupted } = await readChat(context.services, ownerOf(context));
      const error = new CountersignError(
        "unavailable",
        "Countersign stopped during this answer. Ask the Builder to continue.",
      );
      return { entries: interrupted ? [...entries, { kind: "problem", error: error.toJSON() }] : entries, busy };
    }),

  send: builderAction("POST", "/messages", "Tell the Builder what you need, and wait for its answer")
    .input(
      inOrg.extend({
        text: pastedText.trim().min(1, "must not be empty"),
        connection: slug.optional().describe("The connection that you are looking at"),
      }),
    )
    .output(chatSchema)
    .handler(async ({ context: { services, org, principal, onProgress = () => {} }, input: { text, connection } }) => ({
      entries: await answerMessage({ services, org, person: principal, text, connection, onEvent: onProgress }),
      busy: false,
    })),

  stop: builderAction("POST", "/stop", "Stop the Builder's work on your last message")
    .input(inOrg)
    .output(done)
    .handler(({ context }) => requestStop(context.services.store.db, ownerOf(context)).then(() => DONE)),

  clear: builderAction("DELETE", "", "Erase your conversation with the Builder")
    .input(inOrg)
    .output(done)
    .handler(({ context }) => clearChat(context.services.store.db, ownerOf(context)).then(() => DONE)),
};

export const routes = { ...actions, builder };
