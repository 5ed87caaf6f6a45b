// Setting and testing an organization's model.

import type { Actor } from "../../identity/principal.ts";
import { invalidField } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import { publicError } from "../../platform/logger.ts";
import { findModel, getModel, type ModelSetting, saveModel } from "../../platform/models/setting.ts";
import { createRedactor } from "../../platform/redaction.ts";
import { requireUnchanged } from "../../platform/seen.ts";
import { changeConfig, type WriteServices } from "../../writes/index.ts";
import type { RunServices } from "../services.ts";
import { supervise } from "./supervise.ts";

const defaultAddress = (provider: ModelSetting["provider"]) =>
  provider === "anthropic" ? "https://api.anthropic.com/v1" : "https://api.openai.com/v1";

/** OpenAI's own API, also in a region such as eu.api.openai.com. */
const OPENAI_HOST = /(^|\.)api\.openai\.com$/;

/** Returns the setting as the API shows it, without the key. */
export const modelView = ({ orgId: _, key, ...setting }: ModelSetting) => ({ ...setting, hasKey: key !== null });

interface ModelEdit extends Pick<ModelSetting, "provider" | "model"> {
  address?: string | undefined;
  /** Undefined keeps the stored key, and null removes it. */
  key?: string | null | undefined;
  seen?: JsonObject | undefined;
}

/** Saves the model setting. A stored key is never carried over to an address with another origin. */
export const setModel = (services: WriteServices, actor: Actor, orgId: string, edit: ModelEdit) =>
  changeConfig(services, actor, orgId, async (tx, log) => {
    const { model, key } = edit;
    const url = new URL(edit.address ?? defaultAddress(edit.provider));
    // People often paste the URL of the chat route instead of the API's base URL.
    const address = url.href.replace(/(\/chat\/completions|\/messages|\/responses)?\/?$/, "");
    // OpenAI's current models refuse tools on Chat Completions.
    const provider = edit.provider === "openai_compatible" && OPENAI_HOST.test(url.hostname) ? "openai" : edit.provider;
    const before = await findModel(tx, services.secrets, orgId);
    requireUnchanged("the model", edit.seen, { setting: before && modelView(before) });
    if (key === undefined && before?.key && new URL(before.address).origin !== url.origin)
      throw invalidField("key", "must be entered again, because the address has another origin");
    const setting = { orgId, provider, address, model, key: key === undefined ? (before?.key ?? null) : key };
    await saveModel(tx, services.secrets, setting);
    await log("model.set", model, { provider, address, newKey: Boolean(key) });
    return modelView(setting);
  });

const TEST = {
  instructions: "This is a test of the connection.",
  messages: [{ role: "user" as const, content: "Call the tool named ready." }],
  tools: [{ name: "ready", description: "Says that you are ready.", inputSchema: { type: "object", properties: {} } }],
  redact: createRedactor([]),
};

/** Asks the model to call one tool, with no retries, and logs the outcome. */
export async function testModel(services: RunServices, actor: Actor, orgId: string) {
  const setting = await getModel(services.store.db, services.secrets, orgId);
  const { ask } = await import("../../platform/models/ask.ts");
  const started = performance.now();
  const entry = { orgId, kind: "run", action: "model.test", actor, subject: setting.model } as const;
  const withoutRetries = { ...services, limits: { ...services.limits, modelAttempts: 1 } };
  const { calls, inputTokens, outputTokens } = await supervise(
    services,
    async () => true,
    async ({ signal }) => {
      const answer = await ask(withoutRetries, setting, { ...TEST, signal });
      if (answer.failure) throw answer.failure;
      return answer;
    },
  ).catch(async (thrown) => {
    const error = publicError(thrown);
    await services.log({ ...entry, outcome: "failed", detail: { code: error.code, message: error.message } });
    throw error;
  });
  const durationMs = Math.round(performance.now() - started);
  await services.log({ ...entry, outcome: "succeeded", durationMs, detail: { inputTokens, outputTokens } });
  return { usesTools: calls.some(({ toolName }) => toolName === "ready"), durationMs };
}
