// This is the only code that talks to a model. Each request passes the egress rules, and has the caller's secrets
// redacted. The provider packages are large, so import this file on first use.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { jsonSchema, type ModelMessage, streamText, tool } from "ai";
import type { Outbound } from "../egress/egress.ts";
import { type JsonObject, parseJson } from "../json.ts";
import type { Limits } from "../limits.ts";
import { mayHoldLongNumber, parseExact } from "../numbers.ts";
import type { Redactor } from "../redaction.ts";
import { modelFailure } from "./failures.ts";
import type { ModelSetting } from "./setting.ts";

/** One request to a model. */
export interface Question {
  instructions: string;
  messages: ModelMessage[];
  tools: { name: string; description: string; inputSchema: JsonObject }[];
  redact: Redactor;
  signal: AbortSignal;
  onText?: (text: string) => void;
}

export interface Answer {
  /** The model's messages, in the form that the provider expects in the next request's history. */
  messages: ModelMessage[];
  text: string;
  calls: { toolCallId: string; toolName: string; input: unknown }[];
  inputTokens: number;
  outputTokens: number;
  /** Whether the answer stopped because it reached the token limit for one answer. */
  cutOff: boolean;
}

interface Dependencies {
  outbound: Outbound;
  limits: Limits;
}

/** Estimates a token count. It is used when a server reports no usage, so that the token limit still applies. */
const estimateTokens = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);

function languageModel({ outbound, limits }: Dependencies, setting: ModelSetting, { redact, signal }: Question) {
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
  return setting.provider === "anthropic"
    ? createAnthropic(options)(setting.model)
    : createOpenAICompatible({ ...options, name: "compatible", includeUsage: true })(setting.model);
}

/**
 * Parses a tool call's input without rounding long numbers, which the library's `JSON.parse` would do. Returns
 * undefined when the library's result can be used.
 */
function exactInput(text: string | undefined, { jsonDepth }: Limits): unknown {
  try {
    return text && mayHoldLongNumber(text) ? parseJson(text, jsonDepth) : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Sends one request to the model and returns its answer. The caller runs any tools that the model asks for. */
export async function ask(deps: Dependencies, setting: ModelSetting, question: Question): Promise<Answer> {
  const { instructions, messages, tools, signal, onText } = question;
  try {
    const result = streamText({
      model: languageModel(deps, setting, question),
      instructions,
      messages,
      tools: Object.fromEntries(
        tools.map(({ name, description, inputSchema }) => [
          name,
          tool({ description, inputSchema: jsonSchema(inputSchema) }),
        ]),
      ),
      // Anthropic requires it. OpenAI-compatible servers disagree on its name, and have their own.
      maxOutputTokens: setting.provider === "anthropic" ? Math.ceil(deps.limits.modelAnswerTokens) : undefined,
      providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } },
      maxRetries: Math.ceil(deps.limits.modelAttempts) - 1,
      abortSignal: signal,
      // By default the library prints each error together with the whole request.
      onError() {},
    });
    const inputTexts = new Map<string, string>();
    for await (const part of result.stream) {
      if (part.type === "tool-input-delta") inputTexts.set(part.id, (inputTexts.get(part.id) ?? "") + part.delta);
      if (part.type === "text-delta") onText?.(part.text);
      if (part.type === "error") throw part.error;
    }
    const { text, toolCalls, usage, finishReason, rawFinishReason } = await result.finalStep;
    if (rawFinishReason === undefined) throw new Error("The stream ended before the answer did.");
    const replies = (await result.responseMessages).filter(({ role }) => role === "assistant");
    // The history gets the exact input too. Otherwise the model would read back a number that it did not write.
    const historyParts = replies.flatMap(({ content }) => (Array.isArray(content) ? [...content] : []));
    for (const call of [...toolCalls, ...historyParts])
      if (call.type === "tool-call")
        call.input = exactInput(inputTexts.get(call.toolCallId), deps.limits) ?? call.input;
    return {
      messages: replies,
      text,
      calls: toolCalls,
      inputTokens: usage.inputTokens || estimateTokens([instructions, messages, tools]),
      outputTokens: usage.outputTokens || estimateTokens(replies),
      cutOff: finishReason === "length",
    };
  } catch (error) {
    signal.throwIfAborted();
    throw modelFailure(error, setting);
  }
}
