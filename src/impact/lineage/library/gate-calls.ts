// Models the calls that leave the sandbox: calls of operations, of other functions and of listings.
import { isDeepStrictEqual } from "node:util";
import { isBuiltIn, NAMESPACES } from "../../../kinds/registry.ts";
import { functionCallAt } from "../lineage.ts";
import { COMPUTED_KEY } from "../paths.ts";
import { readIndexes } from "../recorder.ts";
import type { Analysis } from "../values/analysis.ts";
import { allocateData, dataValue, readAll } from "../values/data.ts";
import type { Arguments, Value } from "../values/domain.ts";
import { makeObject } from "../values/objects.ts";
import { serialize } from "../values/serialize.ts";
import { allArguments, argumentAt, exactly, untracked } from "../values/value.ts";

const CUSTOM_NAMESPACES = NAMESPACES.map(({ name }) => name).filter((name) => !isBuiltIn(name));

/**
 * Returns the reference for a chain of names: "finance.list" for `api.finance.list.page`, and "gmail:search" for
 * `gmail.search`.
 */
export function namesToReference([root = "", ...names]: string[]): string | undefined {
  if (root === "functions") return names.length === 1 ? `functions.${names[0]}` : undefined;
  if (isBuiltIn(root)) return names.length === 1 ? `${root}:${names[0]}` : undefined;
  const isOperation = names.length === 2 || (names.length === 3 && names[2] === "page");
  return CUSTOM_NAMESPACES.includes(root) && isOperation ? names.slice(0, 2).join(".") : undefined;
}

/** Models a call that leaves the sandbox. Returns undefined for any other name. */
export function callGate(analysis: Analysis, names: string[], args: Arguments): Value | undefined {
  const [root = ""] = names;
  const { recorder, flow } = analysis;
  const reference = namesToReference(names);
  const isListing = root === "organizations" || (CUSTOM_NAMESPACES.includes(root) && names.length === 2);
  if (isListing) return untracked(readAll(analysis, allArguments(args)));
  if (reference === undefined && !isBuiltIn(root)) return undefined;

  const computed = names.includes(COMPUTED_KEY);
  if (computed) recorder.warn(analysis.line, "What is called is chosen by a computed key.");
  else if (root === "functions") return callFunction(analysis, names[1] ?? "", argumentAt(args, 0));
  if (computed && root === "functions") return undefined;

  const sent = readAll(analysis, allArguments(args));
  recorder.sends |= flow.control | sent;
  analysis.mayThrow(analysis.handler ? sent : 0n);
  const target = reference === undefined || computed ? undefined : analysis.keyOf(reference);
  if (!target) return untracked();

  const site = analysis.site.at(target.key);
  const source = site.container?.origin?.source ?? operationSource(analysis, target.key);
  const output = exactly(allocateData(analysis, { source, path: [] }, site));
  return names.length === 4
    ? makeObject(analysis, {
        output,
        headers: untracked(),
        file: untracked(),
        content: untracked(),
        paging: untracked(),
      })
    : output;
}

/**
 * Returns the index of the call that stands for an operation. All its calls share one, because a field that has gone is
 * missing from every response. In the analysis for nulls they do not, because a check covers only one response.
 */
function operationSource(analysis: Analysis, operation: string): number {
  const { calls } = analysis.recorder;
  analysis.spend(calls.length / 20);
  const known = analysis.forNulls ? -1 : calls.findIndex((call) => "operation" in call && call.operation === operation);
  return known >= 0 ? known : calls.push({ operation, line: analysis.line }) - 1;
}

function callFunction(analysis: Analysis, name: string, input: Value): Value {
  const { recorder, flow } = analysis;
  const site = analysis.site.at(`functions.${name}`);
  const source =
    site.container?.origin?.source ??
    recorder.calls.push({ function: name, inputs: [], under: [], line: analysis.line }) - 1;
  const call = functionCallAt(recorder.calls, source);
  if (call) {
    // A loop reaches this call more than once, and the input may have grown.
    const graph = serialize(analysis, input);
    if (!call.inputs.some((known) => isDeepStrictEqual(known, graph))) call.inputs.push(graph);
    call.under = [...new Set([...call.under, ...readIndexes(flow.control)])];
    analysis.spend(call.under.length / 2 + recorder.reads.length / 200);
  }
  const result = { source, path: [] };
  recorder.sends |= analysis.read(result, "sends");
  analysis.mayThrow(analysis.read(result, "throws"));
  return dataValue(analysis, allocateData(analysis, result, site));
}
