// Tries a version of an agent, live or not, as a test run. The run stays the Admin's or their token's, so it can read only
// what their previews can, and its writes are only prepared. On top of that, each call must meet the version's grants.

import { type Caller, snapshotFor, type TriedAgent } from "../access/index.ts";
import { isFunction } from "../catalog/grants.ts";
import { findResource, getResource, getVersion } from "../catalog/resources.ts";
import type { Version } from "../catalog/versions.ts";
import type { PreparedWrite } from "../gate/index.ts";
import type { AppendEntry } from "../log/shared-commit.ts";
import { invalidField } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import { publicError } from "../platform/logger.ts";
import { callReference } from "./calls.ts";
import { evaluateCode, requireShortCode } from "./code.ts";
import { type Execution, execute, type Runner, requireSmallOutput, type Work } from "./execution.ts";
import { answerStart, requireRunnable, workUnderLease } from "./hosted/run.ts";
import { renewLease } from "./lease.ts";
import { supervise } from "./models/supervise.ts";
import { noUsage } from "./models/transcript.ts";
import type { RunContents, RunRef } from "./record.ts";
import { beginRun, leaveRun, type RunResult } from "./result.ts";

declare module "./record.ts" {
  interface RunContents {
    /** The writes that a try has prepared. Nothing else stores them. */
    prepared?: PreparedWrite[] | undefined;
  }
}

interface TriedCall {
  operation: string;
  input: JsonObject;
}

/** With neither `calls` nor `code`, the agent runs as a hosted agent would, on `input`. */
export interface TryRequest {
  name: string;
  version?: number | undefined;
  calls?: TriedCall[] | undefined;
  code?: string | undefined;
  input?: JsonObject | undefined;
  /** The stage of the agent's script whose resources `calls` or `code` also hold. */
  stage?: string | undefined;
  wait: boolean;
}

/** Loads the agent's version, and the drafts of its script and of every function that it can reach. */
async function loadTried({ services, snapshot }: Runner, { name, version }: TryRequest): Promise<TriedAgent> {
  const { db } = services.store;
  const agent = await getVersion(db, await getResource(db, snapshot.orgId, "agent", name), version);
  const drafts: Version[] = [];
  const functions = new Set<string>();
  function addFunctionsOf({ body }: Version) {
    for (const grant of body.grants) if (isFunction(grant)) functions.add(grant.operation);
  }
  async function load(kind: "script" | "function", used: string) {
    const resource = await findResource(db, snapshot.orgId, kind, used);
    if (!resource) return;
    const newest = await getVersion(db, resource);
    if (newest.version !== resource.liveVersion) drafts.push(newest);
    addFunctionsOf(newest);
  }
  addFunctionsOf(agent);
  if (agent.body.script !== null) await load("script", agent.body.script);
  // The loop also reaches the names that `load` adds to the set.
  for (const used of functions) await load("function", used);
  return { agent, drafts, callTimes: new Map() };
}

function findStage(script: Version<"script"> | undefined, name: string): Caller["stage"] {
  if (!script) throw invalidField("stage", "cannot be given, because this version of the agent has no script");
  const names = script.body.stages.map((stage) => stage.name);
  if (!names.includes(name)) throw invalidField("stage", `must be a stage of ${script.name}: ${names.join(", ")}`);
  return { script: script.name, name };
}

/** Makes one call. Its outcome is the one that the gate logged, and a refusal does not end the run. */
async function tryCall(execution: Execution, { operation, input }: TriedCall, index: number) {
  let outcome = "failed";
  const log: AppendEntry = (entry) => {
    if (entry.subject === operation) outcome = entry.outcome;
    return execution.log(entry);
  };
  const site = { id: `call ${index}` };
  try {
    const output = await callReference({ ...execution, log }, () => execution.caller, operation, input, site);
    return outcome === "prepared" ? { operation, outcome } : { operation, outcome, output };
  } catch (thrown) {
    const { code, message } = publicError(thrown);
    return { operation, outcome, code, message };
  }
}

async function tryCalls(execution: Execution, calls: TriedCall[]) {
  const results = await Array.fromAsync(calls, (call, index) => tryCall(execution, call, index));
  requireSmallOutput(results, "The output of these calls", execution.services);
  return results;
}

/** Runs `work` under a lease, so that the run can be cancelled like a hosted agent's. */
const runCancellable = (runner: Runner, run: RunRef, contents: RunContents, work: Work) =>
  supervise(
    runner.services,
    () => renewLease(runner.services, run),
    async ({ signal }) => leaveRun(runner, run, await execute(runner, run.id, work, { signal }), contents),
  );

/** Starts a try. `tester` is the runner of a test. Returns the run's result, and the drafts that it used. */
export async function startTry(
  tester: Runner,
  request: TryRequest,
): Promise<RunResult & Omit<TriedAgent, "callTimes">> {
  const { name, calls, code, input = {}, stage, wait } = request;
  const tried = await loadTried(tester, request);
  const { agent, drafts } = tried;
  const script = snapshotFor(tester.snapshot, { tried }).scripts.get(agent.body.script ?? "");
  const caller = { ...tester.caller, tried, stage: stage === undefined ? undefined : findStage(script, stage) };
  const prepared: PreparedWrite[] = [];
  const runner = { ...tester, caller, prepared };

  let work: Work | undefined;
  if (calls) work = (execution) => tryCalls(execution, calls);
  else if (code !== undefined) {
    requireShortCode(code, runner.services);
    work = (execution) => evaluateCode(execution, () => caller, code, input);
  } else await requireRunnable(runner, script, input);

  const run = { ...(await beginRun(runner, { kind: "agent", name, version: agent.version })), name };
  const contents = { input, prepared, transcript: [], usage: noUsage(), logs: [], resume: {} };
  const ended = work
    ? runCancellable(runner, run, { code, input: calls ? { calls } : input, prepared }, work)
    : workUnderLease({ runner, run, instructions: agent.body.instructions, contents }, script);
  return { ...(await answerStart(run.id, ended, wait)), writes: [...prepared], agent, drafts };
}
