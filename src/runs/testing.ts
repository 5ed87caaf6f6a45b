// Runs the tests of a function, script or agent. A test makes real reads. Its writes are checked and prepared, but
// never held or sent.

import { z } from "zod";
import { archivedError } from "../access/index.ts";
import { type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { readProofInput } from "../catalog/proof-input.ts";
import { recordTest } from "../catalog/resources.ts";
import { referenceOf } from "../catalog/snapshot.ts";
import { isOfKind, type Test, type Version } from "../catalog/versions.ts";
import { callOrThrow, type PreparedWrite } from "../gate/index.ts";
import { digestOf } from "../platform/json.ts";
import { publicError } from "../platform/logger.ts";
import { recordPreparedWrites } from "../proofs/index.ts";
import { shapeOf } from "../shapes/shape.ts";
import { testFunction } from "./code.ts";
import type { Runner } from "./execution.ts";
import { type RunResult, runResultSchema } from "./result.ts";
import { testScript } from "./scripts/run.ts";
import { type StandIn, standInSchema } from "./stand-ins-for-writes.ts";

export const testResultSchema = runResultSchema.extend({
  name: z.string(),
  runId: z.string().nullable(),
  passed: z.boolean(),
  expected: z.unknown().optional(),
  reason: z.string().optional().describe("Why it did not pass"),
  standIns: z
    .array(standInSchema)
    .optional()
    .describe("What took the place of the outputs of writes, which a test does not send"),
});
type TestResult = Omit<z.infer<typeof testResultSchema>, "writes"> & Pick<RunResult, "writes">;

function toTestResult({ name, expected }: Test, index: number, result: RunResult): TestResult {
  const differs = expected !== undefined && digestOf(expected) !== digestOf(result.output);
  const reason = result.error?.message ?? (differs ? "The output is not the expected one." : undefined);
  return { ...result, name: name || `Test ${index + 1}`, passed: reason === undefined, expected, reason };
}

function recordResults({ services, caller }: Runner, version: Version, results: TestResult[]): Promise<void> {
  const outputs =
    version.body.kind === "agent" ? [] : results.filter(({ passed }) => passed).map(({ output }) => output);
  return recordTest(services.store.db, version, {
    at: Date.now(),
    by: caller.actor.name,
    passed: results.every(({ passed }) => passed),
    results: results.map(({ name, passed, runId }) => ({ name, passed, runId })),
    outputShape: shapeOf(outputs, services.limits.shapePaths),
  });
}

async function runTest(runner: Runner, version: Version<"function"> | Version<"script">, test: Test, index: number) {
  const asked = new Map<string, Promise<StandIn>>();
  const tester = { ...runner, test: { ...test, standIns: asked } };
  const result = isOfKind(version, "function")
    ? await testFunction(tester, version, test.input)
    : await testScript(tester, version, test);
  const standIns = (await Promise.allSettled(asked.values())).flatMap((each) =>
    each.status === "fulfilled" ? each.value : [],
  );
  return { ...toTestResult(test, index, result), ...(standIns.length > 0 && { standIns }) };
}

/**
 * Runs a function's or script's stored tests, or one test with an empty input if it has none, and records the results.
 */
export async function runOwnTests(
  runner: Runner,
  version: Version<"function"> | Version<"script">,
): Promise<TestResult[]> {
  const tests = version.body.tests.length > 0 ? version.body.tests : [{ input: {} }];
  const results = await Array.fromAsync(tests, (test, index) => runTest(runner, version, test, index));
  await recordResults(runner, version, results);
  return results;
}

/**
 * Tests an operation that a model will call. Such an operation has no test parameters, so this uses its proof's input.
 */
async function testOperation({ services, caller, snapshot }: Runner, grant: Grant): Promise<TestResult> {
  const reference = referenceOf(snapshot, grant);
  const input = readProofInput(services.secrets, snapshot.enabled.get(grantKey(grant)));
  const common = { name: reference, runId: null, output: null, logs: [] };
  try {
    if (snapshot.archived.has(grant.connectionId)) throw archivedError(reference);
    const result = await callOrThrow(services, { orgId: snapshot.orgId, caller, reference, input });
    return { ...common, status: "succeeded", passed: true, writes: result.status === "prepared" ? [result] : [] };
  } catch (thrown) {
    const error = publicError(thrown).toJSON();
    return { ...common, status: "failed", passed: false, writes: [], error, reason: error.message };
  }
}

const prefixNames = (prefix: string, results: TestResult[]) =>
  results.map((result) => ({ ...result, name: `${prefix}: ${result.name}` }));

/** Tests each granted function and operation. With `onlyLapsed`, operations that still count as tested are skipped. */
async function testGrants(runner: Runner, grants: Grant[], onlyLapsed: boolean): Promise<TestResult[]> {
  const snapshot = await runner.services.snapshots.current(runner.snapshot.orgId);
  const results = await Array.fromAsync(grants, async (grant) => {
    const live = isFunction(grant) && snapshot.functions.get(grant.operation);
    if (live) return prefixNames(referenceOf(snapshot, grant), await runOwnTests(runner, live));
    return onlyLapsed && snapshot.enabled.get(grantKey(grant))?.testedAt ? [] : [await testOperation(runner, grant)];
  });
  return results.flat();
}

async function runAllTests(runner: Runner, version: Version): Promise<TestResult[]> {
  if (isOfKind(version, "function")) return runOwnTests(runner, version);
  if (isOfKind(version, "script")) {
    const modelStageGrants = version.body.stages.flatMap(({ call, grants }) => (call ? [] : grants));
    return [...(await runOwnTests(runner, version)), ...(await testGrants(runner, modelStageGrants, true))];
  }
  const { grants } = version.body;
  const script = isOfKind(version, "agent") && runner.snapshot.scripts.get(version.body.script ?? "");
  const scriptResults = script ? prefixNames(`scripts.${script.name}`, await runAllTests(runner, script)) : [];
  return [...scriptResults, ...(await testGrants(runner, grants, grants.length > runner.services.limits.listedTools))];
}

const isPrepared = (write: object): write is PreparedWrite => "target" in write;

/** Tests a version and whatever its model could call, and records the results for the go-live check. */
export async function testVersion(runner: Runner, version: Version) {
  const results = await runAllTests(runner, version);
  if (version.body.kind === "agent") await recordResults(runner, version, results);
  const prepared = results.flatMap(({ writes }) => writes).filter(isPrepared);
  if (prepared.length > 0) await recordPreparedWrites(runner.services.store, runner.snapshot.orgId, prepared);
  const passed = results.every((result) => result.passed);
  return { version: version.version, passed, status: passed ? ("succeeded" as const) : ("failed" as const), results };
}
