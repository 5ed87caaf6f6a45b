import { isDeepStrictEqual } from "node:util";
import { isBuiltIn } from "../../../sandbox/protocol.ts";
import { positionsOf } from "../ledger.ts";
import { COMPUTED_KEY } from "../lineage.ts";
import type { Analysis } from "../values/analysis.ts";
import { consumeAll, dataValue, makeData } from "../values/data.ts";
import { makeObject } from "../values/objects.ts";
import { sketchOf } from "../values/sketch.ts";
import { type Arguments, allOf, argumentAt, only, scalar, type Value } from "../values/value.ts";

const CONNECTIONS = ["api", "mcp", "db", "kb"];

/** The reference that a chain of names stands for: `api.finance.list.page` is "finance.list", and `gmail.search` "gmail:search". */
export function referenceOf([root = "", ...names]: string[]): string | undefined {
  if (root === "functions") return names.length === 1 ? `functions.${names[0]}` : undefined;
  if (isBuiltIn(root)) return names.length === 1 ? `${root}:${names[0]}` : undefined;
  const isOperation = names.length === 2 || (names.length === 3 && names[2] === "page");
  return CONNECTIONS.includes(root) && isOperation ? names.slice(0, 2).join(".") : undefined;
}

/** A call that leaves the sandbox. Nothing, for any other name. */
export function callOutside(a: Analysis, names: string[], args: Arguments): Value | undefined {
  const [root = ""] = names;
  const { ledger, flow } = a;
  const reference = referenceOf(names);
  const isListing = root === "organizations" || (CONNECTIONS.includes(root) && names.length === 2);
  if (isListing) return scalar(consumeAll(a, allOf(args)));
  if (reference === undefined && !isBuiltIn(root)) return undefined;

  const computed = names.includes(COMPUTED_KEY);
  if (computed) ledger.unfollowed(a.line, "What is called is chosen by a computed key.");
  else if (root === "functions") return callFunction(a, names[1] ?? "", argumentAt(args, 0));
  if (computed && root === "functions") return undefined;

  const sent = consumeAll(a, allOf(args));
  ledger.sends |= flow.control | sent;
  a.mayThrow(a.handler ? sent : 0n);
  const target = reference === undefined || computed ? undefined : a.keyOf(reference);
  if (!target) return scalar();

  const site = a.site.at(target.key);
  const source = site.container?.origin?.source ?? sourceFor(a, target.key);
  const output = only(makeData(a, { source, path: [] }, site));
  return names.length === 4 ? makeObject(a, { output, paging: scalar() }) : output;
}

/** A field that has gone is missing from every response. A check for null holds only for the response that it was made on. */
function sourceFor(a: Analysis, operation: string): number {
  const { calls } = a.ledger;
  a.spend(calls.length / 20);
  const known = a.forNulls ? -1 : calls.findIndex((call) => "operation" in call && call.operation === operation);
  return known >= 0 ? known : calls.push({ operation, line: a.line }) - 1;
}

function callFunction(a: Analysis, name: string, input: Value): Value {
  const { ledger, flow } = a;
  const site = a.site.at(`functions.${name}`);
  const source =
    site.container?.origin?.source ?? ledger.calls.push({ function: name, inputs: [], under: [], line: a.line }) - 1;
  const call = source === "input" ? undefined : ledger.calls[source];
  if (call && "function" in call) {
    // A loop comes by more than once, perhaps with more in the input.
    const sketch = sketchOf(a, input);
    if (!call.inputs.some((known) => isDeepStrictEqual(known, sketch))) call.inputs.push(sketch);
    call.under = [...new Set([...call.under, ...positionsOf(flow.control)])];
    a.spend(call.under.length / 2 + ledger.reads.length / 200);
  }
  const result = { source, path: [] };
  ledger.sends |= a.read(result, "sends");
  a.mayThrow(a.read(result, "throws"));
  return dataValue(a, makeData(a, result, site));
}
