// Decides whether an answer with a 2xx status really is a success. Its content type is not trusted for that.
import type { OutboundResponse } from "../../platform/egress/exchange.ts";
import { CountersignError } from "../../platform/errors.ts";
import { asObject, isObject, valueAt } from "../../platform/json.ts";
import { withoutLongNumbers } from "../../platform/numbers.ts";
import type { Target } from "../connector.ts";
import type { HttpRequest } from "../requests.ts";
import type { SuccessCondition } from "../settings.ts";
import { ACCEPT_ANYTHING, isJsonMediaType } from "./call.ts";
import { fileNameOf, jsonOf, labelOf, startOf } from "./response.ts";
import { type AnswerKind, isHtmlMediaType, isUnexpectedPage, webPageError } from "./web-page.ts";

/** `status` is what a write then is. A read has failed either way. */
export interface NoSuccess {
  status: "failed" | "unknown";
  error: CountersignError;
}

export interface Answered {
  request: HttpRequest;
  response: OutboundResponse;
  writes: boolean;
  proved: AnswerKind | undefined;
}

/** A request's Accept header lists the types that its operation's description gives. */
function describedKind({ headers: { accept = ACCEPT_ANYTHING } }: HttpRequest): AnswerKind | undefined {
  const types = accept === ACCEPT_ANYTHING ? [] : accept.split(/\s*,\s*/).filter((type) => !type.startsWith("*/*"));
  if (types.length === 0) return undefined;
  if (types.some(isHtmlMediaType)) return "page";
  return types.some(isJsonMediaType) ? "json" : "text";
}

function isStrayPage({ request, response, proved }: Answered, { limits }: Target): boolean {
  const described = describedKind(request);
  // An answer with a file name is a download, which may be an HTML file.
  if (described === "page" || fileNameOf(response) !== null) return false;
  const [expected, label, start] = [described ?? proved, labelOf(response), startOf(response)];
  if (isUnexpectedPage(expected, label, start)) return true;
  // A page needs no tags: "Please sign in", labelled as HTML, is one too.
  const wantsJson = expected === "json" && proved !== "text";
  return wantsJson && isHtmlMediaType(label) && start.trim() !== "" && jsonOf(response, limits) === undefined;
}

/** Whether an answer that is not JSON is one that the operation is meant to give, and so has no field to look at. */
function isMeantToBeOther({ request, response, writes, proved }: Answered): boolean {
  if (response.status === 204 || response.status === 205 || request.method === "HEAD") return true;
  const [label, described] = [labelOf(response), describedKind(request)];
  if (isJsonMediaType(label)) return false;
  if (described === "text" || described === "page" || fileNameOf(response) !== null) return true;
  if (proved === "json") return false;
  // Servers give these labels to anything, an error in words included. A label such as CSV or PDF is deliberate.
  const isVague = label === "" || /^text\/plain/i.test(label) || isHtmlMediaType(label);
  return !isVague || (!writes && proved !== undefined);
}

const isBlank = (value: unknown) =>
  !value || ((Array.isArray(value) || isObject(value)) && Object.keys(value).length === 0);

/** Where the field that should tell is not there at all, a write may still have happened. */
function unmet({ path, equals }: SuccessCondition, answered: Answered, target: Target) {
  const json = jsonOf(answered.response, target.limits);
  const hasFields = isObject(json) || Array.isArray(json);
  if (!hasFields && isMeantToBeOther(answered)) return undefined;
  const found = valueAt(json, path);
  if (equals === null) {
    if (json === undefined && answered.response.body.length > 0) return "unknown";
    return isBlank(found) ? undefined : "failed";
  }
  if (found === undefined) return "unknown";
  return withoutLongNumbers(found) === equals ? undefined : "failed";
}

const SUCCESS_FIELDS = ["ok", "success"];

/** With no success condition, `{"ok": false}` is still no evidence that a write was accepted. Nor does it prove a refusal. */
function contradiction(
  { response, writes }: Answered,
  { limits }: Target,
  shown: () => unknown,
): NoSuccess | undefined {
  const json = writes ? asObject(jsonOf(response, limits)) : {};
  const field = SUCCESS_FIELDS.find((name) => json[name] === false);
  if (!field) return undefined;
  const { status } = response;
  const message = `The system answered ${status}, but its answer has "${field}": false. An Admin can set the connection's success condition, to say what that means.`;
  const error = new CountersignError("upstream_failed", message, { status, cause: "reported_error", body: shown() });
  return { status: "unknown", error };
}

/** Gives nothing for a success. `shown` gives the part of the body that goes into an error. */
export function whyNoSuccess(answered: Answered, target: Target, shown: () => unknown): NoSuccess | undefined {
  const { status } = answered.response;
  if (isStrayPage(answered, target)) return { status: "unknown", error: webPageError({ status, body: shown() }) };
  const { successCondition } = target;
  if (!successCondition) return contradiction(answered, target, shown);
  const verdict = unmet(successCondition, answered, target);
  if (!verdict) return undefined;
  const message = `The system answered ${status}, but ${successCondition.path} does not say success. Its answer should say why.`;
  const error = new CountersignError("upstream_failed", message, { status, cause: "reported_error", body: shown() });
  return { status: verdict, error };
}
