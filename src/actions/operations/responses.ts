// An operation's recorded shape, its contract breaks and its recent responses.

import { z } from "zod";
import { changeOperation } from "../../connections/operations/change.ts";
import { ruleOnBreak, shapeFieldSchema, viewKeeping, viewResponses } from "../../connections/operations/responses.ts";
import { breakViewSchema, operationDetailSchema } from "../../connections/operations/view.ts";
import { updateOrganization } from "../../identity/organizations.ts";
import { text } from "../../platform/input.ts";
import { time } from "../../platform/time.ts";
import { eraseSamples, sampleOutcomeSchema } from "../../shapes/samples.ts";
import { ADMINS, ADMINS_AND_TOKENS, orgAction, personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { inOperation, inOrg } from "../schemas.ts";
import { OPERATION } from "./path.ts";

const keepingSchema = z.object({
  enabled: z.boolean().describe("Whether responses are kept. Shapes always are."),
  retentionDays: z.number(),
});

export const responses = orgAction(
  "GET",
  `${OPERATION}/responses`,
  "Show an operation's shape and its recent responses",
  ADMINS_AND_TOKENS,
)
  .input(inOperation)
  .output(
    keepingSchema.extend({
      shape: z.array(shapeFieldSchema),
      breaks: z.array(breakViewSchema),
      samples: z.record(sampleOutcomeSchema, z.array(z.object({ at: time, body: z.unknown() }))),
      proof: z
        .object({ version: z.number().describe("The operation's version at that proof"), output: z.unknown() })
        .optional()
        .describe("For a write: what is kept of its proof's output, for tests"),
    }),
  )
  .handler(({ context: { services, org }, input }) => viewResponses(services, org.id, input));

export const eraseResponses = orgAction(
  "DELETE",
  `${OPERATION}/responses`,
  "Erase an operation's recent responses",
  ADMINS_AND_TOKENS,
)
  .input(inOperation)
  .output(operationDetailSchema)
  .handler(async ({ context: { services, principal, org }, input }) => {
    await services.watch.flush();
    return changeOperation(services, principal, org.id, input, async (tx, { id }, log) => {
      await eraseSamples(tx, id);
      await log("responses.erase");
    });
  });

export const keeping = orgAction(
  "GET",
  "/response-samples",
  "Show whether recent responses are kept",
  ADMINS_AND_TOKENS,
)
  .input(inOrg)
  .output(keepingSchema)
  .handler(({ context: { services, org } }) => viewKeeping(services, org.id));

export const setKeeping = orgAction(
  "PUT",
  "/response-samples",
  "Turn the keeping of recent responses on or off",
  ADMINS_AND_TOKENS,
)
  .input(inOrg.extend({ enabled: z.boolean() }))
  .output(keepingSchema)
  .handler(async ({ context, input: { enabled } }) => {
    await context.services.watch.flush();
    await change(context, async (tx, log) => {
      await updateOrganization(tx, context.org.id, { keepsResponses: enabled });
      await log("responses.keep", context.org.name, { enabled });
    });
    return viewKeeping(context.services, context.org.id);
  });

export const acceptShape = personOrgAction(
  "POST",
  `${OPERATION}/accept-shape`,
  "Mark a broken field as optional, nullable or permanently changed",
  ADMINS,
)
  .input(inOperation.extend({ path: text(20_000), as: z.enum(["optional", "nullable", "changed"]) }))
  .output(operationDetailSchema)
  .handler(({ context: { services, principal, org }, input }) => ruleOnBreak(services, principal, org.id, input));
