// Stops a run when a field that its script or outermost function depends on has a contract break. Otherwise the run
// would go on to compute with missing or mistyped data.

import { type Caller, rulesFor } from "../access/index.ts";
import { FUNCTIONS } from "../catalog/grants.ts";
import { nameOf, type Version } from "../catalog/versions.ts";
import { describeAbsence, describeBreak, keyToReference } from "../impact/causes.ts";
import { breakEffect, findBreakHits } from "../impact/dependences.ts";
import { findAbsentOutputs, traceFields } from "../impact/traces.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Finding } from "../shapes/breaks.ts";
import type { Execution } from "./execution.ts";

/**
 * The script or function that the run started from. It is undefined for tests, previews and unsaved code, which are
 * never stopped.
 */
function startedResource({ snapshot, script }: Execution, caller: Caller): Version | undefined {
  if (!rulesFor(caller).isRealWork) return undefined;
  return script ?? snapshot.functions.get(caller.functions?.[0]?.name ?? "");
}

function stop(execution: Execution, started: Version, change: string, data: JsonObject): never {
  const message = `${change} ${nameOf(started)} depends on it, so the run was stopped. An Admin can see how to repair it under Monitor.`;
  const error = new CountersignError("contract_break", message, data);
  execution.stop(error);
  throw error;
}

/**
 * Stops the run if it depends on a broken field of the operation with the grant key `key`. `found` lists the fields
 * that the latest response broke.
 */
export function stopAtBreak(execution: Execution, caller: Caller, key: string, found: Finding[] = []): void {
  const { snapshot } = execution;
  if (found.length === 0 && !snapshot.enabled.get(key)?.breaks.length) return;
  const started = startedResource(execution, caller);
  if (!started) return;
  const dependences = traceFields(snapshot, started.body).filter(({ operation }) => operation === key);
  // A person may have accepted a change while the script waited at a stage. Responses then no longer count as breaks,
  // but the field that the script reads is still gone.
  const broken =
    found.find((each) =>
      dependences.some((dependence) => breakEffect(snapshot, started.body, dependence, each) === "reads"),
    ) ??
    findBreakHits(snapshot, started).find(
      (hit) => hit.dependence.operation === key && hit.effect === "reads" && hit.broken.accepted,
    )?.broken;
  if (!broken) return;
  const { path, kind, expected, observed, like, proposal } = broken;
  const operation = keyToReference(snapshot, key);
  const data = { operation, path, kind, expected, observed, like, proposal };
  stop(execution, started, describeBreak(operation, broken), data);
}

/**
 * Stops the run if it reads an output that the function no longer returns. That can happen when a new version of the
 * function goes live while a script waits at a stage.
 */
export function stopAtAbsentOutput(execution: Execution, caller: Caller, reference: string): void {
  const started = startedResource(execution, caller);
  const absent =
    started &&
    findAbsentOutputs(execution.snapshot, started.body).find(
      (each) => each.certain && `${FUNCTIONS}.${each.function}` === reference,
    );
  if (started && absent)
    stop(execution, started, describeAbsence(absent), { operation: reference, path: absent.path, kind: "missing" });
}
