// Works out which values each stage of a script can bind to.
import { useQueries } from "@tanstack/react-query";
import { api, type Outputs } from "../api.ts";
import { appendKey, appendStep, listBindings, listLeaves, pathForPlaceholder, splitPath } from "../json.ts";
import { isWrite, type Signature, useSignatures } from "../resources/signatures.ts";
import { useOrg } from "../shell/org.ts";

export type Script = Pick<Outputs["scripts"]["get"], "description" | "stages" | "output" | "tests">;
export type Stage = Script["stages"][number];

const WRITE_RECEIPT_FIELDS = ["writeId", "status", "approvalUrl"];

/** Returns the names of a script's inputs, which are the fields of `input` that its bindings use. */
export const listInputNames = ({ stages, output }: Script): string[] => [
  ...new Set(
    listBindings([stages, output]).flatMap(({ keys: [root, name] }) => (root === "input" ? (name ?? []) : [])),
  ),
];

function outputPaths(stage: Stage, signature: Signature | undefined, { tests }: Script): string[] {
  if (stage.call === undefined)
    return tests.flatMap(({ outputs }) => listLeaves(outputs?.[stage.name]).map(([path]) => path));
  const fields = (signature?.outputFields ?? [])
    .map(({ path }) => splitPath(path))
    .filter((steps) => !steps.includes("*"))
    .map((steps) => steps.reduce((path, step) => appendStep(path, step === "[]" ? "[0]" : step), ""));
  if (!isWrite(signature)) return fields;
  return [...WRITE_RECEIPT_FIELDS, ...fields.map((path) => (path ? appendStep("output", path) : "output"))];
}

export function useScope(script: Script) {
  const { org } = useOrg();
  const callable = new Set(useSignatures().data?.map(({ reference }) => reference));
  const references = [...new Set(script.stages.map(({ call = "" }) => call))].filter((call) => callable.has(call));
  const queries = useQueries({
    queries: references.map((reference) => api.signatures.get.queryOptions({ input: { org, reference } })),
  });
  const signatureOf = ({ call = "" }: Stage) => queries[references.indexOf(call)]?.data;
  // A stage with a condition may be skipped, so bindings to its output are marked optional with "?".
  const byStage = script.stages.map((stage) =>
    ["", ...outputPaths(stage, signatureOf(stage), script)].map(
      (path) => pathForPlaceholder(path ? appendStep(stage.name, path) : stage.name) + (stage.when ? "?" : ""),
    ),
  );
  const inputs = listInputNames(script).map((name) => pathForPlaceholder(appendKey("input", name)));
  return { signatureOf, before: (index: number) => ["input", ...inputs, ...byStage.slice(0, index).flat()] };
}
