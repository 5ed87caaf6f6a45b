import { z } from "zod";
import { findResource, MEMBERS } from "../catalog/resources.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { triggersOf, writtenTriggersSchema } from "../catalog/triggers.ts";
import type { AgentBody } from "../catalog/versions.ts";
import { invalidField } from "../platform/errors.ts";
import { identifier, text } from "../platform/input.ts";
import { asWritten } from "../triggers/describe.ts";
import { type Lookup, resolveGrants, resourcesSchema } from "./grants.ts";
import type { Built } from "./save.ts";
import { buildTriggers, checkTriggersAtSave } from "./triggers.ts";

export const agentFields = z.strictObject({
  instructions: text(100_000).default(""),
  resources: resourcesSchema,
  script: identifier.nullish(),
  triggers: writtenTriggersSchema.default([]).describe("What starts the agent by itself, once this version is live"),
});

/** Returns an agent's body with its triggers as their author writes them. */
export const agentView = (snapshot: Snapshot, body: AgentBody) => ({
  ...body,
  triggers: triggersOf(body).map((trigger) => asWritten(snapshot, trigger)),
});

/** Builds an agent's body from its author's input. */
export async function buildAgent(
  lookup: Lookup,
  fields: z.infer<typeof agentFields> & { name: string },
): Promise<Built> {
  const { instructions, resources, script = null } = fields;
  if (script !== null && !(await findResource(lookup.db, lookup.snapshot.orgId, "script", script)))
    throw invalidField("script", `${script} does not exist. Save the script first`);
  if (fields.name === MEMBERS && fields.triggers.length > 0)
    throw invalidField("triggers", `${MEMBERS} stands for people's own assistants, so nothing can start it by itself`);
  const grants = await resolveGrants(lookup, resources, "resources");
  const triggers = await buildTriggers(lookup, grants, fields.triggers);
  const warnings = await checkTriggersAtSave(lookup, { name: fields.name, script, grants }, triggers);
  return { body: { kind: "agent", instructions, script, grants, triggers }, warnings };
}
