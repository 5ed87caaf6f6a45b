// Runs of code that nobody has saved, and of single functions.

import { notOfferedError } from "../access/offered.ts";
import type { Version } from "../catalog/versions.ts";
import { admitFunction } from "../gate/function-call.ts";
import { callerKeyOf } from "../identity/actors.ts";
import { actorOf, type Principal } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import { newRunId } from "../platform/ids.ts";
import type { JsonObject } from "../platform/json.ts";
import { publicError } from "../platform/logger.ts";
import { openSandbox } from "../sandbox/sandbox.ts";
import { answeringCode, type CallerNow, inputOf, runAdmitted, runFunction } from "./calls.ts";
import { askDirectory, DIRECTORY_NAMES } from "./directory.ts";
import { type Execution, execute, type Runner } from "./execution.ts";
import { isWaiting, stageOfRun } from "./record.ts";
import { type RunResult, resultOf, runEntry, runWhole } from "./result.ts";
import { waitingRun } from "./scripts/waiting.ts";
import type { RunServices } from "./services.ts";

export function requireShortCode(code: string, { limits }: RunServices): void {
  if (Buffer.byteLength(code) > limits.codeKb * 1024)
    throw new CountersignError(
      "limit_exceeded",
      `The code is longer than ${limits.codeKb} KB. Pass data as input, or split it.`,
    );
}

const bodyOf = (source: string) => ({ form: "body", source }) as const;

const evaluating =
  (code: string, caller: CallerNow, input: JsonObject = {}) =>
  (execution: Execution) =>
    execution.sandbox.evaluate(bodyOf(code), input, answeringCode(execution, caller));

export async function runCode(runner: Runner, code: string, input?: JsonObject): Promise<RunResult> {
  requireShortCode(code, runner.services);
  return runWhole(
    runner,
    { kind: "code", name: null, version: null },
    { code, input },
    evaluating(code, () => runner.caller, input),
  );
}

/** Its calls and writes belong to the script's run, and it holds the stage's resources for as long as that stage is current. */
export async function runCodeInStage(runner: Runner, runId: string, code: string): Promise<RunResult> {
  const { services, caller } = runner;
  requireShortCode(code, services);
  const { run, stage } = await waitingRun(runner, runId);
  const ended = await execute(
    runner,
    runId,
    evaluating(code, async () => {
      const now = await stageOfRun(services.store.db, runId);
      return now && isWaiting(now) && now.stage === stage.name ? { ...caller, stage } : caller;
    }),
  );
  const result = resultOf(runId, ended);
  await services.log(runEntry(runner, run, "code", result.status, { stage: stage.name, code: ended.error?.code }));
  return result;
}

/** For a caller who has named no organization, or only visits one. Such code can list, and can call nothing. */
export async function runCodeOutside(
  services: RunServices,
  principal: Principal,
  code: string,
  why: string,
): Promise<RunResult> {
  requireShortCode(code, services);
  const sandbox = openSandbox(services.workers, services.limits, {
    orgId: "",
    callerKey: callerKeyOf(actorOf(principal)),
  });
  const ended = await sandbox
    .evaluate(bodyOf(code), {}, async (name, input) => {
      if (!DIRECTORY_NAMES.includes(name)) throw notOfferedError(why);
      return askDirectory({ services, principal }, undefined, name, inputOf(input));
    })
    .then(
      (output) => ({ output }),
      (error) => ({ error: publicError(error) }),
    );
  sandbox.close();
  return resultOf(newRunId(), { ...ended, writes: [], logs: sandbox.logs });
}

/** A function that is refused does not start, so there is no run. */
export async function startFunction(runner: Runner, name: string, input: JsonObject): Promise<RunResult> {
  const { services, caller, snapshot } = runner;
  const runId = newRunId();
  const admitted = await admitFunction(
    services,
    {
      orgId: snapshot.orgId,
      caller,
      reference: `functions.${name}`,
      input,
      runId,
    },
    { isOutermost: true },
  );
  const what = { kind: "function", name, version: admitted.version.version } as const;
  return runWhole(runner, what, { input }, (execution) => runAdmitted(execution, admitted, () => caller), runId);
}

export async function testFunction(
  runner: Runner,
  version: Version<"function">,
  input: JsonObject,
): Promise<RunResult> {
  const what = { kind: "function", name: version.name, version: version.version } as const;
  const caller = { ...runner.caller, functions: [{ name: version.name }] };
  return runWhole(runner, what, { input }, (execution) => runFunction(execution, version, () => caller, input));
}
