// Decides whether a response with a 2xx status really is a success. The content type alone is not trusted for this.
import type { OutboundResponse } from "../../platform/egress/exchange.ts";
import type { CountersignError } from "../../platform/errors.ts";
import { asObject, isObject, valueAt } from "../../platform/json.ts";
import { withoutLongNumbers } from "../../platform/numbers.ts";
import type { AnswerKind } from "../definition.ts";
import type { HttpRequest } from "../requests.ts";
import type { SuccessCondition } from "../settings.ts";
import type { Target } from "../target.ts";
import { ACCEPT_ANYTHING } from "./accept.ts";
import { isJsonMediaType } from "./call.ts";
import { upstreamError } from "./diagnosis.ts";
import { bodyJson, bodyStart, contentType, fileName } from "./response.ts";
import { isHtmlMediaType, isUnexpectedPage, webPageError } from "./web-page.ts";

/** A failure behind a 2xx status. `status` is the outcome for a write. A read has failed in either case. */
export interface Failure {
  status: "failed" | "unknown";
  error: CountersignError;
}

/** A request with its 2xx response. `proved` is the kind of response that the operation gave before. */
export interface Answered {
  request: HttpRequest;
  response: OutboundResponse;
  writes: boolean;
  proved: AnswerKind | undefined;
}

/** Returns the kind of response that the description promises, which the request's Accept header lists. */
function describedKind({ headers: { accept = ACCEPT_ANYTHING } }: HttpRequest): AnswerKind | undefined {
  const types = accept === ACCEPT_ANYTHING ? [] : accept.split(/\s*,\s*/).filter((type) => !type.startsWith("*/*"));
  if (types.length === 0) return undefined;
  if (types.some(isHtmlMediaType)) return "page";
  return types.some(isJsonMediaType) ? "json" : "text";
}

/**
 * Whether the response is a download, which may be an HTML file. Pages can have file names too, but are sent `inline`.
 */
function isDownload({ request, response, writes, proved }: Answered): boolean {
  if (fileName(response) === null || (writes && (proved ?? describedKind(request)) === "json")) return false;
  const disposition = String(response.headers["content-disposition"]);
  return /^\s*attachment/i.test(disposition) || !isHtmlMediaType(contentType(response));
}

function isStrayPage(answered: Answered, { limits }: Target): boolean {
  const { request, response, proved } = answered;
  const described = describedKind(request);
  if (described === "page" || isDownload(answered)) return false;
  const [expected, label, start] = [described ?? proved, contentType(response), bodyStart(response)];
  if (isUnexpectedPage(expected, label, start)) return true;
  // A page needs no tags: "Please sign in" with an HTML content type counts too.
  const wantsJson = expected === "json" && proved !== "text";
  return wantsJson && isHtmlMediaType(label) && start.trim() !== "" && bodyJson(response, limits) === undefined;
}

/** Whether the operation is expected to give this non-JSON response, so that there is no success field to check. */
function isExpectedNonJson(answered: Answered): boolean {
  const { request, response, writes, proved } = answered;
  if (response.status === 204 || response.status === 205 || request.method === "HEAD") return true;
  const [label, described] = [contentType(response), describedKind(request)];
  if (isJsonMediaType(label)) return false;
  if (described === "text" || described === "page" || isDownload(answered)) return true;
  if (proved === "json") return false;
  // Servers use these content types for anything, including error messages. A type such as CSV or PDF is deliberate.
  const isVague = label === "" || /^text\/plain/i.test(label) || isHtmlMediaType(label);
  return !isVague || (!writes && proved !== undefined);
}

const isBlank = (value: unknown) =>
  !value || ((Array.isArray(value) || isObject(value)) && Object.keys(value).length === 0);

/**
 * Returns a write's outcome if the success condition is not met. If the field is absent, the write may still have
 * happened.
 */
function checkCondition({ path, equals }: SuccessCondition, answered: Answered, target: Target) {
  const json = bodyJson(answered.response, target.limits);
  const hasFields = isObject(json) || Array.isArray(json);
  if (!hasFields && isExpectedNonJson(answered)) return undefined;
  const found = valueAt(json, path);
  if (equals === null) {
    if (json === undefined && answered.response.body.length > 0) return "unknown";
    return isBlank(found) ? undefined : "failed";
  }
  if (found === undefined) return "unknown";
  return withoutLongNumbers(found) === equals ? undefined : "failed";
}

const SUCCESS_FIELDS = ["ok", "success"];

/** Whether an operation proved with JSON got text or XML, as a proxy would send. Only the system itself answers 201. */
function isTextInPlaceOfJson({ response, proved }: Answered): boolean {
  const text = bodyStart(response).trim().toLowerCase();
  const onlyNamesStatus = ["", "ok", "accepted"].includes(text);
  return proved === "json" && response.status !== 201 && !onlyNamesStatus && !/^[[{]/.test(text);
}

/** Explains why a write's response shows neither acceptance nor refusal. Used when there is no success condition. */
function uncertaintyReason(answered: Answered, { limits }: Target): string | undefined {
  const json = bodyJson(answered.response, limits);
  if (json === undefined && isTextInPlaceOfJson(answered))
    return "with text, where this operation gives JSON. A proxy or a maintenance notice may be in the way.";
  const field = SUCCESS_FIELDS.find((name) => asObject(json)[name] === false);
  return (
    field &&
    `its answer has "${field}": false. An Admin can set the connection's success condition, to say what that means.`
  );
}

/**
 * Returns the failure behind a 2xx response, or undefined for a success. `excerpt` gives the body for the error.
 */
export function findHiddenFailure(answered: Answered, target: Target, excerpt: () => unknown): Failure | undefined {
  const { status } = answered.response;
  if (isStrayPage(answered, target)) return { status: "unknown", error: webPageError({ status, body: excerpt() }) };
  const failure = (outcome: Failure["status"], why: string): Failure => ({
    status: outcome,
    error: upstreamError("reported_error", `The system answered ${status}, but ${why}`, {
      status,
      body: excerpt(),
    }),
  });
  const { successCondition } = target;
  if (!successCondition) {
    const reason = answered.writes && uncertaintyReason(answered, target);
    return reason ? failure("unknown", reason) : undefined;
  }
  const outcome = checkCondition(successCondition, answered, target);
  return outcome && failure(outcome, `${successCondition.path} does not show success. The response should say why.`);
}
