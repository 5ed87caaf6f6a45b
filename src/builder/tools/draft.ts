import { z } from "zod";
import { referenceSchema } from "../../catalog/grants.ts";
import { type WrittenTrigger, writtenTriggersSchema } from "../../catalog/triggers.ts";
import { testSchema } from "../../catalog/versions.ts";
import { invalidField } from "../../platform/errors.ts";
import { identifier, jsonObject } from "../../platform/input.ts";
import { modelTool } from "../../runs/models/tool.ts";
import { handOver } from "../handover.ts";
import { type ToolContext, unlessNotFound } from "../tool-context.ts";
import { shortSample } from "./connect.ts";

const references = z.array(referenceSchema);
const tests = z.array(testSchema).optional().describe("Real inputs. Omit to keep the current version's tests.");

const input = z.strictObject({
  name: identifier,
  baseVersion: z
    .int()
    .min(1)
    .optional()
    .describe(
      "The version that you inspected, if any. If somebody has changed the resource since then, nothing is saved.",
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
      triggers: writtenTriggersSchema
        .optional()
        .describe("Triggers to add, or to replace by name. Each has one of schedule, webhook and poll."),
      removeTriggers: z.array(z.string()).optional(),
    })
    .optional()
    .describe("Changes to the agent's draft, or else to its live version. Omitted fields are unchanged."),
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
type AgentChanges = NonNullable<Input["agent"]>;

/**
 * A save replaces the whole resource. To keep it from overwriting somebody's change, it names a base version: the one
 * that the model saw, or else the one that this tool has just read.
 */
const saveTarget = ({ org }: ToolContext, { name, baseVersion }: Input, current: { version: number } | undefined) => ({
  org,
  name,
  baseVersion: baseVersion ?? current?.version ?? 0,
});

const byName = <Written extends string | { name: string }>(resources: Written[] = []) =>
  new Map<string, Written | string>(
    resources.map((written) => [typeof written === "string" ? written : written.name, written]),
  );

/** Returns the agent's triggers after the changes. A trigger that the changes do not name stays as it is. */
function changeTriggers(current: WrittenTrigger[], { triggers = [], removeTriggers = [] }: AgentChanges) {
  const unknown = removeTriggers.find((removed) => !current.some(({ name }) => name === removed));
  if (unknown !== undefined) throw invalidField("agent.removeTriggers", `the agent has no trigger named ${unknown}`);
  const kept = current.filter(({ name }) => !removeTriggers.includes(name));
  return [...new Map([...kept, ...triggers].map((trigger) => [trigger.name, trigger])).values()];
}

/** Existing grants keep their terms, so that adding one operation never widens another. */
async function saveAgent(context: ToolContext, request: Input, changes: AgentChanges) {
  const { client, org } = context;
  const current = await unlessNotFound(client.agents.get({ org, name: request.name }));
  const { add = [], remove = [], instructions = current?.instructions, script = current?.script } = changes;
  const held = byName(current?.resources);
  for (const reference of add) if (!held.has(reference)) held.set(reference, reference);
  for (const reference of remove)
    if (!held.delete(reference)) throw invalidField("agent.remove", `${request.name} does not hold ${reference}`);
  return client.agents.save({
    ...saveTarget(context, request, current),
    instructions,
    script,
    resources: [...held.values()],
    triggers: changeTriggers(current?.triggers ?? [], changes),
  });
}

async function saveFunction(context: ToolContext, request: Input, code: NonNullable<Input["function"]>) {
  const current = await unlessNotFound(context.client.functions.get({ org: context.org, name: request.name }));
  return context.client.functions.save({ ...saveTarget(context, request, current), tests: current?.tests, ...code });
}

async function saveScript(context: ToolContext, request: Input, script: NonNullable<Input["script"]>) {
  const current = await unlessNotFound(context.client.scripts.get({ org: context.org, name: request.name }));
  const stages = script.stages.map((stage) => {
    const held = byName(current?.stages.find(({ name }) => name === stage.name)?.resources);
    const resources = stage.resources?.map((each) => (typeof each === "string" ? (held.get(each) ?? each) : each));
    return { ...stage, resources };
  });
  const unchanged = { description: current?.description, tests: current?.tests };
  return context.client.scripts.save({ ...saveTarget(context, request, current), ...unchanged, ...script, stages });
}

const giveOneError = () => invalidField("", "Give one of agent, function and script, or discard");

async function save(context: ToolContext, request: Input) {
  if (request.agent) return { area: "agents" as const, ...(await saveAgent(context, request, request.agent)) };
  if (request.function)
    return { area: "functions" as const, ...(await saveFunction(context, request, request.function)) };
  if (request.script) return { area: "scripts" as const, ...(await saveScript(context, request, request.script)) };
  throw giveOneError();
}

export const draft = modelTool({
  name: "draft",
  description:
    "Saves a draft of one new or existing agent, function or script, and tests it: reads are real, and writes are only prepared. A draft has no effect. When it is ready, the result has needsPerson, to make it live.",
  input,
  title: ({ name, agent, script, discard }) =>
    discard ? `Discard the draft of ${name}` : `Draft the ${agent ? "agent" : script ? "script" : "function"} ${name}`,
  async call(context: ToolContext, request) {
    const { client, org } = context;
    const { name, baseVersion, ...parts } = request;
    if (Object.values(parts).filter(Boolean).length > 1) throw giveOneError();
    if (parts.discard) {
      const live = await client[`${parts.discard}s`].discard({ org, name, version: baseVersion });
      return { liveVersion: live.version, draftVersion: null };
    }
    const { area, version, warnings } = await save(context, request);
    const target = { org, name, version };
    // An agent needs no test of its own, unless something that it holds is untested.
    const needsTest = area !== "agents" || (await client.agents.activation(target)).toRun.length > 0;
    const { results = [] } = needsTest ? await client[area].test(target) : {};
    const { changes, limits, triggers, toRun } = await client[area].activation(target);
    return {
      version,
      ...(toRun.length > 0 ? { notReady: toRun } : handOver(context, { for: "go_live", area, name, version })),
      warnings,
      tests: results.map(({ name, passed, reason, output, error }) => ({
        name,
        passed,
        reason,
        output: shortSample(output),
        details: error?.data,
      })),
      changes,
      limits,
      ...(triggers.length > 0 && { triggers }),
    };
  },
});
