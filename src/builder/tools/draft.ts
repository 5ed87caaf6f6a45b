import { z } from "zod";
import { referenceSchema } from "../../catalog/grants.ts";
import { testSchema } from "../../catalog/versions.ts";
import { invalidInput } from "../../platform/errors.ts";
import { identifier, jsonObject } from "../../platform/input.ts";
import { modelTool } from "../../runs/models/tool.ts";
import { handOver } from "../handover.ts";
import { orNothing, type Workbench } from "../workbench.ts";
import { sampleOf } from "./connect.ts";

const references = z.array(referenceSchema);
const tests = z.array(testSchema).optional().describe("Real inputs. Left out, the current version's are kept.");

const input = z.strictObject({
  name: identifier,
  baseVersion: z
    .int()
    .min(1)
    .optional()
    .describe(
      "When you change what you have inspected, the version that you saw. If somebody has changed it since, nothing is saved.",
    ),
  discard: z
    .enum(["agent", "function", "script"])
    .optional()
    .describe("Instead of saving, discards the draft of this kind. Only when the person asks."),
  agent: z
    .strictObject({
      add: references.optional().describe("Such as finance.getInvoice or functions.compare"),
      remove: references.optional(),
      instructions: z.string().optional(),
      script: identifier.nullish(),
    })
    .optional()
    .describe("Changes to the agent's draft, or else to its live version. What is left out stays as it is."),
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
            .describe("Held at that model's stage only. A plain name keeps the terms that it has at this stage."),
        }),
      ),
      output: z.unknown().optional(),
      tests,
    })
    .optional(),
});

type Input = z.infer<typeof input>;

/** A save replaces the whole, so it names the version that the model saw, or else the one that was read to make it. */
const targetOf = ({ org }: Workbench, { name, baseVersion }: Input, current: { version: number } | undefined) => ({
  org,
  name,
  baseVersion: baseVersion ?? current?.version ?? 0,
});

const byName = <Written extends string | { name: string }>(resources: Written[] = []) =>
  new Map<string, Written | string>(
    resources.map((written) => [typeof written === "string" ? written : written.name, written]),
  );

/** The terms of a grant that stays are kept, so that adding one operation never widens another. */
async function saveAgent(bench: Workbench, given: Input, changes: NonNullable<Input["agent"]>) {
  const { client, org } = bench;
  const current = await orNothing(client.agents.get({ org, name: given.name }));
  const { add = [], remove = [], instructions = current?.instructions, script = current?.script } = changes;
  const held = byName(current?.resources);
  for (const reference of add) if (!held.has(reference)) held.set(reference, reference);
  for (const reference of remove)
    if (!held.delete(reference))
      throw invalidInput([{ path: "agent.remove", message: `${given.name} does not hold ${reference}` }]);
  return client.agents.save({
    ...targetOf(bench, given, current),
    instructions,
    script,
    resources: [...held.values()],
  });
}

async function saveFunction(bench: Workbench, given: Input, code: NonNullable<Input["function"]>) {
  const current = await orNothing(bench.client.functions.get({ org: bench.org, name: given.name }));
  return bench.client.functions.save({ ...targetOf(bench, given, current), tests: current?.tests, ...code });
}

async function saveScript(bench: Workbench, given: Input, script: NonNullable<Input["script"]>) {
  const current = await orNothing(bench.client.scripts.get({ org: bench.org, name: given.name }));
  const stages = script.stages.map((stage) => {
    const held = byName(current?.stages.find(({ name }) => name === stage.name)?.resources);
    const resources = stage.resources?.map((each) => (typeof each === "string" ? (held.get(each) ?? each) : each));
    return { ...stage, resources };
  });
  const kept = { description: current?.description, tests: current?.tests };
  return bench.client.scripts.save({ ...targetOf(bench, given, current), ...kept, ...script, stages });
}

const giveOne = () => invalidInput([{ path: "", message: "Give one of agent, function and script, or discard" }]);

async function save(bench: Workbench, given: Input) {
  if (given.agent) return { area: "agents" as const, ...(await saveAgent(bench, given, given.agent)) };
  if (given.function) return { area: "functions" as const, ...(await saveFunction(bench, given, given.function)) };
  if (given.script) return { area: "scripts" as const, ...(await saveScript(bench, given, given.script)) };
  throw giveOne();
}

export const draft = modelTool({
  name: "draft",
  description:
    "Saves a new version of one agent, function or script, which may be new itself, and tests it: reads are real, and writes are only prepared. A draft has no effect. When it is ready, the result has needsPerson, to make it live.",
  input,
  title: ({ name, agent, script, discard }) =>
    discard ? `Discard the draft of ${name}` : `Draft the ${agent ? "agent" : script ? "script" : "function"} ${name}`,
  async call(bench: Workbench, given) {
    const { client, org } = bench;
    const { name, baseVersion, ...asked } = given;
    if (Object.values(asked).filter(Boolean).length > 1) throw giveOne();
    if (asked.discard) {
      const live = await client[`${asked.discard}s`].discard({ org, name, version: baseVersion });
      return { liveVersion: live.version, draftVersion: null };
    }
    const { area, version, warnings } = await save(bench, given);
    const named = { org, name, version };
    // An agent needs no test of its own, unless something that it holds is untested.
    const needsTest = area !== "agents" || (await client.agents.activation(named)).toRun.length > 0;
    const { results = [] } = needsTest ? await client[area].test(named) : {};
    const { changes, limits, toRun } = await client[area].activation(named);
    return {
      version,
      ...(toRun.length > 0 ? { notReady: toRun } : handOver(bench, { for: "go_live", area, name, version })),
      warnings,
      tests: results.map(({ name, passed, reason, output, error }) => ({
        name,
        passed,
        reason,
        output: sampleOf(output),
        details: error?.data,
      })),
      changes,
      limits,
    };
  },
});
