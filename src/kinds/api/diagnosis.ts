// Explains why a system's HTTP response is a failure, and what to do about it.
import type { OutboundResponse } from "../../platform/egress/exchange.ts";
import { CountersignError } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import { retryAfterSeconds } from "../../platform/retry-after.ts";
import type { Success } from "../target.ts";

/** Creates an `upstream_failed` error. The cause decides what the failure means for the connection's health. */
export const upstreamError = (cause: string, message: string, data: JsonObject = {}) =>
  new CountersignError("upstream_failed", message, { cause, ...data });

/** Whether the connection broke before the whole answer had arrived. */
export const isDropped = (error: unknown) => error instanceof CountersignError && error.data.cause === "dropped";

const byStatus: Record<number, [cause: string, remedy: string]> = {
  400: ["bad_input", "It rejected the input: a parameter may be missing or wrong. Its answer should say which."],
  401: [
    "wrong_credential",
    "The credential is wrong, missing or has expired. An Admin can enter a new one on the connection.",
  ],
  403: [
    "scope_too_narrow",
    "The credential's scope is too narrow for this. Widen it in that system, or enter another credential.",
  ],
  404: [
    "not_found",
    "The path or the record was not found. Check the ids in the input, and the base path in the connection's address.",
  ],
  405: ["wrong_method", "It does not take this method at this path. Check the operation's definition."],
  409: ["conflict", "The request conflicts with the record's present state. Read the record again first."],
  422: ["bad_input", "It rejected the input: a parameter may be missing or wrong. Its answer should say which."],
  429: ["rate_limited", "It is limiting the rate of calls. Wait before calling again."],
};

function explainStatus(status: number): [cause: string, remedy: string] {
  if (status >= 500) return ["system_error", "The fault is on its side."];
  if (GIVEN_UP.includes(status)) return ["system_error", "It gave up on the request before the work had ended."];
  if (status < 400) return ["redirect", "That is a redirect, which was not followed. Check the connection's address."];
  return byStatus[status] ?? ["rejected", "It rejected the request. Its answer should say why."];
}

/**
 * The statuses for a timeout and a cancelled call. A gateway sends them while the system behind it may still be
 * working.
 */
const GIVEN_UP = [408, 499];

/** Whether the status means that the request was rejected, and so had no effect. */
export const isRefusal = (status = 0): boolean => status >= 400 && status < 500 && !GIVEN_UP.includes(status);

/**
 * Returns an error with the cause and remedy of a status other than 2xx. The body goes in `data`, as messages are
 * logged. The wait that the response's headers ask for goes there too. Nothing here retries.
 */
export function diagnose(status: number, body: unknown, headers: OutboundResponse["headers"] = {}): CountersignError {
  const [cause, remedy] = explainStatus(status);
  const message = `The system answered ${status}. ${remedy}`;
  const seconds = retryAfterSeconds(headers);
  return seconds === undefined
    ? upstreamError(cause, message, { status, body })
    : upstreamError(cause, `${message} It asks for a wait of ${seconds} s.`, {
        status,
        body,
        retryAfterSeconds: seconds,
      });
}

/**
 * The outcome of a write that the system accepted but whose response could not be read or stored. The write succeeded.
 */
export const acceptedWithoutOutput = ({ message }: CountersignError): Success => ({
  status: "succeeded",
  output: null,
  notes: [`The system accepted the write, but its answer could not be kept. ${message}`],
});

const ERROR_BODY_CHARACTERS = 2000;

/** Shortens a response body for an error. Redact the body first, or half of a secret could survive the cut. */
export function excerpt(body: unknown): unknown {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return text.length > ERROR_BODY_CHARACTERS ? `${text.slice(0, ERROR_BODY_CHARACTERS)}…` : body;
}
