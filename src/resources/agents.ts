import { z } from "zod";
import { findResource } from "../catalog/resources.ts";
import { invalidField } from "../platform/errors.ts";
import { identifier, text } from "../platform/input.ts";
import { type Lookup, resolveGrants, resourcesSchema } from "./grants.ts";
import type { Built } from "./save.ts";

export const agentFields = z.strictObject({
  instructions: text(100_000).default(""),
  resources: resourcesSchema,
  script: identifier.nullish(),
});

/** Builds an agent's body from its author's input. */
export async function buildAgent(lookup: Lookup, fields: z.infer<typeof agentFields>): Promise<Built> {
  const { instructions, resources, script = null } = fields;
  if (script !== null && !(await findResource(lookup.db, lookup.snapshot.orgId, "script", script)))
    throw invalidField("script", `${script} does not exist. Save the script first`);
  return { body: { kind: "agent", instructions, script, grants: await resolveGrants(lookup, resources, "resources") } };
}
