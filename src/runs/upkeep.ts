// What Countersign runs by itself to learn of a change, and of its repair, before an agent does.

import { openBreaks } from "../catalog/breaks.ts";
import { grantKey } from "../catalog/grants.ts";
import { reachableGrants } from "../catalog/holders.ts";
import type { Operation } from "../catalog/operations.ts";
import { readProofInput } from "../catalog/proof-input.ts";
import { allLive, referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import { isOfKind } from "../catalog/versions.ts";
import { passGate } from "../gate/call.ts";
import { type Actor, SYSTEM } from "../identity/principal.ts";
import type { Job } from "../platform/jobs/jobs.ts";
import { digestOf, type JsonObject } from "../platform/json.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { claimProbe } from "../shapes/store.ts";
import { RETEST_JOB } from "../shapes/watch/judge.ts";
import { asFailure } from "../upstream/reach.ts";
import type { RunServices } from "./services.ts";
import { runOwnTests } from "./testing.ts";

const PROBES_PER_ROUND = 100;
const INPUTS_PER_PROBE = 3;

const grantOf = ({ connectionId, name }: Operation) => ({ connectionId, operation: name });

/** The reads that something live depends on, or that have a break to clear. */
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

/** With the input that broke, or else the proof's. Gives the error, if the call failed. */
export async function probe(services: RunServices, actor: Actor, snapshot: Snapshot, operation: Operation) {
  const reference = referenceOf(snapshot, grantOf(operation));
  const broke = openBreaks(operation).flatMap(({ sealedInput }) =>
    sealedInput ? [services.secrets.open<JsonObject>(sealedInput, operation.id)] : [],
  );
  const inputs = [...new Map(broke.map((input) => [digestOf(input), input])).values()].slice(0, INPUTS_PER_PROBE);
  const call = (input: JsonObject) =>
    passGate(services, { orgId: snapshot.orgId, caller: { actor, purpose: "probe" }, reference, input }).catch(
      asFailure,
    );
  const results = await Array.fromAsync(inputs, call);
  // The record that broke may since have been deleted.
  const last =
    results.find(({ status }) => status !== "failed") ?? (await call(readProofInput(services.secrets, operation)));
  return { operation: reference, error: "error" in last ? last.error?.message : undefined };
}

export const probeJob = (services: RunServices): Job => ({
  name: "probe",
  everyMinutes: 1,
  async run() {
    const { db } = services.store;
    for (const { orgId } of await db
      .selectFrom("connections")
      .select("orgId")
      .distinct()
      .where("probeMinutes", "is not", null)
      .execute()) {
      const snapshot = await services.snapshots.current(orgId);
      let left = PROBES_PER_ROUND;
      const failing = new Set<string>();
      for (const operation of watchedReads(snapshot)) {
        const { id = "", probeMinutes } = snapshot.connectionsById.get(operation.connectionId) ?? {};
        if (
          !probeMinutes ||
          left === 0 ||
          failing.has(id) ||
          !(await claimProbe(db, operation.id, secondsFromNow(-probeMinutes * 60)))
        )
          continue;
        left--;
        // A system that is down gets one probe a round, and so does not hold up the others'.
        if ((await probe(services, SYSTEM, snapshot, operation)).error) failing.add(id);
      }
    }
  },
});

/** Taking the rows is the claim, so a break's tests are run again once. */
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
        const calls = broken.some(([key]) => reached.has(key));
        if (calls && (isOfKind(version, "function") || isOfKind(version, "script"))) await runOwnTests(runner, version);
      }
    }
  },
});
