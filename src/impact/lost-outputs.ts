// The source cannot always show that an output has gone: `return invoice` may or may not have `due`. The tests can. So an
// output of the live version is lost if the next version's source does not name it and its tests do not give it.
import { isFunction } from "../catalog/grants.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { isOfKind, testedOutputsOf, type Version } from "../catalog/versions.ts";
import { digestOf } from "../platform/json.ts";
import { missingPaths } from "../shapes/lost.ts";
import { childPath, parentPath, splitPath } from "../shapes/paths.ts";
import type { Built } from "./lineage/lineage.ts";
import type { FindAbsence } from "./lineage/outputs.ts";

const lastStepOf = (path: string) => splitPath(path).at(-1);

/** What a function's own source says of its outputs, by their paths. */
function outputsInSource({ body }: Version<"function">) {
  const { value, objects = [] } = body.lineage.output;
  const queue: [path: string, built: Built][] = [["", value]];
  const seen = new Set<number>();
  /** Removed, or set to a constant on the only branch. If a test lacks such an output, the constant is `undefined`. */
  const removedOrConstant = new Set<string>();
  /** Built by the source on one branch, and passed on from elsewhere on another. */
  const partlyPassedOn = new Set<string | undefined>();
  for (const [path, built] of queue) {
    if (built.objects?.length && (built.is?.length || !built.complete)) partlyPassedOn.add(path);
    for (const position of new Set(built.objects).difference(seen)) {
      seen.add(position);
      const { fields = [], others, base } = objects[position] ?? {};
      for (const { key, value: inner, open, removed } of fields) {
        const at = /^\d+$/.test(key) ? `${path}[]` : childPath(path, key);
        const isConstant = !inner.from?.length && !inner.is?.length && !inner.objects?.length;
        if (!open && (removed || isConstant) && built.objects?.length === 1 && !partlyPassedOn.has(path))
          removedOrConstant.add(at);
        if (!removed) queue.push([at, inner]);
      }
      if (others) queue.push([`${path}[]`, others]);
      if (base) queue.push([path, base]);
    }
  }
  return { named: new Set(queue.map(([path]) => path)), removedOrConstant, partlyPassedOn };
}

function lostOutputs({ functions }: Snapshot, next: Version<"function">): string[] {
  const live = functions.get(next.name);
  if (!live || live.version === next.version) return live?.lostOutputs ?? [];
  const { named, removedOrConstant, partlyPassedOn } = outputsInSource(next);
  // What both pass on from the same calls differs only as their tests' inputs do.
  const hasOtherSources = digestOf(live.body.grants) !== digestOf(next.body.grants);
  const passedOn = testedOutputsOf(live).flatMap(({ path }) =>
    hasOtherSources || removedOrConstant.has(path) ? path : [],
  );
  const expected = new Set([...outputsInSource(live).named, ...passedOn, ...(live.lostOutputs ?? [])]);

  const tested = new Map(testedOutputsOf(next).map((field) => [field.path, field]));
  const passedOnInTests = new Set([...tested.keys()].filter((path) => !named.has(path)).map(parentPath));
  const called = next.body.grants.filter(isFunction).flatMap(({ operation }) => functions.get(operation) ?? []);
  const namesInCalled = new Set(called.flatMap((each) => [...outputsInSource(each).named]).map(lastStepOf));
  const mayComeOnAnotherBranch = (path: string) =>
    named.has(path) ||
    namesInCalled.has(lastStepOf(path)) ||
    (partlyPassedOn.has(parentPath(path)) && !passedOnInTests.has(parentPath(path)));
  return missingPaths(tested, expected).filter((path) => removedOrConstant.has(path) || !mayComeOnAnotherBranch(path));
}

/** The version as it would be once it has replaced the live one. */
export const asSuccessor = (snapshot: Snapshot, version: Version): Version =>
  isOfKind(version, "function") ? { ...version, lostOutputs: lostOutputs(snapshot, version) } : version;

/** Finds a read that goes through a lost output of a live function. */
export const lossFinder =
  ({ functions }: Snapshot): FindAbsence =>
  (name, read) => {
    const live = functions.get(name);
    const lost = live?.lostOutputs?.find((path) => splitPath(path).every((step, at) => step === read[at]));
    if (!live || lost === undefined) return undefined;
    const beside = testedOutputsOf(live).filter(({ path }) => parentPath(path) === parentPath(lost));
    return {
      path: splitPath(lost),
      siblings: beside.flatMap(({ path }) => splitPath(path).slice(-1)),
      passedOnFrom: [],
    };
  };
