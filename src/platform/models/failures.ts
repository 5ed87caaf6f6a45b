import { APICallError, RetryError, StreamProviderError } from "ai";
import { CountersignError, messageOf } from "../errors.ts";
import { asObject } from "../json.ts";
import { createRedactor } from "../redaction.ts";
import { retryAfterSeconds } from "../retry-after.ts";
import type { ModelSetting } from "./setting.ts";

const QUOTED_CHARACTERS = 500;

/** The codes and sentences with which OpenAI and Anthropic report a spent budget, which waiting does not restore. */
const QUOTA_SPENT =
  /insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_(exceeded|reached)|billing_error|credit balance is too low|API usage limits/;
/** Those with which OpenAI, Azure and Anthropic report that a filter stopped the request or the answer. */
const FILTERED = /"(content_filter|content_policy_violation|invalid_prompt|bio_policy|cyber_policy)"|content filtering/;

const SENTENCES = {
  refused: "refused the request, or its provider's content filter did. Reword the request, or choose another model.",
  unfinished: "stopped before the end of its answer. Try again in a moment.",
  quota: "has used up its credit or reached its spending limit. Add credit or raise the limit with the provider.",
};

const quote = ({ key }: ModelSetting, providerText: string) =>
  createRedactor([key ?? ""])
    .text(providerText)
    .slice(0, QUOTED_CHARACTERS)
    .toWellFormed();

/** The provider's own text goes in `data.body` and not in the message, which is logged: it may quote the request. */
export const failureOf = (cause: keyof typeof SENTENCES, setting: ModelSetting, text: string, status?: number) =>
  new CountersignError(
    status === 429 ? "model_rate_limited" : "model_failed",
    `The model at ${new URL(setting.address).host} ${SENTENCES[cause]}`,
    { cause, status, ...(text && { body: quote(setting, text) }) },
  );

/** Returns the whole error that the provider sent, with its codes. */
function reportOf(error: unknown): string {
  if (APICallError.isInstance(error)) return error.responseBody ?? "";
  return StreamProviderError.isInstance(error) ? JSON.stringify([error.type, error.code, error.message]) : "";
}

export const isQuotaSpent = (error: unknown) => QUOTA_SPENT.test(reportOf(error));

function diagnose(status: number | undefined, report: string, { provider }: ModelSetting): [string, string] {
  if (status === 401 || status === 403) return ["wrong_key", "An Admin can enter the key again under Settings."];
  if (provider === "openai_compatible" && report.includes("/v1/responses"))
    return ["wrong_provider", "This model needs the Responses API. Choose the provider OpenAI under Settings."];
  if (status === 404) return ["not_found", "Check the model's name and its address under Settings."];
  if (status === undefined || status < 400)
    return ["unreadable", "Check under Settings that the address is the provider's API, which usually ends in /v1."];
  if (status < 500) return ["rejected", "Check that the model can use tools, and that its context is large enough."];
  return ["provider_error", "The fault is on its side. Try again in a moment."];
}

/** Turns an error of the model library into a CountersignError. */
export function modelFailure(thrown: unknown, setting: ModelSetting): CountersignError {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const known = [error, asObject(error).cause].find((each) => each instanceof CountersignError);
  if (known)
    return known.code === "upstream_failed" ? new CountersignError("model_failed", known.message, known.data) : known;

  const call = APICallError.isInstance(error) ? error : undefined;
  const midway = StreamProviderError.isInstance(error) ? error : undefined;
  const status = call?.statusCode ?? (midway && (midway.statusCode ?? 500));
  const [report, providerText] = [reportOf(error), messageOf(error) || call?.responseBody || ""];
  if (isQuotaSpent(error)) return failureOf("quota", setting, providerText, status);
  if (FILTERED.test(report)) return failureOf("refused", setting, providerText);
  const [body, { host }] = [quote(setting, providerText), new URL(setting.address)];
  if (status === 429) {
    const seconds = retryAfterSeconds(call?.responseHeaders ?? {});
    return new CountersignError(
      "model_rate_limited",
      `The model at ${host} is limiting requests. Try again ${seconds ? `in ${seconds} s` : "later"}.`,
      { body, ...(seconds ? { retryAfterSeconds: seconds } : {}) },
    );
  }
  const [cause, remedy] = diagnose(status, report, setting);
  const what = midway ? "failed part-way" : status && status >= 300 ? `answered ${status}` : "gave no whole answer";
  return new CountersignError("model_failed", `The model at ${host} ${what}. ${remedy}`, { cause, status, body });
}
