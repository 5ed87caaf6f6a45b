// Actions on the organization's model. The model setting decides where the organization's data is sent, so only a
// signed-in person can use them.

import { z } from "zod";
import { actorOf } from "../identity/principal.ts";
import { HEADER_VALUE } from "../kinds/api/call.ts";
import { httpUrl, text } from "../platform/input.ts";
import { deleteModel, findModel, getModel, providerSchema } from "../platform/models/setting.ts";
import { seenField } from "../platform/seen.ts";
import { modelView, setModel, testModel } from "../runs/models/configure.ts";
import { ADMINS, personOrgAction } from "./action.ts";
import { change } from "./change.ts";
import { DONE, done, inOrg } from "./schemas.ts";

const settingSchema = z.object({
  provider: providerSchema,
  address: z.string(),
  model: z.string(),
  hasKey: z.boolean(),
});

const modelAction = (method: "GET" | "PUT" | "DELETE", summary: string) =>
  personOrgAction(method, "/model", summary, ADMINS);

export const get = modelAction("GET", "Show the organization's model, without its key")
  .input(inOrg)
  .output(z.object({ setting: settingSchema.nullable() }))
  .handler(async ({ context: { services, org } }) => {
    const setting = await findModel(services.store.db, services.secrets, org.id);
    return { setting: setting ? modelView(setting) : null };
  });

export const set = modelAction("PUT", "Set the organization's model")
  .input(
    inOrg.extend({
      provider: providerSchema.describe("`openai_compatible` with OpenAI's own address is saved as `openai`"),
      model: text(200).trim().min(1, "must not be empty"),
      address: httpUrl
        .refine((address) => !/[?#]/.test(address), "must not hold a query or fragment")
        .optional()
        .describe("Defaults to the address of Anthropic's or OpenAI's API"),
      key: z
        .string()
        .trim()
        .min(1, "must not be empty")
        .max(8192)
        .regex(HEADER_VALUE, "must be plain ASCII text on one line")
        .nullish()
        .describe("If omitted, the stored key is kept, provided that the origin is the same. Null removes the key."),
      ...seenField,
    }),
  )
  .output(settingSchema)
  .handler(({ context: { services, principal, org }, input }) => setModel(services, actorOf(principal), org.id, input));

export const remove = modelAction("DELETE", "Remove the organization's model, and erase its key")
  .input(inOrg)
  .output(done)
  .handler(({ context }) =>
    change(context, async (tx, log) => {
      const { model } = await getModel(tx, context.services.secrets, context.org.id);
      await deleteModel(tx, context.org.id);
      await log("model.remove", model);
      return DONE;
    }),
  );

export const test = personOrgAction("POST", "/model/test", "Test the model with one short request", ADMINS)
  .input(inOrg)
  .output(z.object({ usesTools: z.boolean().describe("The Builder and agents need tools"), durationMs: z.number() }))
  .handler(({ context: { services, principal, org } }) => testModel(services, actorOf(principal), org.id));
