import { z } from "zod";
import { writtenTriggersSchema } from "../../catalog/triggers.ts";
import { type ResourceKind, testSchema } from "../../catalog/versions.ts";
import { actorOf } from "../../identity/principal.ts";
import { text } from "../../platform/input.ts";
import { agentFields, agentView, buildAgent } from "../../resources/agents.ts";
import { buildFunction } from "../../resources/functions.ts";
import { type Lookup, warningSchema } from "../../resources/grants.ts";
import { saveResource, testsSchema } from "../../resources/save.ts";
import { buildScript, scriptFields, scriptView, stageSchema } from "../../resources/scripts.ts";
import { testsView } from "../../resources/tests.ts";
import { requireShortCode } from "../../runs/code.ts";
import { ADMINS_AND_TOKENS, orgAction } from "../action.ts";
import { inResource } from "../schemas.ts";
import { lifecycleActions } from "./lifecycle.ts";
import { tryAgent } from "./try-agent.ts";

const inSave = inResource.extend({
  baseVersion: z
    .int()
    .min(0)
    .optional()
    .describe("The version that you edited, or 0 for a new resource. If it is out of date, nothing is saved."),
});

const inSaveOfCalls = inSave.extend({
  keepMistakes: z
    .boolean()
    .optional()
    .describe("Only warn of a wrong input name or a missing await, as when restoring an export"),
});

const saveAction = (kind: ResourceKind) =>
  orgAction("PUT", `/${kind}s/{name}`, `Save a new version of the ${kind}, as a draft`, ADMINS_AND_TOKENS).output(
    z.object({ version: z.number(), warnings: z.array(warningSchema) }),
  );

const agentSchema = z.object({
  instructions: z.string(),
  script: z.string().nullable(),
  triggers: writtenTriggersSchema,
});

const functionSchema = z.object({
  source: z.string(),
  description: z.string().describe("Taken from the comment on the function's default export"),
  inputSchema: z.record(z.string(), z.unknown()).describe("Derived from the type of the function's parameter"),
  tests: z.array(testSchema),
});

const scriptSchema = z.object({
  description: z.string(),
  stages: z.array(stageSchema),
  output: z.unknown().optional(),
  inputSchema: z.record(z.string(), z.unknown()),
  tests: z.array(testSchema),
});

export const agents = {
  ...lifecycleActions("agent", agentSchema, agentView),
  try: tryAgent,
  save: saveAction("agent")
    .input(inSave.extend(agentFields.shape))
    .handler(({ context: { services, principal, org }, input }) =>
      saveResource(services, actorOf(principal), org.id, input, (lookup) => buildAgent(lookup, input)),
    ),
};

export const functions = {
  ...lifecycleActions("function", functionSchema, (snapshot, body) => ({
    ...body,
    tests: testsView(snapshot, body.tests),
  })),
  save: saveAction("function")
    .input(inSaveOfCalls.extend({ source: text(Number.MAX_SAFE_INTEGER), tests: testsSchema }))
    .handler(({ context: { services, principal, org }, input: { source, tests, ...target } }) => {
      requireShortCode(source, services);
      const build = (lookup: Lookup) => buildFunction(lookup, target.name, source, tests);
      return saveResource(services, actorOf(principal), org.id, target, build);
    }),
};

export const scripts = {
  ...lifecycleActions("script", scriptSchema, scriptView),
  save: saveAction("script")
    .input(inSaveOfCalls.extend(scriptFields.shape))
    .handler(({ context: { services, principal, org }, input }) =>
      saveResource(services, actorOf(principal), org.id, input, (lookup) => buildScript(lookup, input)),
    ),
};
