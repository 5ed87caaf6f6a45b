import { z } from "zod";
import { environmentSchema } from "../../catalog/endpoints.ts";
import { referenceSchema } from "../../catalog/grants.ts";
import { nameOf } from "../../catalog/versions.ts";
import { actorOf } from "../../identity/principal.ts";
import { invalidField } from "../../platform/errors.ts";
import { identifier, jsonObject } from "../../platform/input.ts";
import { runResultSchema } from "../../runs/result.ts";
import { startTry } from "../../runs/try-agent.ts";
import { ADMINS_AND_TOKENS, orgAction } from "../action.ts";
import { inResource, wholeNumber } from "../schemas.ts";

const MAX_CALLS = 20;

/** What to try. The Builder's tool takes the same fields. */
export const tryFields = {
  calls: z
    .array(z.strictObject({ operation: referenceSchema, input: jsonObject.default({}) }))
    .min(1)
    .max(MAX_CALLS)
    .optional()
    .describe("Calls to make in order. Each gets its own outcome."),
  code: z.string().optional().describe("The body of an async TypeScript function"),
  input: jsonObject.optional().describe("Without calls or code, the agent runs on this input"),
  stage: identifier.optional().describe("With calls or code: the stage of its script to be at"),
  environment: environmentSchema.optional(),
};

export const tryAgent = orgAction(
  "POST",
  "/agents/{name}/try",
  "Try a version of the agent as a test. Reads are real, and writes are only prepared.",
  ADMINS_AND_TOKENS,
)
  .input(
    inResource.extend({
      version: wholeNumber.optional().describe("Defaults to the draft, or else to the live version"),
      ...tryFields,
      wait: z.boolean().default(true).describe("false returns `running` at once"),
    }),
  )
  .output(
    runResultSchema.extend({
      version: z.number(),
      drafts: z
        .array(z.object({ name: z.string(), version: z.number() }))
        .describe("The drafts of its script and functions that were used in place of live versions"),
    }),
  )
  .handler(async ({ context: { services, principal, org }, input: request }) => {
    const { calls, code, input, stage, environment } = request;
    if (calls && (code !== undefined || input)) throw invalidField("calls", "cannot be given with code or input");
    if (stage !== undefined && !calls && code === undefined)
      throw invalidField("stage", "can be given only with calls or code");
    const caller = { actor: actorOf(principal), purpose: "test", environment } as const;
    const tester = { services, principal: undefined, caller, snapshot: await services.snapshots.current(org.id) };
    const { agent, drafts, ...result } = await startTry(tester, request);
    return {
      ...result,
      version: agent.version,
      drafts: drafts.map((draft) => ({ name: nameOf(draft), version: draft.version })),
    };
  });
