import { parse } from "@babel/parser";
import type { Identifier, Program, StringLiteral } from "@babel/types";
import { type Grant, grantKey } from "../../catalog/grants.ts";
import { evaluate } from "./language/expressions.ts";
import { Scope } from "./language/scope.ts";
import { execute } from "./language/statements.ts";
import { positionsOf } from "./ledger.ts";
import { invoke } from "./library/invoke.ts";
import { referenceOf } from "./library/outside.ts";
import type { KeyOf, Lineage, Place } from "./lineage.ts";
import { referencesIn } from "./outline.ts";
import { Analysis, Unfollowable } from "./values/analysis.ts";
import { makeData } from "./values/data.ts";
import { sketchOf } from "./values/sketch.ts";
import { NOTHING, only } from "./values/value.ts";

/** Works out what a function reads, from its source and without running it. */
export function lineageOfFunction(source: string, keyOf: KeyOf): Lineage {
  const { program } = parse(source, { sourceType: "module", plugins: ["typescript"], attachComment: false });
  const a = new Analysis(keyOf, invoke, false);
  const lineage = analyse(a, program);
  if (lineage instanceof Unfollowable) return giveUp(a, program, lineage.message);
  const nulls = analyse(new Analysis(keyOf, invoke, true), program);
  return nulls instanceof Unfollowable ? lineage : { ...lineage, nulls };
}

/** `calls` has each name that the source calls, such as `api.finance.getInvoice`, with the grant that it stands for. */
export function lineageWithCalls(source: string, calls: Record<string, Grant>): Lineage {
  const keys = new Map(
    Object.entries(calls).map(([name, grant]) => [referenceOf(name.split(".")), { key: grantKey(grant) }]),
  );
  return lineageOfFunction(source, (reference) => keys.get(reference));
}

function analyse(a: Analysis, program: Program): Lineage | Unfollowable {
  try {
    const scope = new Scope({ a, evaluate, execute }, a.site.at("variables"));
    execute(program.body, scope);
    const main = scope.find(defaultExportOf(program));
    if (!main) return new Unfollowable("The source has no default export.");
    a.node = program;
    const input = only(makeData(a, { source: "input", path: [] }));
    const returned = a.invoke(main.value, [input]);
    // A function that always throws has no output.
    const output = sketchOf(a, a.flow.live ? returned : NOTHING);
    if (a.forNulls) a.ledger.assumeUnexplained();
    return a.ledger.close(output);
  } catch (error) {
    if (error instanceof Unfollowable) return error;
    // Code nested deeply enough exhausts the stack before the steps.
    if (error instanceof RangeError) return new Unfollowable("The function is too involved to follow.");
    throw error;
  }
}

function defaultExportOf({ body }: Program): string {
  const nameOf = (node: Identifier | StringLiteral) => (node.type === "Identifier" ? node.name : node.value);
  for (const node of body)
    for (const part of node.type === "ExportNamedDeclaration" ? node.specifiers : [])
      if (part.type === "ExportSpecifier" && nameOf(part.exported) === "default") return nameOf(part.local);
  return "default";
}

/** Keeps the reads found so far. Beyond them, anything may be read of the input and of all that the source calls. */
function giveUp({ ledger, keyOf, line }: Analysis, program: Program, reason: string): Lineage {
  ledger.unfollowed(line, reason);
  const input: Place = { source: "input", path: [] };
  const called = new Set(
    ledger.calls.map((call) => ("operation" in call ? call.operation : `functions.${call.function}`)),
  );
  for (const [reference, line] of referencesIn(program)) {
    const target = keyOf(reference);
    if (!target || called.has(target.key)) continue;
    const name = reference.match(/^functions\.(.*)/)?.[1];
    ledger.calls.push(
      name === undefined ? { operation: target.key, line } : { function: name, inputs: [], under: [], line },
    );
  }

  let unknown = ledger.read(input, "unknown", { line });
  for (const [source, call] of ledger.calls.entries())
    for (const use of "function" in call ? (["unknown", "throws", "sends"] as const) : (["unknown"] as const))
      unknown |= ledger.read({ source, path: [] }, use, { line: call.line });
  ledger.sends |= unknown | ledger.read(input, "called", {});
  return ledger.close({ value: { from: positionsOf(unknown) } });
}
