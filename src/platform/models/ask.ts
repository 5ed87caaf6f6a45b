// The only code that talks to a model. Each request passes the egress rules, and loses the secrets that it is told of.
// The provider packages are large, so import this file on first use.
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

export interface Question {
  instructions: string;
  messages: ModelMessage[];
  tools: { name: string; description: string; inputSchema: JsonObject }[];
  redact: Redactor;
  signal: AbortSignal;
  onText?: (text: string) => void;
}

export interface Answer {
  /** As the provider wants it back in the next request. */
  messages: ModelMessage[];
  text: string;
  calls: { toolCallId: string; toolName: string; input: unknown }[];
  inputTokens: number;
  outputTokens: number;
  /** It reached the most tokens that one answer may have. */
  cutOff: boolean;
}

interface Means {
  outbound: Outbound;
  limits: Limits;
}

/** For a server that reports no usage, which must not escape the cap on tokens. */
const estimate = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);

function languageModel({ outbound, limits }: Means, setting: ModelSetting, { redact, signal }: Question) {
  const send = (url: string | URL | Request, init: RequestInit = {}) =>
    outbound.via({ tls: null, proxy: null }).fetch(String(url), {
      method: init.method,
      headers: Object.fromEntries(new Headers(init.headers)),
      body: JSON.stringify(redact.value(parseExact(String(init.body)))),
      signal: AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(limits.modelSeconds * 1000))]),
      limitMb: limits.responseMb,
    });
  // The key is never left undefined, for which a provider would take one from the server's environment.
  const options = { baseURL: setting.address, apiKey: setting.key ?? "", fetch: send };
  return setting.provider === "anthropic"
    ? createAnthropic(options)(setting.model)
    : createOpenAICompatible({ ...options, name: "compatible", includeUsage: true })(setting.model);
}

/** The library parses a tool call's input with `JSON.parse`, which rounds. Gives nothing where its reading will do. */
function exactInput(text: string | undefined, { jsonDepth }: Limits): unknown {
  try {
    return text && mayHoldLongNumber(text) ? parseJson(text, jsonDepth) : undefined;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** One step. The tools that it asks for are for the caller to run. */
export async function ask(means: Means, setting: ModelSetting, question: Question): Promise<Answer> {
  const { instructions, messages, tools, signal, onText } = question;
  try {
    const result = streamText({
      model: languageModel(means, setting, question),
      instructions,
      messages,
      tools: Object.fromEntries(
        tools.map(({ name, description, inputSchema }) => [
          name,
          tool({ description, inputSchema: jsonSchema(inputSchema) }),
        ]),
      ),
      // Anthropic requires it. OpenAI-compatible servers disagree on its name, and have their own.
      maxOutputTokens: setting.provider === "anthropic" ? Math.ceil(means.limits.modelAnswerTokens) : undefined,
      providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } },
      maxRetries: Math.ceil(means.limits.modelAttempts) - 1,
      abortSignal: signal,
      // Left to itself, the library prints each error with the whole request.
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
    const said = (await result.responseMessages).filter(({ role }) => role === "assistant");
    // In the history too, or the model would read back a number that it did not write.
    const repeated = said.flatMap(({ content }) => (Array.isArray(content) ? [...content] : []));
    for (const call of [...toolCalls, ...repeated])
      if (call.type === "tool-call")
        call.input = exactInput(inputTexts.get(call.toolCallId), means.limits) ?? call.input;
    return {
      messages: said,
      text,
      calls: toolCalls,
      inputTokens: usage.inputTokens || estimate([instructions, messages, tools]),
      outputTokens: usage.outputTokens || estimate(said),
      cutOff: finishReason === "length",
    };
  } catch (error) {
    signal.throwIfAborted();
    throw modelFailure(error, setting);
  }
}
