// The organization's model. Whoever sets it chooses where the organization's data goes, so it is for people alone.

import { z } from "zod";
import { actorOf } from "../identity/principal.ts";
import { HEADER_VALUE } from "../kinds/api/call.ts";
import { invalidInput } from "../platform/errors.ts";
import { httpUrl, text } from "../platform/input.ts";
import { publicError } from "../platform/logger.ts";
import {
  deleteModel,
  findModel,
  getModel,
  type ModelSetting,
  providerSchema,
  saveModel,
} from "../platform/models/setting.ts";
import { createRedactor } from "../platform/redaction.ts";
import { supervise } from "../runs/models/supervise.ts";
import { personOrgAction } from "./action.ts";
import { change } from "./change.ts";
import { DONE, done, inOrg } from "./schemas.ts";
import { requireUnchanged, seenField } from "./seen.ts";

const USUAL_ADDRESSES = { anthropic: "https://api.anthropic.com/v1", openai_compatible: "https://api.openai.com/v1" };

const settingSchema = z.object({
  provider: providerSchema,
  address: z.string(),
  model: z.string(),
  hasKey: z.boolean(),
});

const viewOf = ({ provider, address, model, key }: ModelSetting) => ({
  provider,
  address,
  model,
  hasKey: key !== null,
});

const modelAction = (method: "GET" | "PUT" | "DELETE", summary: string) =>
  personOrgAction({ method, path: "/model", summary, ability: "configure" });

export const get = modelAction("GET", "Show the organization's model, without its key")
  .input(inOrg)
  .output(z.object({ setting: settingSchema.nullable() }))
  .handler(async ({ context: { services, org } }) => {
    const setting = await findModel(services.store.db, services.secrets, org.id);
    return { setting: setting ? viewOf(setting) : null };
  });

export const set = modelAction("PUT", "Set the organization's model")
  .input(
    inOrg.extend({
      provider: providerSchema,
      model: text(200).trim().min(1, "must not be empty"),
      address: httpUrl
        .refine((address) => !/[?#]/.test(address), "must not hold a query or fragment")
        .optional()
        .describe("Anthropic's or OpenAI's own, unless given"),
      key: z
        .string()
        .trim()
        .min(1, "must not be empty")
        .max(8192)
        .regex(HEADER_VALUE, "must be plain ASCII text on one line")
        .nullish()
        .describe("Left out, the stored one is kept if the origin is the same. Null means none."),
      ...seenField,
    }),
  )
  .output(settingSchema)
  .handler(({ context, input: { provider, model, key, seen, address: given = USUAL_ADDRESSES[provider] } }) =>
    change(context, async (tx, log) => {
      const { services, org } = context;
      // People paste the address of the route as often as that of the API.
      const address = new URL(given).href.replace(/(\/chat\/completions|\/messages)?\/?$/, "");
      const before = await findModel(tx, services.secrets, org.id);
      requireUnchanged("the model", seen, { setting: before && viewOf(before) });
      if (key === undefined && before?.key && new URL(before.address).origin !== new URL(address).origin)
        throw invalidInput([{ path: "key", message: "must be entered again, because the address has another origin" }]);
      const setting = { orgId: org.id, provider, address, model, key: key === undefined ? (before?.key ?? null) : key };
      await saveModel(tx, services.secrets, setting);
      await log("model.set", model, { provider, address, newKey: Boolean(key) });
      return viewOf(setting);
    }),
  );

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

const TEST = {
  instructions: "This is a test of the connection.",
  messages: [{ role: "user" as const, content: "Call the tool named ready." }],
  tools: [{ name: "ready", description: "Says that you are ready.", inputSchema: { type: "object", properties: {} } }],
  redact: createRedactor([]),
};

export const test = personOrgAction({
  method: "POST",
  path: "/model/test",
  summary: "Ask the model one small question",
  ability: "configure",
})
  .input(inOrg)
  .output(z.object({ usesTools: z.boolean().describe("The Builder and agents need this"), durationMs: z.number() }))
  .handler(async ({ context: { services, org, principal } }) => {
    const setting = await getModel(services.store.db, services.secrets, org.id);
    const { ask } = await import("../platform/models/ask.ts");
    const started = performance.now();
    const entry = {
      orgId: org.id,
      kind: "run",
      action: "model.test",
      actor: actorOf(principal),
      subject: setting.model,
    } as const;
    const once = { ...services, limits: { ...services.limits, modelAttempts: 1 } };
    const { calls, inputTokens, outputTokens } = await supervise(
      services,
      async () => true,
      ({ signal }) => ask(once, setting, { ...TEST, signal }),
    ).catch(async (thrown) => {
      const error = publicError(thrown);
      await services.log({ ...entry, outcome: "failed", detail: { code: error.code, message: error.message } });
      throw error;
    });
    const durationMs = Math.round(performance.now() - started);
    await services.log({ ...entry, outcome: "succeeded", durationMs, detail: { inputTokens, outputTokens } });
    return { usesTools: calls.some(({ toolName }) => toolName === "ready"), durationMs };
  });
