// Converts between a version's tests as their author writes them, and as they are stored. A stored test names a write by
// its grant key, so that the test follows a renamed connection.
import { grantKey, isFunction } from "../catalog/grants.ts";
import { reachableGrants } from "../catalog/holders.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { FunctionBody, ScriptBody, Test } from "../catalog/versions.ts";
import { keyToReference } from "../impact/causes.ts";
import { invalidField } from "../platform/errors.ts";
import { getGrant, type Lookup, type Warning } from "./grants.ts";

async function resolveWrite(lookup: Lookup, reference: string, path: string): Promise<string> {
  const grant = await getGrant(lookup, reference, path);
  if (isFunction(grant) || lookup.snapshot.enabled.get(grantKey(grant))?.class === "read")
    throw invalidField(
      path,
      `${reference} is not a write, so a test really calls it. Supply only the outputs of writes`,
    );
  return grantKey(grant);
}

/** Returns the tests to store. Throws if one supplies an output for something that is not a write. */
export const resolveTests = (lookup: Lookup, tests: Test[]): Promise<Test[]> =>
  Array.fromAsync(tests, async ({ writeOutputs, ...test }, index) => {
    if (!writeOutputs) return test;
    const entries = await Array.fromAsync(Object.entries(writeOutputs), async ([reference, output]) => [
      await resolveWrite(lookup, reference, `tests.${index}.writeOutputs`),
      output,
    ]);
    return { ...test, writeOutputs: Object.fromEntries(entries) };
  });

/** Returns stored tests with each write under its current name. */
export const testsView = (snapshot: Snapshot, tests: Test[]): Test[] =>
  tests.map(({ writeOutputs, ...test }) => {
    if (!writeOutputs) return test;
    const entries = Object.entries(writeOutputs).map(([key, output]) => [keyToReference(snapshot, key), output]);
    return { ...test, writeOutputs: Object.fromEntries(entries) };
  });

/** Warns of each supplied output whose write the version does not make, itself or through a live function. */
export function unusedOutputWarnings(snapshot: Snapshot, body: FunctionBody | ScriptBody): Warning[] {
  const supplied = new Set(body.tests.flatMap(({ writeOutputs = {} }) => Object.keys(writeOutputs)));
  return [...supplied.difference(reachableGrants(snapshot, body))].map((key) => ({
    code: "unused_output",
    message: `A test supplies the output of ${keyToReference(snapshot, key)}, which neither this version nor a live function that it uses calls.`,
  }));
}
