// Sends a request once. A write is `sent` only if the system's own response accepts it, and `failed` only if it is
// known to have had no effect.
import { CountersignError } from "../../platform/errors.ts";
import { publicError } from "../../platform/logger.ts";
import type { AnswerKind } from "../definition.ts";
import type { HttpRequest } from "../requests.ts";
import type { Outcome, Target } from "../target.ts";
import { acceptedWithoutOutput, diagnose, excerpt, isRefusal } from "./diagnosis.ts";
import { exchange } from "./exchange.ts";
import { readPaging } from "./paging.ts";
import { fileOfDownload, lostCharacterNotes, readOutput } from "./response.ts";
import { headersForCaller } from "./response-headers.ts";
import { findHiddenFailure } from "./success.ts";

export async function send(
  request: HttpRequest,
  target: Target,
  effect: "read" | "write",
  proved?: AnswerKind,
  responseHeaders?: string[],
): Promise<Outcome> {
  const writes = effect === "write";
  const failure = (status: "failed" | "unknown", error: CountersignError): Outcome => ({
    status: writes ? status : "failed",
    error: new CountersignError(error.code, target.redact.text(error.message), error.data),
  });

  const result = await exchange(request, target, { writes, limitMb: target.limits.responseMb });
  if (result.ended === "not_sent") return failure("failed", result.error);
  if (result.ended === "broken") return failure(isRefusal(result.status) ? "failed" : "unknown", result.error);

  const { response } = result;
  const { status } = response;
  let unreadable: CountersignError | undefined;
  const output = await readOutput(response, target).catch((error) => {
    unreadable = publicError(error);
    return null;
  });
  const headers = headersForCaller(response, target.redact, responseHeaders);
  if (status < 200 || status >= 300) {
    const error = diagnose(status, excerpt(output), response.headers);
    // A 303 or a 409 may name the record that the write made, or that was there already.
    if (headers?.location) error.data.headers = headers;
    return failure(isRefusal(status) ? "failed" : "unknown", error);
  }

  const hidden = findHiddenFailure({ request, response, writes, proved }, target, () => excerpt(output));
  if (hidden) return failure(hidden.status, hidden.error);
  if (unreadable) return writes ? { ...acceptedWithoutOutput(unreadable), headers } : failure("failed", unreadable);
  const paging = writes ? undefined : readPaging(request, response, target);
  let notes = lostCharacterNotes(response);
  // The output stands even if its bytes cannot be kept, as when they hold the credential.
  const file =
    request.method === "HEAD"
      ? undefined
      : await fileOfDownload(response, output, target).catch((error) => {
          notes = [...(notes ?? []), publicError(error).message];
        });
  return {
    status: "succeeded",
    output,
    ...(file && { file }),
    ...(notes && { notes }),
    ...(headers && { headers }),
    ...(paging && { paging }),
  };
}
