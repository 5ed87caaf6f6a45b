// Stages only move forward. The server does those that call, and keeps the run at a model's stage until its caller
// finishes it. A run follows the version that it began with, while each call is asked of the version that is live.
import type { Stage, Version } from "../../catalog/versions.ts";
import { CountersignError } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import { callReference, inputOf, savedReference } from "../calls.ts";
import { type Execution, requireSmall } from "../execution.ts";
import { type Begun, runEntry } from "../result.ts";
import { bind, bindText, holds } from "./bindings.ts";

export interface Progress {
  run: Begun;
  script: Version<"script">;
  input: JsonObject;
  /** Grows as stages end. A skipped stage has none. */
  outputs: JsonObject;
  /** In a test, these stand in for a model. */
  supplied?: JsonObject | undefined;
}

export type Reached = { output: unknown } | { waitsAt: Stage; instructions: string };

function inStage({ name }: Stage, error: unknown): unknown {
  if (!(error instanceof CountersignError)) return error;
  return new CountersignError(error.code, `Stage ${name}: ${error.message}`, { ...error.data, stage: name });
}

/** Gives the instructions if the run must wait here. */
async function doStage(execution: Execution, { run, script, input, outputs, supplied }: Progress, stage: Stage) {
  const { name, when, call } = stage;
  const scope = { ...outputs, input };
  const log = (outcome: string) => execution.log(runEntry(execution, run, "stage", outcome, { stage: name }));
  if (when !== undefined && !holds(when, scope)) return void (await log("skipped"));
  if (call) {
    const caller = { ...execution.caller, stage: { script: script.name, name } };
    const bound = inputOf(bind(stage.input ?? {}, scope));
    outputs[name] = await callReference(execution, () => caller, savedReference(execution, call), bound);
    return undefined;
  }
  const instructions = bindText(stage.instructions ?? "", scope);
  await log(supplied ? "supplied" : "waiting");
  if (!supplied) return instructions;
  outputs[name] = Object.hasOwn(supplied, name) ? supplied[name] : null;
  return undefined;
}

export async function advance(execution: Execution, progress: Progress, from: number): Promise<Reached> {
  const { script, input, outputs } = progress;
  const { stages, output: template } = script.body;
  for (const stage of stages.slice(from)) {
    const instructions = await doStage(execution, progress, stage).catch((error) =>
      Promise.reject(inStage(stage, error)),
    );
    if (instructions !== undefined) return { waitsAt: stage, instructions };
  }
  const output = template === undefined ? outputs[stages.at(-1)?.name ?? ""] : bind(template, { ...outputs, input });
  requireSmall(output, "The script's output", execution.services);
  return { output };
}
