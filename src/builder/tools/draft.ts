import { z } from "zod";
import { referenceSchema } from "../../actions/schemas.ts";
import { testSchema } from "../../catalog/versions.ts";
import { invalidInput } from "../../platform/errors.ts";
import { identifier, jsonObject } from "../../platform/input.ts";
import { modelTool } from "../../runs/models/tool.ts";
import { handOver } from "../handover.ts";
import { orNothing, type Workbench } from "../workbench.ts";
import { sampleOf } from "./connect.ts";

const references = z.array(referenceSchema);
const tests = z.array(testSchema).optional().describe("Real inputs. Left out, the newest version's are kept.");

const input = z.strictObject({
  name: identifier,
  agent: z
    .strictObject({
      add: references.optional().describe("Such as finance.getInvoice or functions.compare"),
      remove: references.optional(),
      instructions: z.string().optional(),
      script: identifier.nullish(),
    })
    .optional()
    .describe("Changes to the agent's newest version. What is left out stays as it is."),
  function: z
    .strictObject({
      source: z
        .string()
        .describe(
          "TypeScript: `export default async function (input: {id: string}) { return api.finance.getInvoice(input); }`, with no import or network",
        ),
      tests,
    })
    .optional(),
  script: z
    .strictObject({
      description: z.string().optional(),
      stages: z.array(
        z.strictObject({
          name: identifier,
          when: z.string().optional().describe("One binding, such as {{compare.differs}}"),
          call: referenceSchema.optional(),
          input: jsonObject
            .optional()
            .describe('With call. Bindings start at input or an earlier stage: {"id": "{{input.invoice}}"}'),
          instructions: z.string().optional().describe("For a model's stage, instead of call"),
          resources: z
            .array(z.union([referenceSchema, z.looseObject({ name: referenceSchema })]))
            .optional()
            .describe("Held at that model's stage only"),
        }),
      ),
      output: z.unknown().optional(),
      tests,
    })
    .optional(),
});

/** The terms of a grant that stays are kept, so that adding one operation never widens another. */
async function saveAgent(
  { client, org }: Workbench,
  name: string,
  changes: NonNullable<z.infer<typeof input>["agent"]>,
) {
  const newest = await orNothing(client.agents.get({ org, name }));
  const { add = [], remove = [], instructions = newest?.instructions, script = newest?.script } = changes;
  const held = new Map(
    newest?.resources.map((written) => [typeof written === "string" ? written : written.name, written]),
  );
  for (const reference of add) if (!held.has(reference)) held.set(reference, reference);
  for (const reference of remove)
    if (!held.delete(reference))
      throw invalidInput([{ path: "agent.remove", message: `${name} does not hold ${reference}` }]);
  return client.agents.save({ org, name, instructions, script, resources: [...held.values()] });
}

async function save(bench: Workbench, { name, ...given }: z.infer<typeof input>) {
  const { client, org } = bench;
  const { agent, function: code, script } = given;
  const only = Object.values(given).filter(Boolean).length === 1;
  if (only && agent) return { area: "agents" as const, ...(await saveAgent(bench, name, agent)) };
  if (only && code) {
    const kept = code.tests ?? (await orNothing(client.functions.get({ org, name })))?.tests;
    return { area: "functions" as const, ...(await client.functions.save({ org, name, ...code, tests: kept })) };
  }
  if (!only || !script) throw invalidInput([{ path: "", message: "Give one of agent, function and script" }]);
  const newest = await orNothing(client.scripts.get({ org, name }));
  const whole = { description: newest?.description, tests: newest?.tests, ...script };
  return { area: "scripts" as const, ...(await client.scripts.save({ org, name, ...whole })) };
}

export const draft = modelTool({
  name: "draft",
  description:
    "Saves a new version of one agent, function or script, which may be new itself, and tests it: reads are real, and writes are only prepared. A draft has no effect. When it is ready, the result has needsPerson, to make it live.",
  input,
  title: ({ name, agent, script }) => `Draft the ${agent ? "agent" : script ? "script" : "function"} ${name}`,
  async call(bench: Workbench, given) {
    const { client, org } = bench;
    const { area, version, warnings } = await save(bench, given);
    const named = { org, name: given.name, version };
    // An agent needs no test of its own, unless something that it holds is untested.
    const needsTest = area !== "agents" || (await client.agents.activation(named)).toRun.length > 0;
    const { results = [] } = needsTest ? await client[area].test(named) : {};
    const { changes, toRun } = await client[area].activation(named);
    return {
      version,
      ...(toRun.length > 0
        ? { notReady: toRun }
        : handOver(bench, { for: "go_live", area, name: given.name, version })),
      warnings,
      tests: results.map(({ name, passed, reason, output, error }) => ({
        name,
        passed,
        reason,
        output: sampleOf(output),
        details: error?.data,
      })),
      changes,
    };
  },
});
