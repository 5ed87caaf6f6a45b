// Which fields a version depends on, through the functions that are live.
import type { Break } from "../catalog/breaks.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Body, Version } from "../catalog/versions.ts";
import { isNamed, pathOf, stepsOf } from "../shapes/paths.ts";
import type { Lineage } from "./lineage/lineage.ts";
import { createTracer, type Dependence } from "./lineage/trace.ts";

declare module "../catalog/versions.ts" {
  interface Runnable {
    lineage: Lineage;
  }
}

const tracers = new WeakMap<
  Snapshot,
  { trace: (lineage: Lineage) => Dependence[]; traced: WeakMap<Body, Dependence[]> }
>();

/** Only a function or a script reads fields. What a model reads cannot be known, and a write answers with no response. */
export function dependencesOf(snapshot: Snapshot, body: Body): Dependence[] {
  if (body.kind === "agent") return [];
  const tracer = tracers.get(snapshot) ?? {
    trace: createTracer((name) => snapshot.functions.get(name)?.body.lineage),
    traced: new WeakMap(),
  };
  const isOfRead = ({ operation }: Dependence) => (snapshot.enabled.get(operation)?.class ?? "read") === "read";
  const dependences = tracer.traced.get(body) ?? tracer.trace(body.lineage).filter(isOfRead);
  tracers.set(snapshot, tracer);
  tracer.traced.set(body, dependences);
  return dependences;
}

/** A read of `byId["INV-1"]` is one of `byId.*`. */
export const stepsRead = ({ path }: Dependence): string[] => stepsOf(pathOf(stepsOf(path)));

/** "reads" when the field or something inside it is read; "may_read" when the analysis lost sight of it. */
export function bearingOf(dependence: Dependence, path: string): "reads" | "may_read" | undefined {
  const [read, field] = [stepsRead(dependence), stepsOf(path)];
  const written = stepsOf(dependence.path);
  // A number in brackets may be a position in a list or the key of a map.
  const agree = field
    .slice(0, read.length)
    .every((step, at) => step === written[at] || written[at] === "*" || (!isNamed(step) && !isNamed(read[at] ?? "")));
  if (!agree) return undefined;
  if (!dependence.certain) return "may_read";
  if (read.length < field.length) return undefined;
  // Going through all the keys of a response or a row, to copy or print it, names none of them.
  return /(^|\[\]\.)\*$/.test(dependence.path) && read.length === field.length ? "may_read" : "reads";
}

/** The function whose source names the field, unless the traced resource does. Others only pass it along. */
export function readerOf(snapshot: Snapshot, dependence: Dependence, path: string): Version<"function"> | undefined {
  const steps = stepsOf(dependence.path);
  const name = steps.slice(0, stepsOf(path).length).findLast(isNamed) ?? steps.find(isNamed);
  return dependence.via
    .flatMap((link) => snapshot.functions.get(link.function) ?? [])
    .findLast(({ body }) => body.lineage.reads.some((read) => name === undefined || read.path.includes(name)));
}

export interface Hit {
  dependence: Dependence;
  broken: Break;
  bearing: "reads" | "may_read";
}

/** The breaks that bear on a version. A field that has a new type for good is no trouble to code written since. */
export function hitsOn(snapshot: Snapshot, version: Pick<Version, "body" | "createdAt">): Hit[] {
  return dependencesOf(snapshot, version.body).flatMap((dependence) =>
    (snapshot.enabled.get(dependence.operation)?.breaks ?? []).flatMap((broken) => {
      const bearing = bearingOf(dependence, broken.path);
      if (!bearing) return [];
      if (broken.accepted && broken.kind === "retyped") {
        const reader = readerOf(snapshot, dependence, broken.path) ?? version;
        if (reader.createdAt > broken.since) return [];
      }
      return [{ dependence, broken, bearing }];
    }),
  );
}
