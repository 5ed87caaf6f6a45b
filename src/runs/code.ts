// Starts runs of unsaved code and of single functions.

import { notOfferedError } from "../access/index.ts";
import type { Version } from "../catalog/versions.ts";
import { admitFunction } from "../gate/index.ts";
import { callerKeyOf } from "../identity/actors.ts";
import { actorOf, type Principal } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import { newRunId } from "../platform/ids.ts";
import type { JsonObject } from "../platform/json.ts";
import { publicError } from "../platform/logger.ts";
import { openSandbox } from "../sandbox/sandbox.ts";
import { answerUnsavedCode, FIRST_SITE, requireInputObject, runAdmittedFunction, runFunction } from "./calls.ts";
import { answerDirectoryCall, DIRECTORY_NAMES } from "./directory.ts";
import { type Execution, execute, type Runner } from "./execution.ts";
import type { GetCaller } from "./operation-call.ts";
import { isWaiting, readRunStage } from "./record.ts";
import { beginRun, leaveRun, type RunResult, resultOf, runInOneRequest } from "./result.ts";
import { runLogEntry } from "./run-log.ts";
import { requireWaitingRun } from "./scripts/waiting.ts";
import type { RunServices } from "./services.ts";
import type { StageOfRun } from "./waiting/state.ts";

const UNSAVED = { kind: "code", name: null, version: null } as const;

/** Throws `limit_exceeded` if the source code is over the size limit. */
export function requireShortCode(code: string, { limits }: Pick<RunServices, "limits">): void {
  if (Buffer.byteLength(code) > limits.codeKb * 1024)
    throw new CountersignError(
      "limit_exceeded",
      `The code is longer than ${limits.codeKb} KB. Pass data as input, or split it.`,
    );
}

/** Evaluates unsaved code, which is the body of an async function, in the execution's sandbox. */
export const evaluateCode = (execution: Execution, getCaller: GetCaller, source: string, input: JsonObject = {}) =>
  execution.sandbox.evaluate({ form: "body", source }, input, answerUnsavedCode(execution, getCaller), FIRST_SITE);

/** Runs unsaved code with the caller's own grants. */
export async function runCode(runner: Runner, code: string, input?: JsonObject): Promise<RunResult> {
  requireShortCode(code, runner.services);
  return runInOneRequest(runner, UNSAVED, { code, input }, (execution) =>
    evaluateCode(execution, () => runner.caller, code, input),
  );
}

/** The caller of code inside a script's run, who holds the stage's resources only while the run is still at the stage. */
export const callerInStage =
  ({ services, caller }: Runner, { runId, stage }: StageOfRun): GetCaller =>
  async () => {
    const current = await readRunStage(services.store.db, runId);
    return current && isWaiting(current) && current.stage === stage.name ? { ...caller, stage } : caller;
  };

/**
 * Runs unsaved code inside a script run that waits at a model's stage. The code's calls and writes belong to that run. If
 * the code waits for a write, it becomes a run of its own, because the script's run goes on waiting at its stage.
 */
export async function runCodeInStage(runner: Runner, runId: string, code: string): Promise<RunResult> {
  const { services } = runner;
  requireShortCode(code, services);
  const { run, stage } = await requireWaitingRun(runner, runId);
  const getCaller = callerInStage(runner, { runId, stage });
  const ended = await execute(runner, runId, (execution) => evaluateCode(execution, getCaller, code));
  const result = ended.suspension
    ? await leaveRun(runner, await beginRun(runner, UNSAVED), ended, { code, resume: { within: { runId, stage } } })
    : resultOf(runId, ended);
  await services.log(runLogEntry(runner, run, "code", result.status, { stage: stage.name, code: ended.error?.code }));
  return result;
}

/**
 * Runs code for a caller who has named no organization, or is not a member of the one named. The code can list
 * organizations and connections. Any other call is refused with `refusalMessage`.
 */
export async function runCodeWithoutOrganization(
  services: RunServices,
  principal: Principal,
  code: string,
  refusalMessage: string,
): Promise<RunResult> {
  requireShortCode(code, services);
  const sandbox = openSandbox(services.workers, "", callerKeyOf(actorOf(principal)));
  const ended = await sandbox
    .evaluate(
      { form: "body", source: code },
      {},
      async (name, input) => {
        if (!DIRECTORY_NAMES.includes(name)) throw notOfferedError(refusalMessage);
        return answerDirectoryCall({ services, principal }, undefined, name, requireInputObject(input));
      },
      FIRST_SITE,
    )
    .then(
      (output) => ({ output }),
      (error) => ({ error: publicError(error) }),
    );
  sandbox.close();
  return resultOf(newRunId(), { ...ended, writes: [], logs: sandbox.logs });
}

/** Runs a function's live version. If the gate refuses the function, this throws and no run is recorded. */
export async function startFunction(runner: Runner, name: string, input: JsonObject): Promise<RunResult> {
  const { services, caller, snapshot } = runner;
  const runId = newRunId();
  const call = { orgId: snapshot.orgId, caller, reference: `functions.${name}`, input, runId };
  const admitted = await admitFunction(services, call, { isOutermost: true });
  const resource = { kind: "function", name, version: admitted.version.version } as const;
  const work = (execution: Execution) => runAdmittedFunction(execution, admitted, () => caller, FIRST_SITE);
  return runInOneRequest(runner, resource, { input }, work, runId);
}

/** Runs the given version of a function, live or not, for a test. */
export async function testFunction(runner: Runner, version: Version<"function">, input: JsonObject) {
  const resource = { kind: "function", name: version.name, version: version.version } as const;
  const caller = { ...runner.caller, functions: [{ name: version.name }] };
  return runInOneRequest(runner, resource, { input }, (execution) =>
    runFunction(execution, version, () => caller, input, FIRST_SITE),
  );
}
