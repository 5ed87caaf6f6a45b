// An agent that runs here, on the organization's model. Its run stays `running` through a model's stage, so no outside
// client can finish that stage or borrow its resources.
import type { Version } from "../../catalog/versions.ts";
import { invalidInput } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import { publicError } from "../../platform/logger.ts";
import { getModel } from "../../platform/models/setting.ts";
import { receiptOf } from "../../writes/receipt.ts";
import { pageWrites } from "../../writes/store/queries.ts";
import type { Runner } from "../execution.ts";
import { cancelled, supervise } from "../models/supervise.ts";
import { noUsage } from "../models/transcript.ts";
import { claimEnd, renewLease } from "../record.ts";
import { beginRun, endRun, type RunResult, runEntry, statusAfter } from "../result.ts";
import { advance } from "../scripts/stages.ts";
import { admitAgent, hostedActor } from "./admit.ts";
import { type Hosted, stretch, work } from "./work.ts";

async function throughScript(hosted: Hosted, script: Version<"script">, input: JsonObject): Promise<unknown> {
  const { runner, run, contents } = hosted;
  const progress = { run, script, input, outputs: {} };
  contents.outputs = progress.outputs;
  // The model sees what it made itself at earlier stages, and of the others only what the instructions bind.
  const made: JsonObject = {};
  for (let from = 0; ; ) {
    const { output: reached } = await stretch(hosted, (execution) => advance({ ...execution, script }, progress, from));
    if ("output" in reached) return reached.output;
    const { name } = reached.waitsAt;
    const task = `${reached.instructions}\n\nThe run so far: ${JSON.stringify({ input, yourEarlierStages: made })}`;
    made[name] = await work(hosted, task, { script: script.name, name });
    Object.assign(progress.outputs, made);
    await runner.services.log(runEntry(runner, run, "stage", "finished", { stage: name }));
    from = script.body.stages.indexOf(reached.waitsAt) + 1;
  }
}

function taskOf(input: JsonObject): string {
  const { message, ...rest } = input;
  if (Object.keys(input).length === 0) return "Follow your instructions.";
  return typeof message === "string" && message.trim() && Object.keys(rest).length === 0
    ? message
    : JSON.stringify(input);
}

async function toItsEnd(hosted: Hosted, script: Version<"script"> | undefined, input: JsonObject): Promise<RunResult> {
  const { runner, run, contents } = hosted;
  const { services, snapshot } = runner;
  const reached = await (script ? throughScript(hosted, script, input) : work(hosted, taskOf(input))).then(
    (output) => ({ output }),
    (thrown) => ({ error: publicError(thrown) }),
  );
  const error = "error" in reached ? reached.error : undefined;
  const ending = (await claimEnd(services, run.id, statusAfter(error), error?.code ?? null))
    ? reached
    : { error: cancelled() };
  const { items } = await pageWrites(services.store.db, snapshot, {
    limit: services.limits.waitingWrites,
    runId: run.id,
  });
  const writes = items.map((write) => receiptOf(write, snapshot, services)).reverse();
  const result = await endRun(runner, run, { ...ending, writes, logs: [] }, contents);
  return { ...result, logs: contents.logs, usage: contents.usage };
}

/** Without `wait`, it answers as soon as the run has begun. */
export async function startAgent(asked: Runner, name: string, input: JsonObject, wait: boolean): Promise<RunResult> {
  const { services, snapshot } = asked;
  const agent = await admitAgent(asked, name);
  await getModel(services.store.db, services.secrets, snapshot.orgId);
  if (JSON.stringify(input).length > services.limits.conversationKb * 1024)
    throw invalidInput([
      { path: "input", message: `is longer than ${services.limits.conversationKb} KB. Pass ids instead` },
    ]);

  const starter = asked.caller.actor;
  const runner = { ...asked, principal: undefined, caller: { ...asked.caller, actor: hostedActor(starter, name) } };
  const run = { ...(await beginRun(runner, { kind: "agent", name, version: agent.version })), name };
  const { instructions, script } = agent.body;
  const contents = { input, transcript: [], usage: noUsage(), logs: [] };
  const ended = supervise(
    services,
    () => renewLease(services, run.id),
    (supervision) =>
      toItsEnd(
        { ...supervision, runner, run, starter, instructions, contents },
        snapshot.scripts.get(script ?? ""),
        input,
      ),
  );
  if (wait) return ended;
  ended.catch(publicError);
  return { runId: run.id, status: "running", output: null, writes: [], logs: [] };
}
