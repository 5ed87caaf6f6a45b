import { z } from "zod";
import { allowsMore } from "../../catalog/compare-terms.ts";
import { referenceSchema } from "../../catalog/grants.ts";
import { type WrittenTrigger, writtenTriggersSchema } from "../../catalog/triggers.ts";
import { testSchema } from "../../catalog/versions.ts";
import type { Area } from "../../configuration/schema.ts";
import { invalidField } from "../../platform/errors.ts";
import { identifier, jsonObject } from "../../platform/input.ts";
import { modelTool } from "../../runs/models/tool.ts";
import { handOver } from "../handover.ts";
import { ended } from "../outcome.ts";
import { type ToolContext, unlessNotFound } from "../tool-context.ts";
import { shortSample } from "./connect.ts";
import { changeAgentGrants, changeStageGrants, grantChangeSchema, nameOfEntry } from "./draft-grants.ts";
import { findWaitingProofs, withWaitingProofs } from "./waiting-proofs.ts";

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
  loosen: references
    .default([])
    .describe("The grants whose own terms this may lift or loosen. Only when the person asks."),
  agent: z
    .strictObject({
      add: z
        .array(grantChangeSchema)
        .optional()
        .describe("Grants to add or change, such as finance.getInvoice or functions.compare"),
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
          resources: z.array(grantChangeSchema).optional().describe("Held at that model's stage only."),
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

/** Loads the version that an edit starts from, followed by the live version if that is another. */
async function loadVersions<Found extends { version: number; liveVersion: number | null }>(
  get: (version?: number) => Promise<Found>,
): Promise<Found[]> {
  const current = await unlessNotFound(get());
  if (!current) return [];
  const { version, liveVersion } = current;
  return liveVersion === null || liveVersion === version ? [current] : [current, await get(liveVersion)];
}

/** Returns the agent's triggers after the changes. A trigger that the changes do not name stays as it is. */
function changeTriggers(current: WrittenTrigger[], { triggers = [], removeTriggers = [] }: AgentChanges) {
  const unknown = removeTriggers.find((removed) => !current.some(({ name }) => name === removed));
  if (unknown !== undefined) throw invalidField("agent.removeTriggers", `the agent has no trigger named ${unknown}`);
  const kept = current.filter(({ name }) => !removeTriggers.includes(name));
  return [...new Map([...kept, ...triggers].map((trigger) => [trigger.name, trigger])).values()];
}

async function saveAgent(context: ToolContext, request: Input, changes: AgentChanges) {
  const { client, org } = context;
  const [current, live] = await loadVersions((version) => client.agents.get({ org, name: request.name, version }));
  const { instructions = current?.instructions, script = current?.script } = changes;
  const held = { current: current?.resources ?? [], live: live?.resources ?? [] };
  return client.agents.save({
    ...saveTarget(context, request, current),
    instructions,
    script,
    resources: changeAgentGrants(held, changes, request.loosen),
    triggers: changeTriggers(current?.triggers ?? [], changes),
  });
}

async function saveFunction(context: ToolContext, request: Input, code: NonNullable<Input["function"]>) {
  const current = await unlessNotFound(context.client.functions.get({ org: context.org, name: request.name }));
  return context.client.functions.save({ ...saveTarget(context, request, current), tests: current?.tests, ...code });
}

async function saveScript(context: ToolContext, request: Input, script: NonNullable<Input["script"]>) {
  const { client, org } = context;
  const versions = await loadVersions((version) => client.scripts.get({ org, name: request.name, version }));
  const [current] = versions;
  const stages = changeStageGrants(
    versions.map((each) => each.stages),
    script.stages,
    request.loosen,
  );
  const unchanged = { description: current?.description, tests: current?.tests };
  return client.scripts.save({ ...saveTarget(context, request, current), ...unchanged, ...script, stages });
}

const giveOneError = () => invalidField("", "Give one of agent, function and script, or discard");

async function save(context: ToolContext, request: Input) {
  if (request.agent) return { area: "agents" as const, ...(await saveAgent(context, request, request.agent)) };
  if (request.function)
    return { area: "functions" as const, ...(await saveFunction(context, request, request.function)) };
  if (request.script) return { area: "scripts" as const, ...(await saveScript(context, request, request.script)) };
  throw giveOneError();
}

async function discardDraft({ client, org }: ToolContext, { name, baseVersion }: Input, area: Area) {
  const { draftVersion } = await client[area].get({ org, name });
  const live = await client[area].discard({ org, name, version: baseVersion });
  const unchanged = draftVersion === null && ended("skipped", `${name} has no draft, so nothing was discarded.`);
  return { ...unchanged, liveVersion: live.version, draftVersion: null };
}

/** Tests a draft. An agent needs no test of its own, unless something that it holds is untested. */
async function testDraft({ client }: ToolContext, area: Area, target: { org: string; name: string; version: number }) {
  const needsTest = area !== "agents" || (await client.agents.activation(target)).toRun.length > 0;
  const { results = [] } = needsTest ? await client[area].test(target) : {};
  return results.map(({ name, passed, reason, output, error, writes }) => ({
    name,
    passed,
    reason,
    output: shortSample(output),
    details: error?.data,
    ...(writes.length > 0 && { onlyPrepared: [...new Set(writes.map(({ operation }) => operation))] }),
  }));
}

export const draft = modelTool({
  name: "draft",
  description:
    "Saves a draft of one new or existing agent, function or script, and tests it: reads are real, and writes are only prepared. A draft has no effect. When it is ready, the result has needsPerson, to make it live. A grant keeps the terms that you leave out; each one that you give is replaced whole, and null removes it.",
  input,
  title: ({ name, agent, script, discard }) =>
    discard ? `Discard the draft of ${name}` : `Draft the ${agent ? "agent" : script ? "script" : "function"} ${name}`,
  async call(context: ToolContext, request) {
    const { client, org } = context;
    const { name, baseVersion: _baseVersion, loosen: _loosen, ...parts } = request;
    if (Object.values(parts).filter(Boolean).length > 1) throw giveOneError();
    if (parts.discard) return discardDraft(context, request, `${parts.discard}s`);
    const { area, version, warnings } = await save(context, request);
    const target = { org, name, version };
    const tests = await testDraft(context, area, target);
    const { changes, limits, terms, limitWarnings, triggers, toRun } = await client[area].activation(target);
    const added = new Set(parts.agent?.add?.map(nameOfEntry));
    const touchedTerms = terms.filter(({ resource }) => !parts.agent || added.has(resource));
    const bypasses = limitWarnings.filter((bypass) => !warnings.some(({ message }) => bypass.endsWith(message)));
    const note = [
      `Version ${version} of ${name} is saved, and ${toRun.length > 0 ? "cannot go live yet" : "has no effect until a person makes it live"}.`,
      tests.some(({ passed }) => !passed) && "A test failed.",
      tests.some(({ onlyPrepared }) => onlyPrepared) && "The tests' writes were only prepared.",
      limits.some(({ change }) => change !== "unbound" && allowsMore({ change })) && "It would lift or loosen a limit.",
      limits.some(({ change }) => change === "unbound") &&
        "A function calls an operation that has terms, and terms do not bind a function's calls: ask the person to check its source.",
    ];
    const proofs = await findWaitingProofs(
      context,
      toRun.map((blocker) => blocker.name),
    );
    const notReady = toRun.map((blocker) => ({ ...blocker, advice: proofs.get(blocker.name) ?? blocker.advice }));
    return withWaitingProofs(proofs, {
      ...(toRun.length > 0 ? { notReady } : handOver(context, { for: "go_live", area, name, version })),
      ...ended("drafted", note.filter(Boolean).join(" ")),
      version,
      warnings: [...warnings, ...bypasses.map((message) => ({ code: "avoidable_terms", message }))],
      tests,
      changes,
      limits,
      ...(touchedTerms.length > 0 && { terms: touchedTerms }),
      ...(triggers.length > 0 && { triggers }),
    });
  },
});
