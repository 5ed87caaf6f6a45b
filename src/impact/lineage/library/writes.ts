// Models the global `writes`. The analysis does not know which operations are writes, so it only records the step from a
// value to its outcome or its current receipt. The tracer follows that step to an operation like any other.
import { keysOfPath } from "../../../platform/field-paths.ts";
import { isIndex, OUTCOME, RECEIPT, WRITE_ID } from "../paths.ts";
import type { Analysis } from "../values/analysis.ts";
import { baseOf } from "../values/container.ts";
import { readShallow, stepInto } from "../values/data.ts";
import { type Arguments, type Container, NUMBER, UNTRACKED, type Value } from "../values/domain.ts";
import { getMember } from "../values/members.ts";
import { argumentAt, containersOf, exactly, join, untracked, withReads } from "../values/value.ts";

/** Returns the data that may name a write: a receipt, its id, or the id inside an object that the code has built. */
function namesOfWrite(analysis: Analysis, write: Value): Value {
  const ids = containersOf(write).flatMap(({ fields }) => fields.get(WRITE_ID)?.value ?? []);
  const all = join([write, ...ids, ...containersOf(write).map(baseOf)]);
  if (all.atoms.has(UNTRACKED) && all.from !== 0n)
    analysis.recorder.warn(analysis.line, "The source does not show which write this is.");
  return all;
}

/** A loop may look a write up again by the id in the receipt that it last got, which must not make the path longer. */
function stepToWrite(analysis: Analysis, data: Container, step: string): Value {
  const receipt = (data.origin?.path.at(-1) === WRITE_ID && data.origin.parent) || data;
  const isLookedUpAgain = step === RECEIPT && receipt.origin?.path.at(-1) === RECEIPT;
  return isLookedUpAgain ? exactly(receipt) : stepInto(analysis, receipt, step);
}

function follow(analysis: Analysis, write: Value, step: string): Value {
  analysis.requirePresent(write.needs);
  const names = namesOfWrite(analysis, write);
  const reads = readShallow(analysis, names);
  analysis.mayThrow(reads);
  const found = containersOf(names).flatMap((data) => (data.origin ? stepToWrite(analysis, data, step) : []));
  return found.length > 0 ? withReads(join(found), reads) : untracked(reads);
}

/** Reads the field that a path names. A path that is not a constant counts as a computed key. */
function readPath(analysis: Analysis, output: Value, path: Value): Value {
  const fields = Array.from(path.atoms, (atom) => {
    if (typeof atom !== "string") return getMember(analysis, output, untracked(path.from));
    // Each key has a site of its own, or `parent.parent` would look like a loop that walks ever deeper.
    return keysOfPath(atom).reduce(
      (value, key, at) =>
        analysis.inContext(analysis.site.at(at), () =>
          getMember(analysis, value, isIndex(key) ? exactly(NUMBER) : key),
        ),
      output,
    );
  });
  return withReads(join(fields), path.from);
}

/** Models a method of `writes`. Returns undefined for any other name. */
export function callWrites(analysis: Analysis, name: string, args: Arguments): Value | undefined {
  const write = argumentAt(args, 0);
  switch (name) {
    case "writes.get":
      return follow(analysis, write, RECEIPT);
    case "writes.outcome":
      return follow(analysis, write, OUTCOME);
    case "writes.ref":
      return readPath(analysis, follow(analysis, write, OUTCOME), argumentAt(args, 1));
    default:
      return undefined;
  }
}
