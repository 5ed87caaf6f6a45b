// Starts a script for an outside client or a test, and resumes it when the client finishes a model's stage.

import { holderOf, notOfferedError, whyCallerIsBarred } from "../../access/index.ts";
import { isFunction } from "../../catalog/grants.ts";
import { getResource, getVersion } from "../../catalog/resources.ts";
import type { Stage, Test, Version } from "../../catalog/versions.ts";
import { unusable } from "../../impact/verdicts.ts";
import { CountersignError } from "../../platform/errors.ts";
import { asObject, type JsonObject } from "../../platform/json.ts";
import { execute, type Runner, requireSmallOutput } from "../execution.ts";
import { signaturesOf } from "../guide/signatures.ts";
import { resolveGrants } from "../holdings.ts";
import { claimStage, decryptRunContents, saveRun } from "../record.ts";
import { beginRun, endRun, listRunReceipts, type RunResult, refuseRun, resultOf, runLogEntry } from "../result.ts";
import { advance, type Progress } from "./stages.ts";
import { requireWaitingRun } from "./waiting.ts";

/**
 * Returns the script that the caller's agent has in its live version, or logs and throws a refusal. An "unusable" verdict
 * only keeps a script from starting.
 */
async function requireHeldScript(runner: Runner, wanted: string | undefined, { starts }: { starts: boolean }) {
  const { caller, snapshot } = runner;
  const refuse = (refusal: CountersignError) => refuseRun(runner, { kind: "script", name: wanted ?? null }, refusal);
  const holder = holderOf(caller.actor);
  const name = snapshot.agents.get(holder)?.body.script;
  const script = name && name === (wanted ?? name) ? snapshot.scripts.get(name) : undefined;
  const subject = wanted === undefined ? "No script is" : `The script ${wanted} is not`;
  if (!script)
    return refuse(
      notOfferedError(`${subject} offered to ${holder}. An Admin can give it one and make the change live.`),
    );
  const refusal = whyCallerIsBarred(snapshot, caller) ?? (starts ? unusable(snapshot, script) : undefined);
  return refusal ? refuse(refusal) : script;
}

async function stageView(
  { snapshot, services }: Runner,
  { script }: Progress,
  stage: Stage,
  instructions: string,
): Promise<RunResult["stage"]> {
  const held = resolveGrants(snapshot, stage.grants);
  return {
    name: stage.name,
    number: script.body.stages.indexOf(stage) + 1,
    of: script.body.stages.length,
    instructions,
    resources: held.map(({ reference }) => reference),
    signatures: await signaturesOf(services.store.db, held.slice(0, services.limits.listedTools)),
    next: "Do this stage with `run`, passing this runId so that you hold its resources. Then call finish_stage.",
  };
}

/** Runs the stages from the index `from`, until the script ends or must wait at a model's stage. */
async function runFrom(
  runner: Runner,
  progress: Progress,
  from: number,
  earlierLogs: string[] = [],
): Promise<RunResult> {
  const { run, script, input, outputs, supplied } = progress;
  const ended = await execute(runner, run.id, (execution) => advance({ ...execution, script }, progress, from));
  const { output: reached, error, logs } = ended;
  const writes = supplied || from === 0 ? ended.writes : await listRunReceipts(runner, run.id);
  const contents = { input, outputs, logs: earlierLogs };
  if (error) return endRun(runner, run, { logs, writes, error }, contents);
  if ("output" in reached) return endRun(runner, run, { logs, writes, output: reached.output }, contents);

  const allLogs = [...earlierLogs, ...logs];
  await saveRun(runner.services, run.id, "waiting", reached.waitsAt.name, { input, outputs, logs: allLogs });
  const stage = await stageView(runner, progress, reached.waitsAt, reached.instructions);
  return { ...resultOf(run.id, { logs, writes, output: null }), status: "waiting", stage };
}

async function beginScript(runner: Runner, script: Version<"script">, input: JsonObject, supplied?: JsonObject) {
  const run = await beginRun(runner, { kind: "script", name: script.name, version: script.version });
  return runFrom(runner, { run, script, input, outputs: {}, supplied }, 0);
}

/** Starts the script of the caller's agent. If `name` is given, it must be that script's. */
export const startScript = async (runner: Runner, name: string | undefined, input: JsonObject): Promise<RunResult> =>
  beginScript(runner, await requireHeldScript(runner, name, { starts: true }), input);

/** Runs one test of a script version. The test's `outputs` stand in for the model's stages. */
export const testScript = (
  runner: Runner,
  script: Version<"script">,
  { input, outputs = {} }: Test,
): Promise<RunResult> => beginScript(runner, script, input, outputs);

/** Returns the stages' outputs with each write's receipt as it is now. A person may have decided while the run waited. */
async function withCurrentReceipts(runner: Runner, runId: string, stages: Stage[], outputs: JsonObject = {}) {
  const receipts = new Map<unknown, unknown>(
    (await listRunReceipts(runner, runId)).map((each) => [each.writeId, each]),
  );
  const current = stages.flatMap(({ name, call }) => {
    const receipt = call && !isFunction(call) && receipts.get(asObject(outputs[name]).writeId);
    return receipt ? [[name, receipt]] : [];
  });
  return { ...outputs, ...Object.fromEntries(current) };
}

interface FinishRequest {
  runId: string;
  /** The stage that the caller means to finish. Naming it keeps a retried request from finishing the next stage too. */
  stage?: string | undefined;
  output?: unknown;
}

/** Records the output of the model's stage at which the run waits, and runs the stages after it. */
export async function finishStage(
  runner: Runner,
  { runId, stage: expectedStage, output = null }: FinishRequest,
): Promise<RunResult> {
  const { services, snapshot } = runner;
  requireSmallOutput(output, "A stage's output", services);
  const { run, stage } = await requireWaitingRun(runner, runId);
  await requireHeldScript(runner, stage.script, { starts: false });
  const resource = await getResource(services.store.db, snapshot.orgId, "script", stage.script);
  const script = await getVersion(services.store.db, resource, run.version ?? undefined);
  if (expectedStage !== undefined && expectedStage !== stage.name)
    throw new CountersignError("invalid_state", `The run is at the stage ${stage.name}, and not at ${expectedStage}.`);
  if (!(await claimStage(services, run)))
    throw new CountersignError("invalid_state", `The stage ${stage.name} was finished already.`);

  await services.log(runLogEntry(runner, run, "stage", "finished", { stage: stage.name }));
  const { input = {}, outputs: stored, logs } = decryptRunContents(services, run);
  const outputs = await withCurrentReceipts(runner, run.id, script.body.stages, stored);
  const next = script.body.stages.findIndex(({ name }) => name === stage.name) + 1;
  return runFrom(runner, { run, script, input, outputs: { ...outputs, [stage.name]: output } }, next, logs);
}
