import { z } from "zod";
import { byKey, referenceSchema } from "../catalog/grants.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import type { ScriptBody, Stage, Test } from "../catalog/versions.ts";
import { lineageOfScript } from "../impact/lineage/of-script.ts";
import { CONDITION, listBindings } from "../platform/binding-syntax.ts";
import { invalidField } from "../platform/errors.ts";
import { identifier, text } from "../platform/input.ts";
import type { JsonObject } from "../platform/json.ts";
import { didYouMean } from "../platform/spelling.ts";
import { callsOfStages, checkInputs } from "./call-check.ts";
import { getGrant, grantKeyResolver, type Lookup, resolveGrants, resourcesSchema, toResourceEntry } from "./grants.ts";
import { type Built, testsSchema } from "./save.ts";
import { resolveTests, testsView } from "./tests.ts";

const MAX_STAGES = 100;
/** An expression would be taken for a key, and would never find anything. */
const OPERATOR = /[=!]=|&&|\|\||\?\?| [<>]=? /;

export const stageSchema = z.strictObject({
  name: identifier.refine((name) => name !== "input" && name !== "__proto__", "is reserved"),
  when: text(500)
    .trim()
    .regex(CONDITION, "must be one binding, such as {{compare.differs}}, with ! before it for the opposite")
    .optional(),
  call: referenceSchema.optional().describe("The operation or function to call. Not for a model's stage."),
  input: z.unknown().optional(),
  instructions: text(100_000).optional(),
  resources: resourcesSchema.optional().describe("Held at this stage only"),
});
type StageInput = z.infer<typeof stageSchema>;

function checkBindings(template: unknown, known: string[], path: string): void {
  const bindings = listBindings(template);
  const compared = bindings.flatMap(({ keys }) => keys).find((key) => OPERATOR.test(key));
  if (compared !== undefined)
    throw invalidField(
      path,
      `a binding is only a path, and cannot work out ${compared}. Do that in a function, and bind its output`,
    );
  const [first] = bindings.find(({ keys }) => !known.includes(keys[0] ?? ""))?.keys.concat("") ?? [];
  if (first === undefined) return;
  throw invalidField(
    path,
    `a binding starts with "${first}", which is neither input nor an earlier stage.${didYouMean(first, known)}`,
  );
}

function checkStage({ name, when, call, input, instructions, resources }: StageInput, earlier: string[], path: string) {
  const refuse = (message: string) => invalidField(path, message);
  if (earlier.includes(name)) throw refuse(`two stages are named ${name}`);
  if (call ? instructions !== undefined || resources !== undefined : !instructions?.trim() || input !== undefined)
    throw refuse(`${name} needs either a call with its input, or instructions with their resources`);
  checkBindings([when, input, instructions], earlier, path);
}

/** Checks a script's stages and bindings. It needs no organization, so the command line can run it offline. */
export function checkScript({ stages, output }: { stages: StageInput[]; output?: unknown }): void {
  const names = ["input", ...stages.map((stage) => stage.name)];
  for (const [index, stage] of stages.entries()) checkStage(stage, names.slice(0, index + 1), `stages.${index}`);
  checkBindings(output, names, "output");
}

async function buildStage(lookup: Lookup, written: StageInput, path: string): Promise<Stage> {
  const { name, when, call, input, instructions, resources } = written;
  if (!call)
    return { name, when, instructions, grants: await resolveGrants(lookup, resources ?? [], `${path}.resources`) };
  const grant = await getGrant(lookup, call, `${path}.call`);
  return { name, when, call: grant, input, grants: [grant] };
}

/** Derives a script's input schema: the fields come from its bindings, and their types from its tests. */
function deriveInputSchema(template: unknown, tests: Test[]): JsonObject {
  const asked = listBindings(template).flatMap(({ keys: [root, key], optional }) =>
    root === "input" && key !== undefined ? [{ key, optional }] : [],
  );
  function schemaOf(key: string) {
    const example = tests.map(({ input }) => input[key]).find((value) => value != null);
    return example === undefined ? {} : { type: Array.isArray(example) ? "array" : typeof example };
  }
  return {
    type: "object",
    properties: Object.fromEntries(asked.map(({ key }) => [key, schemaOf(key)])),
    required: [...new Set(asked.filter(({ optional }) => !optional).map(({ key }) => key))],
  };
}

/** Returns a script's body as its author writes it, with names in place of grants. */
export const scriptView = (snapshot: Snapshot, body: ScriptBody) => ({
  ...body,
  tests: testsView(snapshot, body.tests),
  stages: body.stages.map(({ call, grants, ...stage }) =>
    call
      ? { ...stage, call: referenceOf(snapshot, call) }
      : { ...stage, resources: grants.map((grant) => toResourceEntry(snapshot, grant)) },
  ),
});

export const scriptFields = z.strictObject({
  description: text(2000).default(""),
  stages: z.array(stageSchema).min(1).max(MAX_STAGES),
  output: z.unknown().optional().describe("May contain bindings. Defaults to the last stage's output."),
  tests: testsSchema,
});

/** Builds a script's body from its author's input. */
export async function buildScript(lookup: Lookup, fields: z.infer<typeof scriptFields>): Promise<Built> {
  const { description, output } = fields;
  checkScript(fields);
  const tests = await resolveTests(lookup, fields.tests);
  const stages = await Array.fromAsync(fields.stages, (stage, index) => buildStage(lookup, stage, `stages.${index}`));
  const grants = [...byKey(stages.flatMap((stage) => stage.grants)).values()];
  const templates = [stages.map(({ when, input, instructions }) => [when, input, instructions]), output];
  const inputSchema = deriveInputSchema(templates, tests);
  const lineage = lineageOfScript({ stages: fields.stages, output }, grantKeyResolver(lookup.snapshot, grants));
  const mistakes = await checkInputs(lookup, callsOfStages(lookup.snapshot, stages));
  return { body: { lineage, kind: "script", description, stages, output, tests, grants, inputSchema }, mistakes };
}
