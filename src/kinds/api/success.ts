// Decides whether an answer with a 2xx status really is a success. Its content type is not trusted for that.
import type { OutboundResponse } from "../../platform/egress/exchange.ts";
import { CountersignError } from "../../platform/errors.ts";
import { asObject, isObject, valueAt } from "../../platform/json.ts";
import { withoutLongNumbers } from "../../platform/numbers.ts";
import type { AnswerKind, Target } from "../connector.ts";
import type { HttpRequest } from "../requests.ts";
import type { SuccessCondition } from "../settings.ts";
import { ACCEPT_ANYTHING, isJsonMediaType } from "./call.ts";
import { fileNameOf, jsonOf, labelOf, startOf } from "./response.ts";
import { isHtmlMediaType, isUnexpectedPage, webPageError } from "./web-page.ts";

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

/** A download may be an HTML file. Web servers also name the pages that they show, but as `inline`. */
function isDownload({ request, response, writes, proved }: Answered): boolean {
  if (fileNameOf(response) === null || (writes && (proved ?? describedKind(request)) === "json")) return false;
  return /^\s*attachment/i.test(String(response.headers["content-disposition"])) || !isHtmlMediaType(labelOf(response));
}

function isStrayPage(answered: Answered, { limits }: Target): boolean {
  const { request, response, proved } = answered;
  const described = describedKind(request);
  if (described === "page" || isDownload(answered)) return false;
  const [expected, label, start] = [described ?? proved, labelOf(response), startOf(response)];
  if (isUnexpectedPage(expected, label, start)) return true;
  // A page needs no tags: "Please sign in", labelled as HTML, is one too.
  const wantsJson = expected === "json" && proved !== "text";
  return wantsJson && isHtmlMediaType(label) && start.trim() !== "" && jsonOf(response, limits) === undefined;
}

/** Whether an answer that is not JSON is one that the operation is meant to give, and so has no field to look at. */
function isMeantToBeOther(answered: Answered): boolean {
  const { request, response, writes, proved } = answered;
  if (response.status === 204 || response.status === 205 || request.method === "HEAD") return true;
  const [label, described] = [labelOf(response), describedKind(request)];
  if (isJsonMediaType(label)) return false;
  if (described === "text" || described === "page" || isDownload(answered)) return true;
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

/** Whether a write that is known to answer with JSON got words or XML, as from a proxy. Only the system itself says 201. */
function isTextInPlaceOfJson({ response, proved }: Answered): boolean {
  const text = startOf(response).trim().toLowerCase();
  const onlyNamesStatus = ["", "ok", "accepted"].includes(text);
  return proved === "json" && response.status !== 201 && !onlyNamesStatus && !/^[[{]/.test(text);
}

/** With no success condition: what in a write's answer is no evidence that it was accepted. Nor does it prove a refusal. */
function doubtAbout(answered: Answered, { limits }: Target): string | undefined {
  const json = jsonOf(answered.response, limits);
  if (json === undefined && isTextInPlaceOfJson(answered))
    return "with text, where this operation gives JSON. A proxy or a maintenance notice may be in the way.";
  const field = SUCCESS_FIELDS.find((name) => asObject(json)[name] === false);
  return (
    field &&
    `its answer has "${field}": false. An Admin can set the connection's success condition, to say what that means.`
  );
}

/** Gives nothing for a success. `shown` gives the part of the body that goes into an error. */
export function whyNoSuccess(answered: Answered, target: Target, shown: () => unknown): NoSuccess | undefined {
  const { status } = answered.response;
  if (isStrayPage(answered, target)) return { status: "unknown", error: webPageError({ status, body: shown() }) };
  const ended = (outcome: NoSuccess["status"], why: string): NoSuccess => {
    const data = { status, cause: "reported_error", body: shown() };
    return {
      status: outcome,
      error: new CountersignError("upstream_failed", `The system answered ${status}, but ${why}`, data),
    };
  };
  const { successCondition } = target;
  if (!successCondition) {
    const doubt = answered.writes && doubtAbout(answered, target);
    return doubt ? ended("unknown", doubt) : undefined;
  }
  const verdict = unmet(successCondition, answered, target);
  return verdict && ended(verdict, `${successCondition.path} does not say success. Its answer should say why.`);
}
