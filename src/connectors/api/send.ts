// Sends once, and says `failed` of a write only when it is known to have had no effect.
import { CountersignError } from "../../platform/errors.ts";
import { valueAt } from "../../platform/json.ts";
import { publicError } from "../../platform/logger.ts";
import type { Outcome, Target } from "../connector.ts";
import type { HttpRequest } from "../requests.ts";
import type { SuccessCondition } from "../settings.ts";
import { diagnose, excerpt } from "./diagnosis.ts";
import { exchange } from "./exchange.ts";
import { pagingOf } from "./paging.ts";
import { isJson, outputOf } from "./response.ts";

const accepted = (status = 0) => status >= 200 && status < 300;
const rejected = (status = 0) => status >= 400 && status < 500;

/** Where the field that should tell is not there at all, a write may still have happened. */
function unmet({ path, equals }: SuccessCondition, output: unknown): "failed" | "unknown" | undefined {
  const found = valueAt(output, path);
  if (equals === null)
    return !found || (typeof found === "object" && Object.keys(found).length === 0) ? undefined : "failed";
  if (found === undefined) return "unknown";
  return found === equals ? undefined : "failed";
}

export async function send(request: HttpRequest, target: Target, effect: "read" | "write"): Promise<Outcome> {
  const writes = effect === "write";
  const ended = (status: "failed" | "unknown", error: CountersignError): Outcome => ({
    status: writes ? status : "failed",
    error: new CountersignError(error.code, target.redact.text(error.message), error.data),
  });

  const result = await exchange(request, target, { writes, limitMb: target.limits.responseMb });
  if (result.ended === "not_sent") return ended("failed", result.error);
  if (result.ended === "broken") return ended(rejected(result.status) ? "failed" : "unknown", result.error);

  const { response } = result;
  const { status } = response;
  let unreadable: CountersignError | undefined;
  const output = await outputOf(response, target).catch((error) => {
    unreadable = publicError(error);
    return null;
  });
  if (!accepted(status)) return ended(rejected(status) ? "failed" : "unknown", diagnose(status, excerpt(output)));
  // A write that the system accepted has happened, whether or not its answer can be read.
  if (unreadable && (!writes || target.successCondition)) return ended("unknown", unreadable);

  const verdict =
    target.successCondition &&
    typeof output === "object" &&
    output !== null &&
    isJson(response) &&
    unmet(target.successCondition, output);
  if (verdict) {
    const message = `The system answered ${status}, but ${target.successCondition?.path} does not say success. Its answer should say why.`;
    return ended(
      verdict,
      new CountersignError("upstream_failed", message, { status, cause: "reported_error", body: excerpt(output) }),
    );
  }
  const paging = writes ? undefined : pagingOf(request, response, target);
  return { status: "succeeded", output, ...(paging && { paging }) };
}
