// Rather than compute on a hole, a run stops at a break in a field that the resource it started from depends on.

import type { Caller } from "../access/caller.ts";
import { FUNCTIONS } from "../catalog/grants.ts";
import { nameOf, type Version } from "../catalog/versions.ts";
import { describeAbsence, describeBreak, keyToReference } from "../impact/causes.ts";
import { breakEffect, findBreakHits } from "../impact/dependences.ts";
import { findAbsentOutputs, traceFields } from "../impact/traces.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Finding } from "../shapes/breaks.ts";
import type { Execution } from "./execution.ts";

/** Tests, previews and code that nobody has saved are never stopped. */
function startedResource({ snapshot, script }: Execution, { purpose, functions }: Caller): Version | undefined {
  return purpose === "call" ? (script ?? snapshot.functions.get(functions?.[0]?.name ?? "")) : undefined;
}

function stop(execution: Execution, started: Version, change: string, data: JsonObject): never {
  const message = `${change} ${nameOf(started)} depends on it, so the run was stopped. An Admin finds the repair under Monitor.`;
  const error = new CountersignError("contract_break", message, data);
  execution.stop(error);
  throw error;
}

/** `found` is what the response has just broken. `key` is the operation's. */
export function stopAtBreak(execution: Execution, caller: Caller, key: string, found: Finding[] = []): void {
  const { snapshot } = execution;
  if (found.length === 0 && !snapshot.enabled.get(key)?.breaks.length) return;
  const started = startedResource(execution, caller);
  if (!started) return;
  const read = traceFields(snapshot, started.body).filter(({ operation }) => operation === key);
  // A change that was accepted while a script waited at a stage breaks no response any more, and is still a hole.
  const broken =
    found.find((each) =>
      read.some((dependence) => breakEffect(snapshot, started.body, dependence, each) === "reads"),
    ) ??
    findBreakHits(snapshot, started).find(
      (hit) => hit.dependence.operation === key && hit.effect === "reads" && hit.broken.accepted,
    )?.broken;
  if (!broken) return;
  const { path, kind, expected, observed, like, proposal } = broken;
  const operation = keyToReference(snapshot, key);
  stop(execution, started, describeBreak(operation, broken), {
    operation,
    path,
    kind,
    expected,
    observed,
    like,
    proposal,
  });
}

/** A function may lose an output while a script waits at a stage. */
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
