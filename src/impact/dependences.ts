// Decides how a break affects a version: whether the version reads the field, and whether it handles null.
import type { Break } from "../catalog/breaks.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Body, Version } from "../catalog/versions.ts";
import { appendStep, isQuoted, joinDottedKeys, splitPath } from "../platform/field-paths.ts";
import { isNamed, joinPath } from "../shapes/paths.ts";
import type { Dependence } from "./lineage/trace.ts";
import { liveLineages, nonNullFields, traceFields } from "./traces.ts";

/** Returns the steps of a read with data keys as wildcards, so a read of `byId["INV-1"]` counts as `byId.*`. */
export const normalizedSteps = ({ path }: Pick<Dependence, "path">): string[] => splitPath(joinPath(splitPath(path)));

/** A binding may leave a key with a dot unquoted. Returns the path that was read, with such keys as `field` has them. */
function spelledLike(field: string[], { path }: Pick<Dependence, "path">): { path: string } {
  if (!field.some(isQuoted)) return { path };
  const steps = joinDottedKeys(splitPath(path), (start) => pathsOverlap({ path: start.reduce(appendStep, "") }, field));
  return { path: steps.reduce(appendStep, "") };
}

/** Says whether two paths match as far as both go. A number in brackets matches a list index or a map key. */
function pathsOverlap(dependence: Pick<Dependence, "path">, field: string[]): boolean {
  const [read, written] = [normalizedSteps(dependence), splitPath(dependence.path)];
  return field
    .slice(0, read.length)
    .every((step, at) => step === written[at] || written[at] === "*" || (!isNamed(step) && !isNamed(read[at] ?? "")));
}

/**
 * Compares a dependence with a field's path. Returns "reads" if the field or something inside it is read, "may_read" if
 * the analysis could not follow the value, and undefined if the two are unrelated.
 */
export function pathEffect(dependence: Dependence, path: string): "reads" | "may_read" | undefined {
  const field = splitPath(path);
  const spelled = spelledLike(field, dependence);
  const read = normalizedSteps(spelled);
  if (!pathsOverlap(spelled, field)) return undefined;
  if (!dependence.certain) return "may_read";
  if (read.length < field.length) return undefined;
  // Iterating over all the keys of a response or a row, to copy or print it, does not name any of them.
  return /(^|\[\]\.)\*$/.test(dependence.path) && read.length === field.length ? "may_read" : "reads";
}

type Change = Pick<Break, "path" | "kind" | "observed">;

/** Says whether a break is only that the field has become null. */
export const isNull = ({ kind, observed }: Change): boolean => kind === "retyped" && observed.join() === "null";

function allowsNull(snapshot: Snapshot, body: Body, { operation, via }: Dependence, path: string): boolean {
  const field = splitPath(path);
  const isAnalysed = "lineage" in body && body.lineage.nulls !== undefined;
  if (!isAnalysed || via.some((link) => !liveLineages(snapshot)(link.function)?.nulls)) return false;
  return !nonNullFields(snapshot, body)
    .filter((required) => required.operation === operation)
    .map((required) => spelledLike(field, required))
    .some((required) => splitPath(required.path).length === field.length && pathsOverlap(required, field));
}

/** How a break affects a resource. Only "reads" makes the resource unusable, and the others are warnings. */
export type BreakEffect = "reads" | "may_read" | "allows_null";

/**
 * Returns how a change affects one dependence of a resource. Code can handle a null, but never a missing field, because
 * a default value would hide that the field has gone.
 */
export function breakEffect(
  snapshot: Snapshot,
  body: Body,
  dependence: Dependence,
  change: Change,
): BreakEffect | undefined {
  const effect = pathEffect(dependence, change.path);
  const isAllowed = effect === "reads" && isNull(change) && allowsNull(snapshot, body, dependence, change.path);
  return isAllowed ? "allows_null" : effect;
}

/**
 * Finds the function whose source names the field, as opposed to functions that only pass it along. Returns undefined
 * if the traced resource names the field itself.
 */
export function findReader(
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

/** A break, together with the dependence through which it affects a version. */
export interface BreakHit {
  dependence: Dependence;
  broken: Break;
  effect: BreakEffect;
}

/** Lists the breaks that affect a version. An accepted change of type does not affect code written after it. */
export function findBreakHits(snapshot: Snapshot, version: Pick<Version, "body" | "createdAt">): BreakHit[] {
  return traceFields(snapshot, version.body).flatMap((dependence) =>
    (snapshot.enabled.get(dependence.operation)?.breaks ?? []).flatMap((broken) => {
      const effect = breakEffect(snapshot, version.body, dependence, broken);
      if (!effect) return [];
      if (broken.accepted && broken.kind === "retyped") {
        const reader = findReader(snapshot, dependence, broken.path) ?? version;
        if (effect === "allows_null" || reader.createdAt > broken.since) return [];
      }
      return [{ dependence, broken, effect }];
    }),
  );
}
