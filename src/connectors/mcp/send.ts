// Says `failed` of a write only when the tool is known not to have run, or has plainly refused.

import { CountersignError } from "../../platform/errors.ts";
import { asArray, asObject, type JsonObject } from "../../platform/json.ts";
import { publicError } from "../../platform/logger.ts";
import { excerpt } from "../api/diagnosis.ts";
import type { Outcome, Target } from "../connector.ts";
import type { ToolRequest } from "../requests.ts";
import { rpcOf } from "./call.ts";
import { outputOf } from "./output.ts";
import { fault, inputRequired, isPlainRefusal, NotRun } from "./protocol/faults.ts";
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
  const error = fault("reported_error", "The tool reported an error. Its answer should say why.", data);
  throw isPlainRefusal(said) ? new NotRun(error) : error;
}

export async function send(request: ToolRequest, target: Target, effect: "read" | "write"): Promise<Outcome> {
  const writes = effect === "write";
  try {
    const result = await ask({ ...withDeadline(target), writes }, rpcOf(request));
    requireSuccess(result, target);
    return await outputOf(result, target).then(
      (output): Outcome => ({ status: "succeeded", output }),
      // A write that the tool has confirmed has happened, whether or not its answer can be kept.
      (error): Outcome | Promise<never> => (writes ? { status: "succeeded", output: null } : Promise.reject(error)),
    );
  } catch (thrown) {
    const { code, message, data } = publicError(thrown);
    return {
      status: writes && !(thrown instanceof NotRun) ? "unknown" : "failed",
      error: new CountersignError(code, target.redact.text(message), data),
    };
  }
}
