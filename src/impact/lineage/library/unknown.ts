import type { Analysis } from "../values/analysis.ts";
import { reachableFrom, readDeep } from "../values/data.ts";
import { UNTRACKED, type Value } from "../values/domain.ts";
import { runCallback } from "../values/lists.ts";
import { exactly, join, kindOf, readsOnly } from "../values/value.ts";

/** Models a call of unknown code, which may read, call and change everything that it is passed, and may throw. */
export function callUnknown(analysis: Analysis, name: string, args: Value[]): Value {
  const all = join(args);
  const reached = [...reachableFrom(analysis, all)];
  let reads = readDeep(analysis, all, "unknown");
  const held = join([all, ...reached.flatMap(([, values]) => values)]);
  const callbacks = [...held.atoms].filter((atom) => kindOf(atom) === "callable");
  for (const callback of callbacks) reads = runCallback(analysis, exactly(callback), reads, "unknown");
  if (reads !== 0n)
    analysis.recorder.warn(analysis.line, `A value is handed to ${name}, which the analysis cannot see into.`);
  for (const [container] of reached) {
    container.hasUnknownFields = true;
    if (!container.origin) analysis.flow.add(container.others, readsOnly(reads));
  }
  analysis.mayThrow(reads);
  return exactly(UNTRACKED, reads);
}
