// `failed` means that a write had no effect. So a fault counts as one that may have followed the tool's work, unless it
// is a `NotRun`.
import { CountersignError } from "../../../platform/errors.ts";
import { asObject, type JsonObject } from "../../../platform/json.ts";
import { diagnose, excerpt, isRefusal } from "../../api/diagnosis.ts";
import { isWebPage, webPageError } from "../../api/web-page.ts";
import type { Target } from "../../connector.ts";

export class NotRun extends CountersignError {
  constructor({ code, message, data }: CountersignError) {
    super(code, message, data);
  }
}

/** The server no longer knows the session, and so turned the request away. */
export class Expired extends NotRun {}

export const fault = (cause: string, message: string, data: JsonObject = {}) =>
  new CountersignError("upstream_failed", message, { cause, ...data });

export const isDropped = (error: unknown) => error instanceof CountersignError && error.data.cause === "dropped";

export const inputRequired = (data: JsonObject = {}) =>
  fault(
    "input_required",
    "The tool asks its caller for more (a form, a sign-in or a model), which Countersign does not pass on. Give it all in the input, or use another tool.",
    data,
  );

const INVALID_PARAMS = -32602;
const NEEDS_CLIENT = new Set([-32021, -32042]);
/** Unreadable, not a request, no such method, headers that disagree with the body, and an unsupported revision. */
const BEFORE_ANY_TOOL = new Set([-32700, -32600, -32601, -32020, -32022]);
/** The official SDKs also use the code for invalid parameters, with these messages, for a result that a tool has already given. */
const SDK_RESULT_CHECK =
  /Output validation error|Invalid tools\/call result|Invalid task creation result|Invalid structured content for tool|has an output schema but no structured content/;

/** An internal error, or a code of the server's own, is no evidence that the tool did not run. */
const isProtocolRefusal = (code: number, message: unknown) =>
  BEFORE_ANY_TOOL.has(code) || (code === INVALID_PARAMS && !SDK_RESULT_CHECK.test(String(message)));

export function rpcFault(error: unknown, { redact }: Target): CountersignError {
  const code = Number(asObject(error).code);
  const data = { status: 200, body: excerpt(redact.value(error)) };
  if (NEEDS_CLIENT.has(code)) return new NotRun(inputRequired(data));
  const message = `The server answered with the error ${code}. Its answer should say why.`;
  return isProtocolRefusal(code, asObject(error).message)
    ? new NotRun(fault("rejected", message, data))
    : fault("system_error", message, data);
}

/** Throws if the body of a 2xx answer is a web page. */
export function refuseWebPage({ status, headers }: Response, text: string, { redact }: Target): void {
  if (isWebPage(headers.get("content-type") ?? "", text))
    throw webPageError({ status, body: excerpt(redact.text(text)) });
}

export async function httpFault(response: Response, target: Target, inSession: boolean): Promise<CountersignError> {
  const { status } = response;
  const text = await response.text().catch(() => "");
  const error = diagnose(status, excerpt(target.redact.text(text)));
  // Some servers put every JSON-RPC error under a 400, an internal one too.
  if (!isRefusal(status) || (status === 400 && (/"code":\s*-32603\b/.test(text) || SDK_RESULT_CHECK.test(text))))
    return error;
  // The specification says 404. Servers that follow the SDK's first example say 400.
  if (inSession && (status === 404 || (status === 400 && /session/i.test(text)))) return new Expired(error);
  return new NotRun(/"code":\s*-32021\b/.test(text) ? inputRequired({ status, body: error.data.body }) : error);
}
