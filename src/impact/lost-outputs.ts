// Finds the outputs that a function loses with a new version. The source cannot always show this: `return invoice` may
// or may not include `due`. Tests can show it, so an output of the live version is lost if the next version's source
// does not name it and its tests do not return it.
import { isFunction } from "../catalog/grants.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { isOfKind, testedOutputFields, type Version } from "../catalog/versions.ts";
import { parentPath, splitPath } from "../platform/field-paths.ts";
import { digestOf } from "../platform/json.ts";
import { missingPaths } from "../shapes/lost.ts";
import { childPath } from "../shapes/paths.ts";
import type { ValueNode } from "./lineage/lineage.ts";
import type { FindAbsence } from "./lineage/outputs.ts";
import { isIndex } from "./lineage/paths.ts";

const lastStep = (path: string) => splitPath(path).at(-1);

/**
 * Lists the output paths that a function's own source builds. Unlike lineage/outputs.ts, this does not follow calls,
 * and it also lists the known fields of a value that may have others.
 */
function outputsInSource({ body }: Version<"function">) {
  const { value, objects = [] } = body.lineage.output;
  const queue: [path: string, node: ValueNode][] = [["", value]];
  const seen = new Set<number>();
  /** Outputs that are removed, or constant on the only branch. If a test lacks one, the constant is `undefined`. */
  const removedOrConstant = new Set<string>();
  /** Outputs that the source builds on one branch, and passes on from elsewhere on another. */
  const partlyPassedOn = new Set<string | undefined>();
  for (const [path, node] of queue) {
    if (node.objects?.length && (node.is?.length || !node.complete)) partlyPassedOn.add(path);
    for (const position of new Set(node.objects).difference(seen)) {
      seen.add(position);
      const { fields = [], others, base } = objects[position] ?? {};
      for (const { key, value: inner, open, removed } of fields) {
        const fieldPath = isIndex(key) ? `${path}[]` : childPath(path, key);
        const isConstant = !inner.from?.length && !inner.is?.length && !inner.objects?.length;
        if (!open && (removed || isConstant) && node.objects?.length === 1 && !partlyPassedOn.has(path))
          removedOrConstant.add(fieldPath);
        if (!removed) queue.push([fieldPath, inner]);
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
  // If both versions make the same calls, the outputs that they pass on differ only because their tests' inputs do.
  const hasOtherSources = digestOf(live.body.grants) !== digestOf(next.body.grants);
  const passedOn = testedOutputFields(live).flatMap(({ path }) =>
    hasOtherSources || removedOrConstant.has(path) ? path : [],
  );
  const expected = new Set([...outputsInSource(live).named, ...passedOn, ...(live.lostOutputs ?? [])]);

  const tested = new Map(testedOutputFields(next).map((field) => [field.path, field]));
  const passedOnInTests = new Set([...tested.keys()].filter((path) => !named.has(path)).map(parentPath));
  const called = next.body.grants.filter(isFunction).flatMap(({ operation }) => functions.get(operation) ?? []);
  const namesInCalled = new Set(called.flatMap((each) => [...outputsInSource(each).named]).map(lastStep));
  const mayComeOnAnotherBranch = (path: string) =>
    named.has(path) ||
    namesInCalled.has(lastStep(path)) ||
    (partlyPassedOn.has(parentPath(path)) && !passedOnInTests.has(parentPath(path)));
  return missingPaths(tested, expected).filter((path) => removedOrConstant.has(path) || !mayComeOnAnotherBranch(path));
}

/** Returns the version with the outputs that it would lose by replacing the live version. */
export const withLostOutputs = (snapshot: Snapshot, version: Version): Version =>
  isOfKind(version, "function") ? { ...version, lostOutputs: lostOutputs(snapshot, version) } : version;

/** Returns a finder for reads that go through a lost output of a live function. */
export const createLossFinder =
  ({ functions }: Snapshot): FindAbsence =>
  (name, read) => {
    const live = functions.get(name);
    const lost = live?.lostOutputs?.find((path) => splitPath(path).every((step, at) => step === read[at]));
    if (!live || lost === undefined) return undefined;
    const neighbours = testedOutputFields(live).filter(({ path }) => parentPath(path) === parentPath(lost));
    const siblings = neighbours.flatMap(({ path }) => lastStep(path) ?? []);
    return { path: splitPath(lost), siblings, passedOnFrom: [] };
  };
