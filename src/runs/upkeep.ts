// Background jobs that notice a system's change, or its repair, before an agent does: probes and repeated tests.

import { openBreaks } from "../catalog/breaks.ts";
import { grantKey } from "../catalog/grants.ts";
import { reachableGrants } from "../catalog/holders.ts";
import type { Operation } from "../catalog/operations.ts";
import { readProofInput } from "../catalog/proof-input.ts";
import { allLive, referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import { isOfKind } from "../catalog/versions.ts";
import { callOrThrow } from "../gate/index.ts";
import { type Actor, SYSTEM } from "../identity/principal.ts";
import type { Job } from "../platform/jobs/jobs.ts";
import { digestOf, type JsonObject } from "../platform/json.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { claimProbe } from "../shapes/store.ts";
import { RETEST_JOB } from "../shapes/watch/judge.ts";
import { asFailure } from "../upstream/index.ts";
import type { RunServices } from "./services.ts";
import { runOwnTests } from "./testing.ts";

const PROBES_PER_ROUND = 100;
const INPUTS_PER_PROBE = 3;

/** Lists the reads to probe: those that a live resource uses, and those with an open contract break. */
export function watchedReads(snapshot: Snapshot): Operation[] {
  const used = new Set(allLive(snapshot).flatMap(({ body }) => body.grants.map(grantKey)));
  return [...snapshot.enabled]
    .filter(
      ([key, operation]) =>
        operation.class === "read" && operation.proof && (used.has(key) || openBreaks(operation).length > 0),
    )
    .filter(([, { connectionId }]) => !snapshot.connectionsById.get(connectionId)?.disabled)
    .map(([, operation]) => operation);
}

/**
 * Calls a read with the inputs that revealed its open breaks, or else with its proof's input. The result has the
 * error's message if the call failed.
 */
export async function probe(services: RunServices, actor: Actor, snapshot: Snapshot, operation: Operation) {
  const reference = referenceOf(snapshot, { connectionId: operation.connectionId, operation: operation.name });
  const breakingInputs = openBreaks(operation).flatMap(({ sealedInput }) =>
    sealedInput ? [services.secrets.open<JsonObject>(sealedInput, operation.id)] : [],
  );
  const byDigest = new Map(breakingInputs.map((input) => [digestOf(input), input]));
  const inputs = [...byDigest.values()].slice(0, INPUTS_PER_PROBE);
  const call = (input: JsonObject) =>
    callOrThrow(services, { orgId: snapshot.orgId, caller: { actor, purpose: "probe" }, reference, input }).catch(
      asFailure,
    );
  const results = await Array.fromAsync(inputs, call);
  // If all those inputs fail, their records may have been deleted, so fall back to the proof's input.
  const last =
    results.find(({ status }) => status !== "failed") ?? (await call(readProofInput(services.secrets, operation)));
  return { operation: reference, error: "error" in last ? last.error?.message : undefined };
}

/** The job that probes each watched read at its connection's interval. */
export const probeJob = (services: RunServices): Job => ({
  name: "probe",
  everyMinutes: 1,
  async run() {
    const { db } = services.store;
    const organizations = db.selectFrom("connections").select("orgId").distinct().where("probeMinutes", "is not", null);
    for (const { orgId } of await organizations.execute()) {
      const snapshot = await services.snapshots.current(orgId);
      let probesLeft = PROBES_PER_ROUND;
      const failing = new Set<string>();
      for (const operation of watchedReads(snapshot)) {
        const { id = "", probeMinutes } = snapshot.connectionsById.get(operation.connectionId) ?? {};
        if (!probeMinutes || probesLeft === 0 || failing.has(id)) continue;
        if (!(await claimProbe(db, operation.id, secondsFromNow(-probeMinutes * 60)))) continue;
        probesLeft--;
        // After a failure, skip the connection for this round, so that a system that is down does not delay the others.
        if ((await probe(services, SYSTEM, snapshot, operation)).error) failing.add(id);
      }
    }
  },
});

/**
 * The job that re-runs the tests of live functions and scripts that call a newly broken operation. It claims its work
 * by deleting the rows, so each break's tests run once, on one node.
 */
export const retestJob = (services: RunServices): Job => ({
  name: RETEST_JOB,
  everyMinutes: 60,
  async run() {
    const due = await services.store.db.deleteFrom("retests").returningAll().execute();
    for (const [orgId, rows] of Map.groupBy(due, (row) => row.orgId)) {
      const snapshot = await services.snapshots.current(orgId);
      const broken = [...snapshot.enabled].filter(([, { id }]) => rows.some(({ operationId }) => operationId === id));
      const runner = { services, principal: undefined, caller: { actor: SYSTEM, purpose: "test" }, snapshot } as const;
      for (const version of allLive(snapshot)) {
        const reached = reachableGrants(snapshot, version.body);
        const callsBrokenOperation = broken.some(([key]) => reached.has(key));
        if (callsBrokenOperation && (isOfKind(version, "function") || isOfKind(version, "script")))
          await runOwnTests(runner, version);
      }
    }
  },
});
