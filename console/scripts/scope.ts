// What each stage of a script can bind to.
import { useQueries } from "@tanstack/react-query";
import { api, type Outputs } from "../api.ts";
import { leavesOf } from "../json.ts";
import { type Signature, useSignatures } from "../resources/signatures.ts";
import { useOrg } from "../shell/org.ts";

export type Script = Pick<Outputs["scripts"]["get"], "description" | "stages" | "output" | "tests">;
export type Stage = Script["stages"][number];

const OF_A_WRITE = ["writeId", "status", "approvalUrl"];

/** A script's input is whatever its bindings ask of `input`. */
export const inputNamesOf = ({ stages, output }: Script): string[] => [
  ...new Set(
    [...JSON.stringify([stages, output]).matchAll(/\{\{\s*input\.([\w$]+)[^{}]*\}\}/g)].map(([, name = ""]) => name),
  ),
];

function fieldsOf(stage: Stage, signature: Signature | undefined, { tests }: Script): string[] {
  if (stage.call === undefined)
    return tests.flatMap(({ outputs }) => leavesOf(outputs?.[stage.name]).map(([path]) => path));
  if (signature?.class && signature.class !== "read") return OF_A_WRITE;
  return (signature?.outputFields ?? [])
    .filter(({ path }) => !path.includes("*"))
    .map(({ path }) => path.replaceAll("[]", "[0]"));
}

export function useScope(script: Script) {
  const { org } = useOrg();
  const callable = new Set(useSignatures().data?.map(({ reference }) => reference));
  const references = [...new Set(script.stages.map(({ call = "" }) => call))].filter((call) => callable.has(call));
  const queries = useQueries({
    queries: references.map((reference) => api.signatures.get.queryOptions({ input: { org, reference } })),
  });
  const signatureOf = ({ call = "" }: Stage) => queries[references.indexOf(call)]?.data;
  // A stage with a condition may be skipped, so what is bound to it may be absent.
  const byStage = script.stages.map((stage) =>
    ["", ...fieldsOf(stage, signatureOf(stage), script)].map(
      (path) => `${stage.name}${/^(\[|$)/.test(path) ? "" : "."}${path}${stage.when ? "?" : ""}`,
    ),
  );
  const inputs = inputNamesOf(script).map((name) => `input.${name}`);
  return { signatureOf, before: (index: number) => ["input", ...inputs, ...byStage.slice(0, index).flat()] };
}
