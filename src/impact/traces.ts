// Traces what a function or script depends on through the live functions.
import { isFunction } from "../catalog/grants.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Body, FunctionBody, ScriptBody } from "../catalog/versions.ts";
import { splitPath } from "../platform/field-paths.ts";
import type { Lineage } from "./lineage/lineage.ts";
import { beforeWriteStep, formatPath, isWriteStep } from "./lineage/paths.ts";
import {
  type AbsentOutput,
  createNullTracer,
  createOutputTracer,
  createTracer,
  type Dependence,
} from "./lineage/trace.ts";
import { createLossFinder } from "./lost-outputs.ts";

declare module "../catalog/versions.ts" {
  interface Runnable {
    lineage: Lineage;
  }
}

type Trace<Found> = (body: FunctionBody | ScriptBody) => Found[];

/**
 * Caches a trace by body, for as long as the live functions stay the same. A trace may read nothing else of the snapshot.
 * An agent has no trace, because the fields that a model reads cannot be known.
 */
function cachedTrace<Found>(createTrace: (snapshot: Snapshot) => Trace<Found>) {
  const tracers = new WeakMap<Snapshot, Trace<Found>>();
  const byFunctions = new WeakMap<Snapshot["functions"], WeakMap<Body, Found[]>>();
  return (snapshot: Snapshot, body: Body): Found[] => {
    if (body.kind === "agent") return [];
    const traced = byFunctions.get(snapshot.functions) ?? new WeakMap<Body, Found[]>();
    const known = traced.get(body);
    if (known) return known;
    // A tracer answers a limited number of questions about each function, so each snapshot starts with a new one.
    const trace = tracers.get(snapshot) ?? createTrace(snapshot);
    const found = trace(body);
    tracers.set(snapshot, trace);
    byFunctions.set(snapshot.functions, traced.set(body, found));
    return found;
  };
}

/** Returns a lookup from a function's name to the lineage of its live version. */
export const liveLineages = (snapshot: Snapshot) => (name: string) => snapshot.functions.get(name)?.body.lineage;

/** Returns what a resource depends on in the results of its calls. The result of a write is its receipt. */
export const traceDependences = cachedTrace((snapshot) => {
  const trace = createTracer(liveLineages(snapshot));
  return ({ lineage }) => trace(lineage);
});

/** A read's response may hold the id of a write. What is then read of that write is no part of the response. */
function withinResponse(dependence: Dependence): Dependence | [] {
  if (!dependence.path.includes("*")) return dependence;
  const steps = splitPath(dependence.path);
  if (!steps.some(isWriteStep)) return dependence;
  const path = formatPath(beforeWriteStep(steps));
  return path === "" || dependence.mayBeSize ? [] : { ...dependence, path };
}

/** Returns the fields of reads' responses that a resource depends on. For writes, see write-reads.ts. */
export const traceFields = (snapshot: Snapshot, body: Body): Dependence[] =>
  traceDependences(snapshot, body).flatMap((dependence) =>
    (snapshot.enabled.get(dependence.operation)?.class ?? "read") === "read" ? withinResponse(dependence) : [],
  );

/** Returns the response fields in which a resource cannot handle a null. */
export const nonNullFields = cachedTrace((snapshot) => {
  const trace = createNullTracer((name) => liveLineages(snapshot)(name)?.nulls);
  return ({ lineage: { nulls } }) => (nulls ? trace(nulls) : []);
});

/** Returns the function outputs that a resource depends on, but that the live functions do not return. */
export const findAbsentOutputs = cachedTrace<AbsentOutput>((snapshot) => {
  const trace = createOutputTracer(liveLineages(snapshot), createLossFinder(snapshot));
  return ({ lineage, grants }) => (grants.some(isFunction) ? trace(lineage) : []);
});
