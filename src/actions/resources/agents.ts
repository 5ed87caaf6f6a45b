import { z } from "zod";
import { findResource } from "../../catalog/resources.ts";
import { invalidInput } from "../../platform/errors.ts";
import { identifier, text } from "../../platform/input.ts";
import { grantsFrom, resourcesSchema } from "./grants.ts";
import { lifecycleOf } from "./lifecycle.ts";
import { inSave, save, saveAction } from "./save.ts";

export const agentFields = z.strictObject({
  instructions: text(100_000).default(""),
  resources: resourcesSchema,
  script: identifier.nullish(),
});

export const agents = {
  ...lifecycleOf(
    "agent",
    z.object({ instructions: z.string(), script: z.string().nullable() }),
    (_snapshot, body) => body,
  ),
  save: saveAction("agent")
    .input(inSave.extend(agentFields.shape))
    .handler(({ context, input: { instructions, resources, script = null, ...target } }) =>
      save(context, target, async (lookup) => {
        if (script !== null && !(await findResource(lookup.db, context.org.id, "script", script)))
          throw invalidInput([{ path: "script", message: `${script} does not exist. Save the script first` }]);
        return {
          body: { kind: "agent", instructions, script, grants: await grantsFrom(lookup, resources, "resources") },
        };
      }),
    ),
};
