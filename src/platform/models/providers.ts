// What differs between providers in a request. Each request passes the egress rules, and has the caller's secrets
// redacted.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import type { Outbound } from "../egress/egress.ts";
import type { Limits } from "../limits.ts";
import { parseExact } from "../numbers.ts";
import type { Redactor } from "../redaction.ts";
import type { ModelSetting } from "./setting.ts";

export interface ModelServices {
  outbound: Outbound;
  limits: Limits;
}

/** Returns the library's model for a setting, and the options of a request to it. */
export function providerOf(
  { outbound, limits }: ModelServices,
  setting: ModelSetting,
  { redact, signal }: { redact: Redactor; signal: AbortSignal },
) {
  const send = (url: string | URL | Request, init: RequestInit = {}) =>
    outbound.via({ tls: null, proxy: null }).fetch(String(url), {
      method: init.method,
      headers: Object.fromEntries(new Headers(init.headers)),
      body: JSON.stringify(redact.value(parseExact(String(init.body)))),
      signal: AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(limits.modelSeconds * 1000))]),
      limitMb: limits.responseMb,
    });
  // The key is never undefined, because the provider package would then take a key from the server's environment.
  const options = { baseURL: setting.address, apiKey: setting.key ?? "", fetch: send };
  return {
    model: {
      anthropic: () => createAnthropic(options)(setting.model),
      openai: () => createOpenAI(options).responses(setting.model),
      openai_compatible: () =>
        createOpenAICompatible({ ...options, name: "compatible", includeUsage: true })(setting.model),
    }[setting.provider](),
    // Anthropic requires it. The others have a limit of their own for each model.
    maxOutputTokens: setting.provider === "anthropic" ? Math.ceil(limits.modelAnswerTokens) : undefined,
    providerOptions: {
      anthropic: { cacheControl: { type: "ephemeral" } },
      // OpenAI keeps every response unless told not to. Its reasoning then comes back encrypted, for us to send again.
      openai: { store: false },
    },
  };
}
