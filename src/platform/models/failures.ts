import { APICallError, RetryError, StreamProviderError } from "ai";
import { CountersignError, messageOf } from "../errors.ts";
import { asObject } from "../json.ts";
import { createRedactor } from "../redaction.ts";
import type { ModelSetting } from "./setting.ts";

const QUOTED_CHARACTERS = 500;

function diagnose(status: number | undefined): [cause: string, remedy: string] {
  if (status === 401 || status === 403) return ["wrong_key", "An Admin can enter the key again under Settings."];
  if (status === 404) return ["not_found", "Check the model's name and its address under Settings."];
  if (status === undefined || status < 400)
    return ["unreadable", "Check under Settings that the address is the provider's API, which usually ends in /v1."];
  if (status < 500) return ["rejected", "Check that the model can use tools, and that its context is large enough."];
  return ["provider_error", "The fault is on its side. Try again in a moment."];
}

/**
 * Turns an error of the model library into a CountersignError. The provider's own text goes in `data.body` and not in
 * the message, because messages are logged and that text may quote the request.
 */
export function modelFailure(thrown: unknown, { address, key }: ModelSetting): CountersignError {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const known = [error, asObject(error).cause].find((each) => each instanceof CountersignError);
  if (known)
    return known.code === "upstream_failed" ? new CountersignError("model_failed", known.message, known.data) : known;

  const call = APICallError.isInstance(error) ? error : undefined;
  const midway = StreamProviderError.isInstance(error) ? error : undefined;
  const status = call?.statusCode ?? (midway && (midway.statusCode ?? 500));
  const providerText = messageOf(error) || call?.responseBody || "";
  const body = createRedactor([key ?? ""])
    .text(providerText)
    .slice(0, QUOTED_CHARACTERS);
  const { host } = new URL(address);
  if (status === 429) {
    const seconds = Math.ceil(Number(call?.responseHeaders?.["retry-after"]));
    return new CountersignError(
      "model_rate_limited",
      `The model at ${host} is limiting requests, or its quota is spent. Try again ${seconds > 0 ? `in ${seconds} s` : "later"}.`,
      { body, ...(seconds > 0 && { retryAfterSeconds: seconds }) },
    );
  }
  const [cause, remedy] = diagnose(status);
  const what = midway ? "failed part-way" : status && status >= 300 ? `answered ${status}` : "gave no whole answer";
  return new CountersignError("model_failed", `The model at ${host} ${what}. ${remedy}`, { cause, status, body });
}
