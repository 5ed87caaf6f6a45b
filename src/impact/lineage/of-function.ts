import { parse } from "@babel/parser";
import type { Program } from "@babel/types";
import { type Grant, grantKey } from "../../catalog/grants.ts";
import { staticKey } from "../../sandbox/source/syntax.ts";
import { evaluate } from "./language/expressions.ts";
import { Scope } from "./language/scope.ts";
import { execute } from "./language/statements.ts";
import { namesToReference } from "./library/gate-calls.ts";
import { invoke } from "./library/invoke.ts";
import type { AccessPath, KeyResolver, Lineage } from "./lineage.ts";
import { readIndexes } from "./recorder.ts";
import { findReferences } from "./references.ts";
import { Analysis, AnalysisAborted } from "./values/analysis.ts";
import { allocateData } from "./values/data.ts";
import { BOTTOM } from "./values/domain.ts";
import { serialize } from "./values/serialize.ts";
import { exactly } from "./values/value.ts";

/**
 * Computes a function's lineage from its source, without running it. The source is analysed twice: once for missing
 * fields and once for null fields.
 */
export function lineageOfFunction(source: string, keyOf: KeyResolver): Lineage {
  const { program } = parse(source, { sourceType: "module", plugins: ["typescript"], attachComment: false });
  const analysis = new Analysis(keyOf, invoke, false);
  const lineage = analyse(analysis, program);
  if (lineage instanceof AnalysisAborted) return conservativeLineage(analysis, program, lineage.message);
  const nulls = analyse(new Analysis(keyOf, invoke, true), program);
  return nulls instanceof AnalysisAborted ? lineage : { ...lineage, nulls };
}

/** Computes a function's lineage. `calls` maps each called name, such as `api.finance.getInvoice`, to its grant. */
export function lineageWithCalls(source: string, calls: Record<string, Grant>): Lineage {
  const keys = new Map(
    Object.entries(calls).map(([name, grant]) => [namesToReference(name.split(".")), { key: grantKey(grant) }]),
  );
  return lineageOfFunction(source, (reference) => keys.get(reference));
}

function analyse(analysis: Analysis, program: Program): Lineage | AnalysisAborted {
  try {
    const scope = new Scope({ analysis, evaluate, execute }, analysis.site.at("variables"));
    execute(program.body, scope);
    const main = scope.find(defaultExportName(program));
    if (!main) return new AnalysisAborted("The source has no default export.");
    analysis.node = program;
    const input = exactly(allocateData(analysis, { source: "input", path: [] }));
    const returned = analysis.invoke(main.value, [input]);
    // A function that always throws has no output.
    const output = serialize(analysis, analysis.flow.reachable ? returned : BOTTOM);
    if (analysis.forNulls) analysis.recorder.assumeRestNonNull();
    return analysis.recorder.toLineage(output);
  } catch (error) {
    if (error instanceof AnalysisAborted) return error;
    // Very deeply nested code overflows the stack before it reaches the limit on steps.
    if (error instanceof RangeError) return new AnalysisAborted("The function is too involved to follow.");
    throw error;
  }
}

function defaultExportName({ body }: Program): string {
  for (const node of body)
    for (const part of node.type === "ExportNamedDeclaration" ? node.specifiers : [])
      if (part.type === "ExportSpecifier" && staticKey(part.exported) === "default") return staticKey(part.local) ?? "";
  return "default";
}

/**
 * Builds the lineage of an aborted analysis. It keeps the reads found so far, and conservatively adds that anything may
 * be read from the input and from every call in the source.
 */
function conservativeLineage({ recorder, keyOf, line }: Analysis, program: Program, reason: string): Lineage {
  recorder.warn(line, reason);
  const input: AccessPath = { source: "input", path: [] };
  const called = new Set(
    recorder.calls.map((call) => ("operation" in call ? call.operation : `functions.${call.function}`)),
  );
  for (const [reference, line] of findReferences(program)) {
    const target = keyOf(reference);
    if (!target || called.has(target.key)) continue;
    const name = reference.match(/^functions\.(.*)/)?.[1];
    recorder.calls.push(
      name === undefined ? { operation: target.key, line } : { function: name, inputs: [], under: [], line },
    );
  }

  let unknown = recorder.read(input, "unknown", { line });
  for (const [source, call] of recorder.calls.entries())
    for (const use of "function" in call ? (["unknown", "throws", "sends"] as const) : (["unknown"] as const))
      unknown |= recorder.read({ source, path: [] }, use, { line: call.line });
  recorder.sends |= unknown | recorder.read(input, "called", {});
  return recorder.toLineage({ value: { from: readIndexes(unknown) } });
}
