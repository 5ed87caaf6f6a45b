import { holderOf } from "../../access/caller.ts";
import { notOfferedError, whyCallerIsBarred } from "../../access/offered.ts";
import { getResource, getVersion } from "../../catalog/resources.ts";
import type { Stage, Test, Version } from "../../catalog/versions.ts";
import { unusable } from "../../impact/verdicts.ts";
import { CountersignError } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import type { JsonObject } from "../../platform/json.ts";
import { receiptOf } from "../../writes/receipt.ts";
import { pageWrites } from "../../writes/store/queries.ts";
import { execute, type Runner, requireSmall } from "../execution.ts";
import { signaturesOf } from "../guide/signatures.ts";
import { heldOf } from "../holdings.ts";
import { claimStage, contentsOf, saveRun } from "../record.ts";
import { beginRun, endRun, type RunResult, resultOf, runEntry } from "../result.ts";
import { advance, type Progress } from "./stages.ts";
import { waitingRun } from "./waiting.ts";

function scriptOrRefusal({ caller, snapshot }: Runner, wanted: string | undefined, starts: boolean) {
  const holder = holderOf(caller.actor);
  const name = snapshot.agents.get(holder)?.body.script;
  const script = name && name === (wanted ?? name) ? snapshot.scripts.get(name) : undefined;
  const what = wanted === undefined ? "No script is" : `The script ${wanted} is not`;
  if (!script)
    return notOfferedError(`${what} offered to ${holder}. An Admin can give it one and make the change live.`);
  return whyCallerIsBarred(snapshot, caller) ?? (starts ? unusable(snapshot, script) : undefined) ?? script;
}

/** The script that this caller may run: the one that its agent's live version names. */
async function heldScript(
  runner: Runner,
  wanted: string | undefined,
  { starts }: { starts: boolean },
): Promise<Version<"script">> {
  const script = scriptOrRefusal(runner, wanted, starts);
  if (!(script instanceof CountersignError)) return script;
  const run = { id: newId("run"), kind: "script", name: wanted ?? null } as const;
  await runner.services.log({
    ...runEntry(runner, run, "run", "refused", { code: script.code, message: script.message }),
    runId: null,
  });
  throw script;
}

async function stageView(
  { snapshot, services }: Runner,
  { script }: Progress,
  stage: Stage,
  instructions: string,
): Promise<RunResult["stage"]> {
  const held = heldOf(snapshot, stage.grants);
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

async function goOn(runner: Runner, progress: Progress, from: number, earlierLogs: string[] = []): Promise<RunResult> {
  const { services, snapshot } = runner;
  const { run, input, outputs, supplied } = progress;
  const {
    output: reached,
    error,
    writes,
    logs,
  } = await execute(runner, run.id, (execution) => advance({ ...execution, script: progress.script }, progress, from));
  const whole =
    supplied || from === 0
      ? undefined
      : await pageWrites(services.store.db, snapshot, { limit: services.limits.waitingWrites, runId: run.id });
  const told = { logs, writes: whole?.items.map((write) => receiptOf(write, snapshot, services)).reverse() ?? writes };
  if (error || "output" in reached)
    return endRun(
      runner,
      run,
      error ? { ...told, error } : { ...told, output: "output" in reached ? reached.output : null },
      { input, outputs, logs: earlierLogs },
    );

  await saveRun(services, run.id, "waiting", reached.waitsAt.name, { input, outputs, logs: [...earlierLogs, ...logs] });
  const stage = await stageView(runner, progress, reached.waitsAt, reached.instructions);
  return { ...resultOf(run.id, { ...told, output: null }), status: "waiting", stage };
}

async function begin(runner: Runner, script: Version<"script">, input: JsonObject, supplied?: JsonObject) {
  const run = await beginRun(runner, { kind: "script", name: script.name, version: script.version });
  return goOn(runner, { run, script, input, outputs: {}, supplied }, 0);
}

export const startScript = async (runner: Runner, name: string | undefined, input: JsonObject): Promise<RunResult> =>
  begin(runner, await heldScript(runner, name, { starts: true }), input);

export const testScript = (
  runner: Runner,
  script: Version<"script">,
  { input, outputs = {} }: Test,
): Promise<RunResult> => begin(runner, script, input, outputs);

interface Finishing {
  runId: string;
  /** Guards against a repeated request finishing the next stage too. */
  stage?: string | undefined;
  output?: unknown;
}

export async function finishStage(
  runner: Runner,
  { runId, stage: named, output = null }: Finishing,
): Promise<RunResult> {
  const { services, snapshot } = runner;
  requireSmall(output, "A stage's output", services);
  const { run, stage } = await waitingRun(runner, runId);
  await heldScript(runner, stage.script, { starts: false });
  const script = await getVersion(
    services.store.db,
    await getResource(services.store.db, snapshot.orgId, "script", stage.script),
    run.version ?? undefined,
  );
  if (named !== undefined && named !== stage.name)
    throw new CountersignError("invalid_state", `The run is at the stage ${stage.name}, and not at ${named}.`);
  if (!(await claimStage(services, run)))
    throw new CountersignError("invalid_state", `The stage ${stage.name} was finished already.`);

  await services.log(runEntry(runner, run, "stage", "finished", { stage: stage.name }));
  const { input = {}, outputs, logs } = contentsOf(services, run);
  const next = script.body.stages.findIndex(({ name }) => name === stage.name) + 1;
  return goOn(runner, { run, script, input, outputs: { ...outputs, [stage.name]: output } }, next, logs);
}
