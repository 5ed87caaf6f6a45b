// Stages only move forward. The server runs the stages that make a call, and pauses at a model's stage until the caller
// finishes it. A run follows the script version that it began with, but each call is authorized against the live
// version.
import { isFunction } from "../../catalog/grants.ts";
import type { Stage, Version } from "../../catalog/versions.ts";
import { CountersignError } from "../../platform/errors.ts";
import { asObject, type JsonObject } from "../../platform/json.ts";
import { callReference, referenceForGrant, requireInputObject } from "../calls.ts";
import { type Execution, requireSmallOutput } from "../execution.ts";
import type { RunRef } from "../record.ts";
import { runLogEntry } from "../run-log.ts";
import { bind, bindText, isConditionMet } from "./bindings.ts";
import { awaitBoundWrites } from "./bound-writes.ts";

/** The state of a script run. */
export interface Progress {
  run: RunRef;
  script: Version<"script">;
  input: JsonObject;
  /** Each finished stage's output, by stage name. A skipped stage has no entry. */
  outputs: JsonObject;
  /** In a test, the outputs to use for the model's stages. */
  supplied?: JsonObject | undefined;
}

/** Where an execution stopped: at the script's end, or at a model's stage. */
export type Reached = { output: unknown } | { waitsAt: Stage; instructions: string };

function withStageName({ name }: Stage, error: unknown): unknown {
  if (!(error instanceof CountersignError)) return error;
  return new CountersignError(error.code, `Stage ${name}: ${error.message}`, { ...error.data, stage: name });
}

/** Runs one stage. Returns the stage's instructions if the run must wait for a model. */
async function runStage(execution: Execution, { run, script, input, outputs, supplied }: Progress, stage: Stage) {
  const { name, when, call } = stage;
  const scope = { ...outputs, input };
  const log = (outcome: string) => execution.log(runLogEntry(execution, run, "stage", outcome, { stage: name }));
  const site = { id: `stage ${name}` };
  await awaitBoundWrites(execution, when, scope, site);
  if (when !== undefined && !isConditionMet(when, scope)) return void (await log("skipped"));
  await awaitBoundWrites(execution, call ? stage.input : stage.instructions, scope, site);
  if (call) {
    const caller = { ...execution.caller, stage: { script: script.name, name } };
    const bound = requireInputObject(bind(stage.input ?? {}, scope));
    outputs[name] = await callReference(execution, () => caller, referenceForGrant(execution, call), bound, site);
    return undefined;
  }
  const instructions = bindText(stage.instructions ?? "", scope);
  await log(supplied ? "supplied" : "waiting");
  if (!supplied) return instructions;
  outputs[name] = Object.hasOwn(supplied, name) ? supplied[name] : null;
  return undefined;
}

/** Returns a finished stage's output. For a write, that is its receipt among `current`, since a person may have decided. */
export function currentOutput(stage: Stage | undefined, output: unknown, current: object[]): unknown {
  const { writeId } = asObject(output);
  const isWrite = stage?.call && !isFunction(stage.call) && writeId !== undefined;
  return (isWrite && current.find((write) => "writeId" in write && write.writeId === writeId)) || output;
}

/**
 * Runs the stages from the index `from`, until the script ends or reaches a model's stage. A resumed execution passes over
 * the stages that it had finished.
 */
export async function advance(execution: Execution, progress: Progress, from: number): Promise<Reached> {
  const { script, input, outputs } = progress;
  const { stages, output: template } = script.body;
  const { history } = execution;
  for (const stage of stages.slice(from)) {
    const finished = history.stages.get(stage.name);
    if (finished && "output" in finished) outputs[stage.name] = currentOutput(stage, finished.output, execution.writes);
    if (finished) continue;
    const instructions = await runStage(execution, progress, stage).catch((error) =>
      Promise.reject(withStageName(stage, error)),
    );
    if (instructions !== undefined) return { waitsAt: stage, instructions };
    history.stages.set(stage.name, Object.hasOwn(outputs, stage.name) ? { output: outputs[stage.name] } : {});
  }
  await awaitBoundWrites(execution, template, { ...outputs, input }, { id: "output" });
  const output = template === undefined ? outputs[stages.at(-1)?.name ?? ""] : bind(template, { ...outputs, input });
  requireSmallOutput(output, "The script's output", execution.services);
  return { output };
}
