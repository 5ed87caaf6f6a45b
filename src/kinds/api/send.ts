// Sends once. A write is `sent` only when the system's own answer accepts it, and `failed` only when it is known to have
// had no effect.
import { CountersignError } from "../../platform/errors.ts";
import { publicError } from "../../platform/logger.ts";
import type { AnswerKind, Outcome, Target } from "../connector.ts";
import type { HttpRequest } from "../requests.ts";
import { answerNotKept, diagnose, excerpt, isRefusal } from "./diagnosis.ts";
import { exchange } from "./exchange.ts";
import { pagingOf } from "./paging.ts";
import { outputOf } from "./response.ts";
import { whyNoSuccess } from "./success.ts";

export async function send(
  request: HttpRequest,
  target: Target,
  effect: "read" | "write",
  proved?: AnswerKind,
): Promise<Outcome> {
  const writes = effect === "write";
  const ended = (status: "failed" | "unknown", error: CountersignError): Outcome => ({
    status: writes ? status : "failed",
    error: new CountersignError(error.code, target.redact.text(error.message), error.data),
  });

  const result = await exchange(request, target, { writes, limitMb: target.limits.responseMb });
  if (result.ended === "not_sent") return ended("failed", result.error);
  if (result.ended === "broken") return ended(isRefusal(result.status) ? "failed" : "unknown", result.error);

  const { response } = result;
  const { status } = response;
  let unreadable: CountersignError | undefined;
  const output = await outputOf(response, target).catch((error) => {
    unreadable = publicError(error);
    return null;
  });
  if (status < 200 || status >= 300)
    return ended(isRefusal(status) ? "failed" : "unknown", diagnose(status, excerpt(output)));

  const noSuccess = whyNoSuccess({ request, response, writes, proved }, target, () => excerpt(output));
  if (noSuccess) return ended(noSuccess.status, noSuccess.error);
  if (unreadable) return writes ? answerNotKept(unreadable) : ended("failed", unreadable);
  const paging = writes ? undefined : pagingOf(request, response, target);
  return { status: "succeeded", output, ...(paging && { paging }) };
}
