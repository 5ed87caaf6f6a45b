// What a break in a response means for a version: whether it reads the field, and whether it allows for null.
import type { Break } from "../catalog/breaks.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Body, Version } from "../catalog/versions.ts";
import { isNamed, joinPath, splitPath } from "../shapes/paths.ts";
import type { Dependence } from "./lineage/trace.ts";
import { dependencesOf, liveLineageIn, reliancesOf } from "./traces.ts";

/** A read of `byId["INV-1"]` is one of `byId.*`. */
export const stepsRead = ({ path }: Pick<Dependence, "path">): string[] => splitPath(joinPath(splitPath(path)));

/** Whether the two paths are the same for as far as both go. A number in brackets may be a position or the key of a map. */
function agrees(dependence: Pick<Dependence, "path">, field: string[]): boolean {
  const [read, written] = [stepsRead(dependence), splitPath(dependence.path)];
  return field
    .slice(0, read.length)
    .every((step, at) => step === written[at] || written[at] === "*" || (!isNamed(step) && !isNamed(read[at] ?? "")));
}

/** "reads" when the field or something inside it is read; "may_read" when the analysis lost sight of it. */
export function bearingOf(dependence: Dependence, path: string): "reads" | "may_read" | undefined {
  const [read, field] = [stepsRead(dependence), splitPath(path)];
  if (!agrees(dependence, field)) return undefined;
  if (!dependence.certain) return "may_read";
  if (read.length < field.length) return undefined;
  // Going through all the keys of a response or a row, to copy or print it, names none of them.
  return /(^|\[\]\.)\*$/.test(dependence.path) && read.length === field.length ? "may_read" : "reads";
}

type Change = Pick<Break, "path" | "kind" | "observed">;

export const isNull = ({ kind, observed }: Change): boolean => kind === "retyped" && observed.join() === "null";

function allowsNull(snapshot: Snapshot, body: Body, { operation, via }: Dependence, path: string): boolean {
  const field = splitPath(path);
  const isAnalysed = "lineage" in body && body.lineage.nulls !== undefined;
  if (!isAnalysed || via.some((link) => !liveLineageIn(snapshot)(link.function)?.nulls)) return false;
  return !reliancesOf(snapshot, body).some(
    (reliance) =>
      reliance.operation === operation && splitPath(reliance.path).length === field.length && agrees(reliance, field),
  );
}

/** Only "reads" stops anything. The others are warnings. */
export type Bearing = "reads" | "may_read" | "allows_null";

/** A default would hide that a field has gone, so nothing allows for a missing field. */
export function bearingOn(snapshot: Snapshot, body: Body, dependence: Dependence, change: Change): Bearing | undefined {
  const bearing = bearingOf(dependence, change.path);
  const isAllowed = bearing === "reads" && isNull(change) && allowsNull(snapshot, body, dependence, change.path);
  return isAllowed ? "allows_null" : bearing;
}

/** The function whose source names the field, unless the traced resource does. Others only pass it along. */
export function readerOf(
  snapshot: Snapshot,
  dependence: Pick<Dependence, "path" | "via">,
  path: string,
): Version<"function"> | undefined {
  const steps = splitPath(dependence.path);
  const name = steps.slice(0, splitPath(path).length).findLast(isNamed) ?? steps.find(isNamed);
  return dependence.via
    .flatMap((link) => snapshot.functions.get(link.function) ?? [])
    .findLast(({ body }) => body.lineage.reads.some((read) => name === undefined || read.path.includes(name)));
}

export interface Hit {
  dependence: Dependence;
  broken: Break;
  bearing: Bearing;
}

/** The breaks that bear on a version. A field that has a new type for good is no trouble to code written since. */
export function hitsOn(snapshot: Snapshot, version: Pick<Version, "body" | "createdAt">): Hit[] {
  return dependencesOf(snapshot, version.body).flatMap((dependence) =>
    (snapshot.enabled.get(dependence.operation)?.breaks ?? []).flatMap((broken) => {
      const bearing = bearingOn(snapshot, version.body, dependence, broken);
      if (!bearing) return [];
      if (broken.accepted && broken.kind === "retyped") {
        const reader = readerOf(snapshot, dependence, broken.path) ?? version;
        if (bearing === "allows_null" || reader.createdAt > broken.since) return [];
      }
      return [{ dependence, broken, bearing }];
    }),
  );
}
