// This is the only code that talks to a model. The provider packages are large, so import this file on first use.
import { type FinishReason, jsonSchema, streamText, tool, wrapLanguageModel } from "ai";
import type { CountersignError } from "../errors.ts";
import { type JsonObject, parseJson } from "../json.ts";
import type { Limits } from "../limits.ts";
import { mayHoldLongNumber } from "../numbers.ts";
import { endingIn, whyNotWhole } from "./ending.ts";
import { isQuotaSpent, modelFailure } from "./failures.ts";
import {
  type HistoryMessage,
  messagesToSend,
  type Prompt,
  reasoningWanted,
  validReasoningFrom,
  withOrigin,
} from "./history.ts";
import { type ModelServices, providerOf } from "./providers.ts";
import type { ModelSetting } from "./setting.ts";

/** One request to a model. */
export interface Question extends Prompt {
  tools: { name: string; description: string; inputSchema: JsonObject }[];
  signal: AbortSignal;
  onText?: (text: string) => void;
}

export interface Answer {
  /** The model's messages, to add to the history. */
  messages: HistoryMessage[];
  text: string;
  calls: { toolCallId: string; toolName: string; input: unknown }[];
  inputTokens: number;
  outputTokens: number;
  /** Set if the answer is a refusal or is not whole. It is not thrown, because its tokens still count. */
  failure: CountersignError | undefined;
  /** Whether the provider paused the answer, and will go on with it in the next request. */
  paused: boolean;
}

/** Estimates a token count. It is used when a server reports no usage, so that the token limit still applies. */
const estimateTokens = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);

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

async function request(deps: ModelServices, setting: ModelSetting, question: Question, reasoningFrom: number) {
  const { instructions, tools, signal, onText } = question;
  const messages = messagesToSend(setting, question.messages, reasoningFrom);
  const { model, ...options } = providerOf(deps, setting, question);
  try {
    const result = streamText({
      ...options,
      model: wrapLanguageModel({
        model,
        middleware: {
          // The library retries every 429, but not an error of ours.
          wrapStream: ({ doStream }) =>
            doStream().then(undefined, (error) =>
              Promise.reject(isQuotaSpent(error) ? modelFailure(error, setting) : error),
            ),
        },
      }),
      instructions,
      messages,
      // Tools are not strict, since OpenAI's strict mode allows no optional field and no object of free form.
      tools: Object.fromEntries(
        tools.map(({ name, description, inputSchema }) => [
          name,
          tool({ description, inputSchema: jsonSchema(inputSchema) }),
        ]),
      ),
      maxRetries: Math.ceil(deps.limits.modelAttempts) - 1,
      abortSignal: signal,
      include: { rawChunks: true },
      // By default the library prints each error together with the whole request, and each change it makes to a schema.
      onError() {},
      onWarning() {},
    });
    const inputTexts = new Map<string, string>();
    let ending: FinishReason | undefined;
    for await (const part of result.stream) {
      if (part.type === "tool-input-delta") inputTexts.set(part.id, (inputTexts.get(part.id) ?? "") + part.delta);
      if (part.type === "text-delta") onText?.(part.text);
      if (part.type === "raw") ending ??= endingIn(part.rawValue);
      if (part.type === "error") throw part.error;
    }
    const { text, toolCalls, usage, finishReason, rawFinishReason, providerMetadata } = await result.finalStep;
    // OpenAI's responses give a reason only when they are incomplete.
    if (setting.provider === "openai" ? finishReason === "interrupted" : rawFinishReason === undefined)
      throw new Error("The stream ended before the answer did.");
    const replies = (await result.responseMessages).filter(({ role }) => role === "assistant");
    // The history gets the exact input too. Otherwise the model would read back a number that it did not write.
    const historyParts = replies.flatMap(({ content }) => (Array.isArray(content) ? [...content] : []));
    for (const call of [...toolCalls, ...historyParts])
      if (call.type === "tool-call")
        call.input = exactInput(inputTexts.get(call.toolCallId), deps.limits) ?? call.input;
    return {
      messages: replies.map((reply) => withOrigin(setting, question, reasoningFrom, reply)),
      text,
      calls: toolCalls,
      inputTokens: usage.inputTokens || estimateTokens([instructions, messages, tools]),
      outputTokens: usage.outputTokens || estimateTokens(replies),
      failure: whyNotWhole({ text, finishReason: ending ?? finishReason, rawFinishReason, providerMetadata }, setting),
      paused: rawFinishReason === "pause_turn",
    };
  } catch (error) {
    signal.throwIfAborted();
    throw modelFailure(error, setting);
  }
}

/** Sends one request to the model and returns its answer. The caller runs any tools that the model asks for. */
export function ask(deps: ModelServices, setting: ModelSetting, question: Question): Promise<Answer> {
  const reasoningFrom = validReasoningFrom(setting, question);
  return request(deps, setting, question, reasoningFrom).catch((error) => {
    const instead = reasoningWanted(error, question.messages);
    if (instead === undefined || instead === reasoningFrom) throw error;
    return request(deps, setting, question, instead);
  });
}
