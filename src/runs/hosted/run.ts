// Runs an agent on the server, with the organization's model. The run's status stays `running` during a model's stage,
// so no outside client can finish that stage or use its resources.

import type { Version } from "../../catalog/versions.ts";
import { invalidField } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import { publicError } from "../../platform/logger.ts";
import { getModel } from "../../platform/models/setting.ts";
import type { Runner } from "../execution.ts";
import { cancelledError, supervise } from "../models/supervise.ts";
import { noUsage } from "../models/transcript.ts";
import { renewLease, tryEndRun } from "../record.ts";
import { beginRun, endRun, finalStatus, listRunReceipts, type RunResult, runLogEntry } from "../result.ts";
import { advance } from "../scripts/stages.ts";
import { admitAgent, hostedActor } from "./admit.ts";
import { executeCancellable, type HostedRun, runTask } from "./task.ts";

async function runScript(hosted: HostedRun, script: Version<"script">, input: JsonObject): Promise<unknown> {
  const { runner, run, contents } = hosted;
  const progress = { run, script, input, outputs: {} };
  contents.outputs = progress.outputs;
  // The model sees its own outputs from earlier stages. Of other stages it sees only what the instructions bind.
  const modelOutputs: JsonObject = {};
  for (let from = 0; ; ) {
    const { output: reached } = await executeCancellable(hosted, (execution) =>
      advance({ ...execution, script }, progress, from),
    );
    if ("output" in reached) return reached.output;
    const { name } = reached.waitsAt;
    const task = `${reached.instructions}\n\nThe run so far: ${JSON.stringify({ input, yourEarlierStages: modelOutputs })}`;
    modelOutputs[name] = await runTask(hosted, task, { script: script.name, name });
    Object.assign(progress.outputs, modelOutputs);
    await runner.services.log(runLogEntry(runner, run, "stage", "finished", { stage: name }));
    from = script.body.stages.indexOf(reached.waitsAt) + 1;
  }
}

/** The prompt for an agent without a script. An input that has only a `message` is passed as plain text. */
function promptFromInput(input: JsonObject): string {
  const { message, ...rest } = input;
  if (Object.keys(input).length === 0) return "Follow your instructions.";
  return typeof message === "string" && message.trim() && Object.keys(rest).length === 0
    ? message
    : JSON.stringify(input);
}

async function runToEnd(hosted: HostedRun, script: Version<"script"> | undefined, input: JsonObject) {
  const { runner, run, contents } = hosted;
  const reached = await (script ? runScript(hosted, script, input) : runTask(hosted, promptFromInput(input))).then(
    (output) => ({ output }),
    (thrown) => ({ error: publicError(thrown) }),
  );
  const error = "error" in reached ? reached.error : undefined;
  const ending = (await tryEndRun(runner.services, run.id, finalStatus(error), error?.code ?? null))
    ? reached
    : { error: cancelledError() };
  const writes = await listRunReceipts(runner, run.id);
  const result = await endRun(runner, run, { ...ending, writes, logs: [] }, contents);
  return { ...result, logs: contents.logs, usage: contents.usage };
}

/** Starts a hosted agent. Returns its result if `wait` is set, and otherwise returns as soon as the run has begun. */
export async function startAgent(base: Runner, name: string, input: JsonObject, wait: boolean): Promise<RunResult> {
  const { services, snapshot } = base;
  const agent = await admitAgent(base, name);
  await getModel(services.store.db, services.secrets, snapshot.orgId);
  if (JSON.stringify(input).length > services.limits.conversationKb * 1024)
    throw invalidField("input", `is longer than ${services.limits.conversationKb} KB. Pass ids instead`);

  const starter = base.caller.actor;
  const runner = { ...base, principal: undefined, caller: { ...base.caller, actor: hostedActor(starter, name) } };
  const run = { ...(await beginRun(runner, { kind: "agent", name, version: agent.version })), name };
  const { instructions, script } = agent.body;
  const contents = { input, transcript: [], usage: noUsage(), logs: [] };
  const hosted = { runner, run, starter, instructions, contents };
  const ended = supervise(
    services,
    () => renewLease(services, run.id),
    (supervision) => runToEnd({ ...supervision, ...hosted }, snapshot.scripts.get(script ?? ""), input),
  );
  if (wait) return ended;
  ended.catch(publicError);
  return { runId: run.id, status: "running", output: null, writes: [], logs: [] };
}
