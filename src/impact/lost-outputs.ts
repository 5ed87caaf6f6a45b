// The source cannot always show that an output has gone: `return invoice` may or may not have `due`. The tests can. So an
// output of the live version is lost if the next version's source does not name it and its tests do not give it.
import { isFunction } from "../catalog/grants.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { isOfKind, testedOutputsOf, type Version } from "../catalog/versions.ts";
import { digestOf } from "../platform/json.ts";
import { lackedBy } from "../shapes/lost.ts";
import { childOf, parentOf, stepsOf } from "../shapes/paths.ts";
import type { Built } from "./lineage/lineage.ts";
import type { FindAbsence } from "./lineage/outputs.ts";

/** The paths of the outputs that a function's own source spells out. */
function namedOutputs({ body }: Version<"function">): string[] {
  const { value, objects = [] } = body.lineage.output;
  const queue: [path: string, built: Built][] = [["", value]];
  const seen = new Set<number>();
  for (const [path, built] of queue)
    for (const position of new Set(built.objects).difference(seen)) {
      seen.add(position);
      const { fields = [], others, base } = objects[position] ?? {};
      for (const field of fields) if (!field.removed) queue.push([childOf(path, field.key), field.value]);
      if (others) queue.push([`${path}[]`, others]);
      if (base) queue.push([path, base]);
    }
  return queue.map(([path]) => path);
}

function lostOutputs({ functions }: Snapshot, next: Version<"function">): string[] {
  const live = functions.get(next.name);
  if (!live || live.version === next.version) return live?.lostOutputs ?? [];
  // What both pass on from the same calls differs only as their tests' inputs do.
  const passedOn = digestOf(live.body.grants) === digestOf(next.body.grants) ? [] : testedOutputsOf(live);
  const expected = new Set([...namedOutputs(live), ...passedOn.map(({ path }) => path), ...(live.lostOutputs ?? [])]);
  const called = next.body.grants.filter(isFunction).flatMap(({ operation }) => functions.get(operation) ?? []);
  const names = new Set([next, ...called].flatMap(namedOutputs).map((path) => stepsOf(path).at(-1)));
  const tested = new Map(testedOutputsOf(next).map((field) => [field.path, field]));
  return lackedBy(tested, expected).filter((path) => !names.has(stepsOf(path).at(-1)));
}

/** The version as it would be once it has replaced the live one. */
export const asSuccessor = (snapshot: Snapshot, version: Version): Version =>
  isOfKind(version, "function") ? { ...version, lostOutputs: lostOutputs(snapshot, version) } : version;

/** Finds a read that goes through a lost output of a live function. */
export const lossFinder =
  ({ functions }: Snapshot): FindAbsence =>
  (name, read) => {
    const live = functions.get(name);
    const lost = live?.lostOutputs?.find((path) => stepsOf(path).every((step, at) => step === read[at]));
    if (!live || lost === undefined) return undefined;
    const beside = testedOutputsOf(live).filter(({ path }) => parentOf(path) === parentOf(lost));
    return { path: stepsOf(lost), siblings: beside.flatMap(({ path }) => stepsOf(path).slice(-1)), passedOnFrom: [] };
  };
