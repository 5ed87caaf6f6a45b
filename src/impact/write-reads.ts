// A call of a write returns a receipt, and not the system's response. This file finds the fields of the response that a
// resource reads through the receipt. A break in one only warns, because the write has taken effect by then.
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Body, Version } from "../catalog/versions.ts";
import { splitPath } from "../platform/field-paths.ts";
import { pathEffect } from "./dependences.ts";
import { formatPath, OUTCOME, RECEIPT, WRITE_ID } from "./lineage/paths.ts";
import type { Dependence } from "./lineage/trace.ts";
import { traceDependences } from "./traces.ts";

export interface WriteRead extends Dependence {
  /** The field is read from `output` of the receipt that the call returned, without waiting or looking the write up. */
  isDirect: boolean;
}

/** Returns the path within the response for a path within the receipt, or undefined if it names another part of it. */
function pathInResponse([step, ...rest]: string[]): string[] | undefined {
  if (step === OUTCOME || step === "output") return rest;
  return step === RECEIPT || (step === WRITE_ID && rest[0] !== "output") ? pathInResponse(rest) : undefined;
}

/** Returns the fields that a resource reads from the responses of writes. The empty path is a whole response. */
export const traceWriteFields = (snapshot: Snapshot, body: Body): WriteRead[] =>
  traceDependences(snapshot, body).flatMap((dependence) => {
    const operation = snapshot.enabled.get(dependence.operation);
    // A built-in's general request may be a read, and has no single shape.
    if (!operation || operation.class === "read" || operation.definition?.classPerCall) return [];
    const steps = splitPath(dependence.path);
    const path = pathInResponse(steps);
    return path ? { ...dependence, path: formatPath(path), isDirect: steps[0] === "output" } : [];
  });

/** Lists the breaks in writes' responses whose fields a version reads. */
export const findWriteBreakHits = (snapshot: Snapshot, { body }: Pick<Version, "body">) =>
  traceWriteFields(snapshot, body).flatMap((dependence) => {
    const breaks = snapshot.enabled.get(dependence.operation)?.breaks ?? [];
    // A field that has gone for good is still missed. A new type that a person has accepted is no longer news.
    return breaks
      .filter(
        (broken) => (!broken.accepted || broken.kind === "missing") && pathEffect(dependence, broken.path) === "reads",
      )
      .map((broken) => ({ dependence, broken }));
  });
