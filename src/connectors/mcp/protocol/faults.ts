// `failed` means that a write had no effect. So a fault counts as one that may have followed the tool's work, unless it
// is a `NotRun`.
import { CountersignError } from "../../../platform/errors.ts";
import { asObject, type JsonObject } from "../../../platform/json.ts";
import { diagnose, excerpt } from "../../api/diagnosis.ts";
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

/** What servers say when the system behind them failed midway, or when their own answer did not pass their checks. */
const MIDWAY =
  /time[ds]?[ -]?out|deadline|connection|socket|network|ECONN|\bEOF\b|\b5\d\d\b|internal|gateway|unavailable|unexpected|partial|output|structured content|result|response|\bbut\b|\bafter\b|\bonly \d|\d of \d/i;
const REFUSAL =
  /invalid|validation|required|missing|\bmust\b|not (found|allowed|permitted|authori[sz]ed)|no such|does not exist|unknown tool|denied|forbidden|unauthori[sz]ed|refused|rejected|declined|insufficient|\b(closed|locked)\b/i;

/** An SDK reports whatever a tool throws as `isError`, even after its work. Only a plain refusal shows that there was none. */
export const isPlainRefusal = (said: string): boolean => REFUSAL.test(said) && !MIDWAY.test(said);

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

export function rpcFault(error: unknown, { redact }: Target): CountersignError {
  const code = Number(asObject(error).code);
  const data = { status: 200, body: excerpt(redact.value(error)) };
  if (NEEDS_CLIENT.has(code)) return new NotRun(inputRequired(data));
  const refused =
    BEFORE_ANY_TOOL.has(code) || (code === INVALID_PARAMS && !MIDWAY.test(String(asObject(error).message)));
  const message = `The server answered with the error ${code}. Its answer should say why.`;
  return refused ? new NotRun(fault("rejected", message, data)) : fault("system_error", message, data);
}

export async function httpFault(response: Response, target: Target, inSession: boolean): Promise<CountersignError> {
  const { status } = response;
  const text = await response.text().catch(() => "");
  const error = diagnose(status, excerpt(target.redact.text(text)));
  if (status < 400 || status >= 500) return error;
  // The specification says 404. Servers that follow the SDK's first example say 400.
  if (inSession && (status === 404 || (status === 400 && /session/i.test(text)))) return new Expired(error);
  return new NotRun(/"code":\s*-32021\b/.test(text) ? inputRequired({ status, body: error.data.body }) : error);
}
