// What a function or script rests on, traced through the functions that are live. Each answer is kept with its snapshot.
import { isFunction } from "../catalog/grants.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Body, FunctionBody, ScriptBody } from "../catalog/versions.ts";
import type { Lineage } from "./lineage/lineage.ts";
import { type AbsentOutput, createNullTracer, createOutputTracer, createTracer } from "./lineage/trace.ts";
import { lossFinder } from "./lost-outputs.ts";

declare module "../catalog/versions.ts" {
  interface Runnable {
    lineage: Lineage;
  }
}

type Trace<Found> = (body: FunctionBody | ScriptBody) => Found[];

/** Only a function or a script reads fields. What a model reads cannot be known. */
function remembered<Found>(createTrace: (snapshot: Snapshot) => Trace<Found>) {
  const bySnapshot = new WeakMap<Snapshot, { trace: Trace<Found>; traced: WeakMap<Body, Found[]> }>();
  return (snapshot: Snapshot, body: Body): Found[] => {
    if (body.kind === "agent") return [];
    const known = bySnapshot.get(snapshot) ?? { trace: createTrace(snapshot), traced: new WeakMap() };
    const found = known.traced.get(body) ?? known.trace(body);
    bySnapshot.set(snapshot, known);
    known.traced.set(body, found);
    return found;
  };
}

export const liveLineageIn = (snapshot: Snapshot) => (name: string) => snapshot.functions.get(name)?.body.lineage;

/** The fields of responses that it depends on. A write answers with no response. */
export const dependencesOf = remembered((snapshot) => {
  const trace = createTracer(liveLineageIn(snapshot));
  return ({ lineage }) =>
    trace(lineage).filter(({ operation }) => (snapshot.enabled.get(operation)?.class ?? "read") === "read");
});

/** The fields for which it does not allow for null. */
export const reliancesOf = remembered((snapshot) => {
  const trace = createNullTracer((name) => liveLineageIn(snapshot)(name)?.nulls);
  return ({ lineage: { nulls } }) => (nulls ? trace(nulls) : []);
});

/** The outputs that it depends on, and that the live functions do not return. */
export const absentOutputsOf = remembered<AbsentOutput>((snapshot) => {
  const trace = createOutputTracer(liveLineageIn(snapshot), lossFinder(snapshot));
  return ({ lineage, grants }) => (grants.some(isFunction) ? trace(lineage) : []);
});
