// The errors of an MCP call. A write is `failed` only if it had no effect, so every error is assumed to have come after
// the tool ran, unless it is a `NotRun`.
import { CountersignError } from "../../../platform/errors.ts";
import { asObject, type JsonObject } from "../../../platform/json.ts";
import { diagnose, excerpt, isRefusal, upstreamError } from "../../api/diagnosis.ts";
import { isWebPage, webPageError } from "../../api/web-page.ts";
import type { Target } from "../../target.ts";

/** An error after which the tool is known not to have run. */
export class NotRun extends CountersignError {
  constructor({ code, message, data }: CountersignError) {
    super(code, message, data);
  }
}

/** The server rejected the request because it no longer knows the session. */
export class SessionExpired extends NotRun {}

/** The error for a tool that asks its client for more input, which Countersign does not support. */
export const inputRequired = (data: JsonObject = {}) =>
  upstreamError(
    "input_required",
    "The tool asked for more from its caller (a form, a sign-in or a model), and Countersign does not pass such requests on. Put everything that the tool needs in the input, or use another tool.",
    data,
  );

const INVALID_PARAMS = -32602;
const NEEDS_CLIENT = new Set([-32021, -32042]);
/**
 * Error codes for a parse error, an invalid request, an unknown method, mismatched headers and an unsupported revision.
 */
const BEFORE_ANY_TOOL = new Set([-32700, -32600, -32601, -32020, -32022]);
/**
 * The official SDKs also use the invalid-parameters code, with these messages, to reject a result after the tool ran.
 */
const SDK_RESULT_CHECK =
  /Output validation error|Invalid tools\/call result|Invalid task creation result|Invalid structured content for tool|has an output schema but no structured content/;

/** Whether the error proves that the tool did not run. An internal error, or a server's own code, does not. */
const isProtocolRefusal = (code: number, message: unknown) =>
  BEFORE_ANY_TOOL.has(code) || (code === INVALID_PARAMS && !SDK_RESULT_CHECK.test(String(message)));

/** Converts a JSON-RPC error into ours. */
export function rpcError(error: unknown, { redact }: Target): CountersignError {
  const code = Number(asObject(error).code);
  const data = { status: 200, body: excerpt(redact.value(error)) };
  if (NEEDS_CLIENT.has(code)) return new NotRun(inputRequired(data));
  const message = `The server answered with the error ${code}. Its answer should say why.`;
  return isProtocolRefusal(code, asObject(error).message)
    ? new NotRun(upstreamError("rejected", message, data))
    : upstreamError("system_error", message, data);
}

/** Throws if the body of a 2xx answer is a web page. */
export function refuseWebPage({ status, headers }: Response, text: string, { redact }: Target): void {
  if (isWebPage(headers.get("content-type") ?? "", text))
    throw webPageError({ status, body: excerpt(redact.text(text)) });
}

/** Converts a response that is not 2xx into an error. `inSession` is true if the request named a session. */
export async function httpError(response: Response, target: Target, inSession: boolean): Promise<CountersignError> {
  const { status } = response;
  const text = await response.text().catch(() => "");
  const error = diagnose(status, excerpt(target.redact.text(text)), Object.fromEntries(response.headers));
  // Some servers send every JSON-RPC error with status 400, even an internal error.
  if (!isRefusal(status) || (status === 400 && (/"code":\s*-32603\b/.test(text) || SDK_RESULT_CHECK.test(text))))
    return error;
  // The specification says 404 for an unknown session. Servers that follow the SDK's first example send 400.
  if (inSession && (status === 404 || (status === 400 && /session/i.test(text)))) return new SessionExpired(error);
  return new NotRun(/"code":\s*-32021\b/.test(text) ? inputRequired({ status, body: error.data.body }) : error);
}
