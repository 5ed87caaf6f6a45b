// Judges how a model's answer ended. Providers answer 200 for a refusal or a part of an answer too, and neither may
// count as a result, nor have its tool calls run.
import type { FinishReason, ProviderMetadata } from "ai";
import { CountersignError } from "../errors.ts";
import { asArray, valueAt } from "../json.ts";
import { failureOf } from "./failures.ts";
import type { ModelSetting } from "./setting.ts";

interface Ending {
  text: string;
  finishReason: FinishReason;
  rawFinishReason: string | undefined;
  providerMetadata: ProviderMetadata | undefined;
}

/**
 * Reads an event of either OpenAI format for an ending that the library can miss: it reports a refusal beside a tool
 * call as the call, and an incomplete response that gives no reason as complete.
 */
export function endingIn(event: unknown): FinishReason | undefined {
  const type = valueAt(event, "type");
  const hasRefusal = asArray(valueAt(event, "item.content")).some((part) => valueAt(part, "type") === "refusal");
  if (hasRefusal || type === "response.refusal.done" || valueAt(event, "choices[0].delta.refusal"))
    return "content-filter";
  return type === "response.incomplete" && !valueAt(event, "response.incomplete_details.reason") ? "other" : undefined;
}

/** Words for an ordinary end that compatible servers pass on from the model behind them. */
const OTHER_WORDS_FOR_STOP = /^(stop|stop_sequence|end_turn|eos|eos_token|complete|tool_use|tool_calls?)$/i;

/** Returns why an answer cannot be used, or undefined if it is whole. */
export function whyNotWhole(ending: Ending, setting: ModelSetting): CountersignError | undefined {
  const { text, finishReason, rawFinishReason = "", providerMetadata } = ending;
  if (finishReason === "stop" || finishReason === "tool-calls") return undefined;
  if (finishReason === "content-filter")
    return failureOf(
      "refused",
      setting,
      String(valueAt(providerMetadata, "anthropic.stopDetails.explanation") ?? text),
    );
  if (rawFinishReason === "model_context_window_exceeded")
    return new CountersignError(
      "limit_exceeded",
      "The model's answer was cut off because its context is full. Give it a smaller task, or start the Builder over.",
    );
  if (finishReason === "length")
    return new CountersignError("limit_exceeded", "The model's answer was cut off at its limit. Ask for less at once.");
  return OTHER_WORDS_FOR_STOP.test(rawFinishReason) ? undefined : failureOf("unfinished", setting, rawFinishReason);
}
