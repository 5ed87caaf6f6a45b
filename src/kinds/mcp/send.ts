// A write is reported as `failed` only when the protocol shows that the tool did not run. A server reports anything
// that a tool throws as `isError`, even after the tool has done its work, so such an error never makes a write
// `failed`, whatever its text says.

import { CountersignError } from "../../platform/errors.ts";
import { asArray, asObject, type JsonObject } from "../../platform/json.ts";
import { publicError } from "../../platform/logger.ts";
import { acceptedWithoutOutput, excerpt, upstreamError } from "../api/diagnosis.ts";
import { isWebPage, webPageError } from "../api/web-page.ts";
import type { AnswerKind } from "../definition.ts";
import type { ToolRequest } from "../requests.ts";
import type { Outcome, Target } from "../target.ts";
import { toolCallRpc } from "./call.ts";
import { toolAnswer } from "./output.ts";
import { inputRequired, NotRun } from "./protocol/faults.ts";
import { sendRpc } from "./protocol/sessions.ts";
import { withDeadline } from "./protocol/wire.ts";

function requireSuccess(result: JsonObject, { redact }: Target): void {
  const { resultType = "complete", requestState, isError, content, structuredContent } = result;
  // A server that asks to have its state sent back may already have done part of the work.
  if (resultType === "input_required") throw requestState ? inputRequired() : new NotRun(inputRequired());
  if (resultType !== "complete")
    throw upstreamError("unreadable", "The server answered with a kind of result that was not asked for.");
  if (!isError) {
    if (Array.isArray(content) || structuredContent !== undefined) return;
    throw upstreamError("unreadable", "The server's answer is not the result of a tool.");
  }
  const texts = asArray(content).map((block) => asObject(block).text);
  const body = texts.filter((text) => typeof text === "string").join("\n") || JSON.stringify(structuredContent ?? "");
  const data = { status: 200, body: excerpt(redact.text(body)) };
  throw upstreamError("reported_error", "The tool reported an error. Its answer should say why.", data);
}

/** Calls a tool and returns the outcome. `proved` is the kind of output that the tool gave before. Never throws. */
export async function send(
  request: ToolRequest,
  target: Target,
  effect: "read" | "write",
  proved?: AnswerKind,
): Promise<Outcome> {
  const writes = effect === "write";
  try {
    const result = await sendRpc({ ...withDeadline(target), writes }, toolCallRpc(request));
    requireSuccess(result, target);
    return await toolAnswer(result, target).then(
      (answer): Outcome => {
        const { output } = answer;
        // A tool that wraps an API may pass on that API's sign-in page. A tool that was proved with text may return any
        // page.
        if (proved === "json" && typeof output === "string" && isWebPage("", output))
          throw webPageError({ status: 200, body: excerpt(output) });
        return { status: "succeeded", ...answer };
      },
      (error) => (writes ? acceptedWithoutOutput(publicError(error)) : Promise.reject(error)),
    );
  } catch (thrown) {
    const { code, message, data } = publicError(thrown);
    return {
      status: writes && !(thrown instanceof NotRun) ? "unknown" : "failed",
      error: new CountersignError(code, target.redact.text(message), data),
    };
  }
}
