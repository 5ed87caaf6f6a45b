import type { Analysis } from "../values/analysis.ts";
import { consume, reach } from "../values/data.ts";
import { loop } from "../values/lists.ts";
import { influence, join, kindOf, NOTHING, only, SCALAR, type Value } from "../values/value.ts";

/** Code that the analysis cannot see may read, call and change all that it is given, and may throw. */
export function callUnknown(a: Analysis, name: string, given: Value[]): Value {
  const all = join(given);
  const reached = [...reach(a, all)];
  let reads = consume(a, all, "unknown");
  const held = join([all, ...reached.flatMap(([, values]) => values)]);
  const callbacks = [...held.atoms].filter((atom) => kindOf(atom) === "callable");
  for (const callback of callbacks)
    loop(a, (end) => {
      a.flow.fork(reads, [() => a.flow.jump(end), () => NOTHING]);
      reads |= consume(a, a.invoke(only(callback), Object.assign([], { more: only(SCALAR, reads) })), "unknown");
    });
  if (reads !== 0n) a.ledger.unfollowed(a.line, `A value is handed to ${name}, which the analysis cannot see into.`);
  for (const [container] of reached) {
    container.hasUnknownFields = true;
    if (!container.origin) a.flow.add(container.others, influence(reads));
  }
  a.mayThrow(reads);
  return only(SCALAR, reads);
}
