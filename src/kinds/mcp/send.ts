// Says `failed` of a write only when the protocol says that the tool did not run. A server reports whatever a tool
// throws as `isError`, even after the tool has done its work, so no wording of such an error makes a write `failed`.

import { CountersignError } from "../../platform/errors.ts";
import { asArray, asObject, type JsonObject } from "../../platform/json.ts";
import { publicError } from "../../platform/logger.ts";
import { answerNotKept, excerpt } from "../api/diagnosis.ts";
import { isWebPage, webPageError } from "../api/web-page.ts";
import type { AnswerKind, Outcome, Target } from "../connector.ts";
import type { ToolRequest } from "../requests.ts";
import { rpcOf } from "./call.ts";
import { outputOf } from "./output.ts";
import { fault, inputRequired, NotRun } from "./protocol/faults.ts";
import { ask } from "./protocol/sessions.ts";
import { withDeadline } from "./protocol/wire.ts";

function requireSuccess(result: JsonObject, { redact }: Target): void {
  const { resultType = "complete", requestState, isError, content, structuredContent } = result;
  // A server that wants its state handed back may have done a part of the work.
  if (resultType === "input_required") throw requestState ? inputRequired() : new NotRun(inputRequired());
  if (resultType !== "complete")
    throw fault("unreadable", "The server answered with a kind of result that was not asked for.");
  if (!isError) {
    if (Array.isArray(content) || structuredContent !== undefined) return;
    throw fault("unreadable", "The server's answer is not the result of a tool.");
  }
  const texts = asArray(content).map((block) => asObject(block).text);
  const said = texts.filter((text) => typeof text === "string").join("\n") || JSON.stringify(structuredContent ?? "");
  const data = { status: 200, body: excerpt(redact.text(said)) };
  throw fault("reported_error", "The tool reported an error. Its answer should say why.", data);
}

export async function send(
  request: ToolRequest,
  target: Target,
  effect: "read" | "write",
  proved?: AnswerKind,
): Promise<Outcome> {
  const writes = effect === "write";
  try {
    const result = await ask({ ...withDeadline(target), writes }, rpcOf(request));
    requireSuccess(result, target);
    return await outputOf(result, target).then(
      (output): Outcome => {
        // A tool that wraps an API passes on that API's sign-in page. One that was proved with text may fetch any page.
        if (proved === "json" && typeof output === "string" && isWebPage("", output))
          throw webPageError({ status: 200, body: excerpt(output) });
        return { status: "succeeded", output };
      },
      (error) => (writes ? answerNotKept(publicError(error)) : Promise.reject(error)),
    );
  } catch (thrown) {
    const { code, message, data } = publicError(thrown);
    return {
      status: writes && !(thrown instanceof NotRun) ? "unknown" : "failed",
      error: new CountersignError(code, target.redact.text(message), data),
    };
  }
}
