// What a hosted agent's model is told of one tool call: see ../answers.
import { callerKeyOf } from "../../identity/actors.ts";
import { CountersignError } from "../../platform/errors.ts";
import { asObject, type JsonObject } from "../../platform/json.ts";
import { fitAnswer, type Recipient } from "../answers/fit.ts";
import { shortRun } from "../answers/run.ts";
import { originOfReceipt, shortReceipt } from "../answers/write.ts";
import type { ExecutionResult } from "../execution.ts";
import { resultOf } from "../result.ts";
import type { HostedRun } from "./hosted-run.ts";

const recipientOf = ({ runner: { services, snapshot, caller } }: HostedRun): Recipient => ({
  services,
  owner: { orgId: snapshot.orgId, callerKey: callerKeyOf(caller.actor) },
  maxBytes: services.limits.modelResultKb * 1024,
});

/**
 * Returns the answer, or throws the execution's error. Code may make writes and then fail or return something else. The
 * model hears of them in either case, or it would repeat them.
 */
export async function answerToolCall(hosted: HostedRun, ended: ExecutionResult): Promise<JsonObject> {
  const recipient = recipientOf(hosted);
  const [write] = ended.writes;
  if (write && write === ended.output && write.status !== "prepared") {
    const { sources = [], repeatedWrites = [] } = ended.provenance ?? {};
    const short = shortReceipt(write, repeatedWrites.length > 0);
    return { output: await fitAnswer(recipient, originOfReceipt(write, sources), short) };
  }
  const answer = await shortRun(recipient, resultOf(hosted.run.id, ended));
  const { runId: _runId, status: _status, output, error, writes, logs, ...rest } = answer;
  const told = { ...(ended.logs.length > 0 && { logs }), ...(ended.writes.length > 0 && { writes }), ...rest };
  if (!ended.error) return { output, ...told };
  const { message, data } = asObject(error);
  throw new CountersignError(ended.error.code, String(message), { ...asObject(data), ...told });
}
