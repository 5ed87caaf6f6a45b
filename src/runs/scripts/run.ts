// Starts a script for an outside client or a test, and resumes it when the client finishes a model's stage.

import { getResource, getVersion } from "../../catalog/resources.ts";
import type { Stage, Test, Version } from "../../catalog/versions.ts";
import { unusable } from "../../impact/verdicts.ts";
import { CountersignError } from "../../platform/errors.ts";
import { type JsonObject, mapValues } from "../../platform/json.ts";
import { type ExecutionOptions, execute, type Runner, requireSmallOutput } from "../execution.ts";
import { signaturesOf } from "../guide/signatures.ts";
import { resolveGrants } from "../holdings.ts";
import { claimStage, decryptRunContents, type Run, type RunContents, statusChange } from "../record.ts";
import {
  beginRun,
  leaveRun,
  listRunReceipts,
  loseRun,
  type RunResult,
  refuseRun,
  releaseRun,
  resultOf,
} from "../result.ts";
import { joinProvenance } from "../results/provenance.ts";
import { runLogEntry } from "../run-log.ts";
import { bindText, boundValues } from "./bindings.ts";
import { advance, currentOutput, type Progress } from "./stages.ts";
import { heldScriptOrRefusal, requireWaitingRun } from "./waiting.ts";

/** Returns the caller's script, or logs and throws a refusal. An "unusable" verdict only keeps a script from starting. */
async function requireHeldScript(runner: Runner, wanted: string | undefined, { starts }: { starts: boolean }) {
  const { caller, snapshot } = runner;
  const refuse = (refusal: CountersignError) => refuseRun(runner, { kind: "script", name: wanted ?? null }, refusal);
  const { script, refusal } = heldScriptOrRefusal(snapshot, caller, wanted);
  if (refusal) return refuse(refusal);
  const verdict = starts && unusable(snapshot, script);
  return verdict ? refuse(verdict) : script;
}

/** Loads the version of a script that a run began with. */
export async function loadScript({ services: { store }, snapshot }: Runner, name: string, version: number | null) {
  return getVersion(store.db, await getResource(store.db, snapshot.orgId, "script", name), version ?? undefined);
}

async function stageView(
  { snapshot, services }: Runner,
  { script, input, outputs }: Pick<Progress, "script" | "input" | "outputs">,
  stage: Stage,
): Promise<RunResult["stage"]> {
  const held = resolveGrants(snapshot, stage.grants);
  const [template, scope] = [stage.instructions ?? "", { ...outputs, input }];
  return {
    name: stage.name,
    number: script.body.stages.indexOf(stage) + 1,
    of: script.body.stages.length,
    instructions: bindText(template, scope),
    inserted: boundValues(template, scope),
    resources: held.map(({ reference }) => reference),
    signatures: await signaturesOf(services.store.db, held.slice(0, services.limits.listedTools)),
    next: "Do this stage with `run`, passing this runId so that you hold its resources. Then call finish_stage.",
  };
}

/** Shows the model's stage at which a script waits, as on reaching it, unless its caller no longer holds the script. */
export async function currentStage(runner: Runner, run: Run, { input = {}, outputs = {} }: RunContents) {
  if (run.status !== "waiting" || run.stage === null || run.name === null) return undefined;
  if (heldScriptOrRefusal(runner.snapshot, { actor: run.actor, purpose: run.purpose }, run.name).refusal)
    return undefined;
  const script = await loadScript(runner, run.name, run.version);
  const stage = script.body.stages.find(({ name }) => name === run.stage);
  return stage && stageView(runner, { script, input, outputs }, stage);
}

/** Runs the stages from the index `from`, until the script ends, or must wait for a write or at a model's stage. */
async function runFrom(
  runner: Runner,
  progress: Progress,
  from: number,
  earlier: Pick<RunContents, "logs" | "provenance"> = {},
  options?: ExecutionOptions,
): Promise<RunResult> {
  const { services } = runner;
  const { run, script, input, outputs, supplied } = progress;
  const stopped = await execute(
    runner,
    run.id,
    (execution) => advance({ ...execution, script }, progress, from),
    options,
  );
  const ended = { ...stopped, writes: supplied || from === 0 ? stopped.writes : await listRunReceipts(runner, run.id) };
  const { output: reached, writes, logs } = ended;
  const provenance = joinProvenance(earlier.provenance, ended.provenance);
  const contents = { input, outputs, logs: earlier.logs ?? [], provenance };
  if (!reached) {
    const resume = { script: { name: script.name, version: script.version, from } };
    return leaveRun(runner, run, ended, { ...contents, resume });
  }
  if ("output" in reached) return leaveRun(runner, run, { logs, writes, output: reached.output }, contents);

  const atStage = statusChange(services, run.id, "waiting", reached.waitsAt.name, {
    ...contents,
    logs: [...contents.logs, ...logs],
  });
  if (!(await releaseRun(services, run, atStage))) return loseRun(runner, run, ended, contents);
  const stage = await stageView(runner, progress, reached.waitsAt);
  return { ...resultOf(run.id, { logs, writes, provenance, output: null }), status: "waiting", stage };
}

/** Goes on with a script that waited for a write. */
export async function resumeScript(runner: Runner, run: Run, contents: RunContents, options: ExecutionOptions) {
  const { input = {}, outputs = {}, resume } = contents;
  const script = await loadScript(runner, run.name ?? "", run.version);
  return runFrom(runner, { run, script, input, outputs }, resume?.script?.from ?? 0, contents, options);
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
  const { services } = runner;
  requireSmallOutput(output, "A stage's output", services);
  const { run, stage } = await requireWaitingRun(runner, runId);
  await requireHeldScript(runner, stage.script, { starts: false });
  const script = await loadScript(runner, stage.script, run.version);
  if (expectedStage !== undefined && expectedStage !== stage.name)
    throw new CountersignError("invalid_state", `The run is at the stage ${stage.name}, and not at ${expectedStage}.`);
  if (!(await claimStage(services, run)))
    throw new CountersignError("invalid_state", `The stage ${stage.name} was finished already.`);

  await services.log(runLogEntry(runner, run, "stage", "finished", { stage: stage.name }));
  const contents = decryptRunContents(services, run);
  const { input = {}, outputs: stored = {} } = contents;
  const [{ stages }, receipts] = [script.body, await listRunReceipts(runner, run.id)];
  const outputs = mapValues(stored, (each, name) =>
    currentOutput(
      stages.find((one) => one.name === name),
      each,
      receipts,
    ),
  );
  const next = stages.findIndex(({ name }) => name === stage.name) + 1;
  return runFrom(runner, { run, script, input, outputs: { ...outputs, [stage.name]: output } }, next, contents);
}
