// Decides what a request sends back of a conversation. Claude signs each thinking block over all that came before it,
// and answers 400 if the instructions, the tools or an earlier message has changed since. OpenAI's encrypted reasoning
// is bound in the same way. So each reply records what it followed, and reasoning is sent back only while that is
// unchanged. Anthropic's `drop_block` option would do this for us, but it is a beta that gateways may refuse.
import type { AssistantModelMessage, ModelMessage, ToolContent } from "ai";
import { CountersignError } from "../errors.ts";
import { digestOf } from "../json.ts";
import type { Redactor } from "../redaction.ts";
import type { ModelSetting } from "./setting.ts";

interface Origin {
  /** A digest of the setting, because reasoning is valid only for its own model and account. */
  model: string;
  /** A digest of the request that this reply answered, and of the reply. */
  exchange: string;
  /** The index of the first message whose reasoning that request sent back. */
  reasoningFrom: number;
}

/** A message as it is stored. A model's reply has an origin, unless an earlier release stored it. */
export type HistoryMessage = ModelMessage & { origin?: Origin };

export interface Prompt {
  instructions: string;
  tools: unknown[];
  messages: HistoryMessage[];
  redact: Redactor;
}

type ReplyPart = Exclude<AssistantModelMessage["content"], string>[number];

/** A model may invent a tool such as `api.finance.pay`, and providers refuse a history that holds such a name. */
const validName = (name: string) => name.replace(/[^\w-]/g, "_").slice(0, 64) || "_";

/** Providers differ in the ids that they accept. Nine letters and digits suit them all. */
const neutralId = (message: number, call: number) =>
  `c${message.toString(36).padStart(5, "0")}${call.toString(36).padStart(3, "0")}`;

/** Keeps the text and the calls of another model's reply, without anything that only its provider understands. */
function neutralParts(parts: ReplyPart[], index: number): ReplyPart[] {
  let calls = 0;
  return parts.flatMap((part): ReplyPart[] => {
    if (part.type === "text" && part.text.trim()) return [{ type: "text", text: part.text }];
    if (part.type !== "tool-call") return [];
    return [{ type: "tool-call", toolCallId: neutralId(index, calls++), toolName: part.toolName, input: part.input }];
  });
}

/** OpenAI has no flag for a failed call. The library would quote our error, which is JSON already, in more JSON. */
const errorAsText = (part: ToolContent[number]): ToolContent[number] =>
  part.type === "tool-result" && part.output.type === "error-text"
    ? { ...part, output: { type: "text", value: part.output.value } }
    : part;

/** Returns the messages to send, with the reasoning of those from the index `reasoningFrom` on. */
export function messagesToSend(setting: ModelSetting, history: HistoryMessage[], reasoningFrom: number) {
  const model = digestOf(setting);
  const isOwn = (index: number) => history[index]?.origin?.model === model;
  return history.flatMap(({ origin: _, ...message }, index): ModelMessage[] => {
    if (message.role === "tool") {
      // A reply's results are the next message, in the order of its calls.
      const content = message.content
        .map((part, call) => (isOwn(index - 1) ? part : { ...part, toolCallId: neutralId(index - 1, call) }))
        .map((part) => (setting.provider === "openai" ? errorAsText(part) : part));
      return [{ role: "tool", content }];
    }
    if (message.role !== "assistant" || typeof message.content === "string") return [message];
    const content = (isOwn(index) ? message.content : neutralParts(message.content, index))
      .filter(({ type }) => type !== "reasoning" || index >= reasoningFrom)
      .map((part) => (part.type === "tool-call" ? { ...part, toolName: validName(part.toolName) } : part));
    return content.length > 0 ? [{ role: "assistant", content }] : [];
  });
}

/** Returns the index of the first message whose reasoning is still valid. Reasoning once left out stays out. */
export function validReasoningFrom(setting: ModelSetting, { instructions, tools, messages, redact }: Prompt): number {
  // Chat Completions has reasoning only as plain text, which nothing binds.
  if (setting.provider === "openai_compatible") return 0;
  const last = messages.findLastIndex(({ role }) => role === "assistant");
  const origin = messages[last]?.origin;
  if (origin?.model !== digestOf(setting)) return messages.length;
  const sent = messagesToSend(setting, messages.slice(0, last + 1), origin.reasoningFrom);
  // A secret that was stored since then changes what is sent, so the comparison is of redacted text.
  const isUnchanged = digestOf(redact.value([instructions, tools, ...sent])) === origin.exchange;
  return isUnchanged ? origin.reasoningFrom : messages.length;
}

/**
 * If the provider rejected a request because of its reasoning, returns the `reasoningFrom` that it asks for. A gateway
 * can spoil a signature by changing the prompt or the account, and DeepSeek's models need all their thinking back.
 */
export function reasoningWanted(error: unknown, messages: HistoryMessage[]): number | undefined {
  if (!(error instanceof CountersignError) || error.data.cause !== "rejected") return undefined;
  const said = String(error.data.body);
  if (/must be passed back/.test(said)) return 0;
  return /thinking`? block|encrypted.content/i.test(said) ? messages.length : undefined;
}

/** Returns a reply as it is added to the history. */
export function withOrigin(setting: ModelSetting, prompt: Prompt, reasoningFrom: number, reply: ModelMessage) {
  const { instructions, tools, messages, redact } = prompt;
  const origin = { model: digestOf(setting), exchange: "", reasoningFrom };
  const request = [instructions, tools, ...messagesToSend(setting, messages, reasoningFrom)];
  // The reply is not redacted here. If it holds a secret it cannot go back as it was signed, and must not match.
  const asSigned = messagesToSend(setting, [{ ...reply, origin }], 0);
  const exchange = digestOf([...request.map((each) => redact.value(each)), ...asSigned]);
  return { ...reply, origin: { ...origin, exchange } };
}
