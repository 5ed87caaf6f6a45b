import { z } from "zod";
import { id } from "../../platform/input.ts";
import type { PersonDecision } from "../../writes/write.ts";
import { personOrgAction } from "../action.ts";
import { inOrg } from "../schemas.ts";
import { decide, type PersonContext, type Seen, stopSending } from "./decisions.ts";
import { inWrite, reasonSchema, viewWrite, writeSchema } from "./view.ts";

const MAX_AT_ONCE = 1000;

async function decideAlone(
  context: PersonContext,
  verdict: PersonDecision["verdict"],
  input: Seen & { reason?: string | undefined },
) {
  const refusal = (await decide(context, verdict, [input], input.reason)).get(input);
  if (refusal) throw refusal;
  return viewWrite(context, input.writeId);
}

export const approve = personOrgAction({
  method: "POST",
  path: "/writes/{writeId}/approve",
  summary: "Approve a write, and send it",
  ability: "decide",
})
  .input(
    inWrite.extend({
      digest: id,
      reason: reasonSchema,
      repeat: z.boolean().optional().describe("Needed for money, if an identical write was approved or sent"),
      repeatOf: z
        .array(id)
        .max(MAX_AT_ONCE)
        .optional()
        .describe("The writes of `identicalTo` that you saw. If another has joined them, the repeat is refused."),
    }),
  )
  .output(writeSchema)
  .handler(({ context, input }) => decideAlone(context, "approved", input));

const no = inWrite.extend({ digest: id.optional().describe("Not needed to say no"), reason: reasonSchema });

export const refuse = personOrgAction({
  method: "POST",
  path: "/writes/{writeId}/refuse",
  summary: "Refuse a write",
  ability: "decide",
})
  .input(no)
  .output(writeSchema)
  .handler(({ context, input }) => decideAlone(context, "refused", input));

export const revoke = personOrgAction({
  method: "POST",
  path: "/writes/{writeId}/revoke",
  summary: "Withdraw a write that has not left yet",
  ability: "decide",
})
  .input(no)
  .output(writeSchema)
  .handler(({ context, input }) => decideAlone(context, "revoked", input));

export const decideMany = personOrgAction({
  method: "POST",
  path: "/writes/decide",
  summary: "Approve or refuse many writes",
  ability: "decide",
})
  .input(
    inOrg.extend({
      verdict: z.enum(["approved", "refused"]),
      writes: z
        .array(z.strictObject({ writeId: id, digest: id }))
        .min(1)
        .max(MAX_AT_ONCE),
      reason: reasonSchema,
    }),
  )
  .output(
    z.object({
      results: z.array(
        z.object({ writeId: z.string(), write: writeSchema.optional(), error: writeSchema.shape.error }),
      ),
    }),
  )
  .handler(async ({ context, input: { verdict, writes, reason } }) => {
    const refusals = await decide(context, verdict, writes, reason);
    const results = await Array.fromAsync(writes, async (seen) => {
      const { writeId } = seen;
      const error = refusals.get(seen)?.toJSON();
      return error ? { writeId, error } : { writeId, write: await viewWrite(context, writeId) };
    });
    return { results };
  });

export const stop = personOrgAction({
  method: "POST",
  path: "/writes/stop",
  summary: "Put approved writes that have not left back to wait",
  ability: "decide",
})
  .input(inOrg.extend({ writeIds: z.array(id).min(1).max(MAX_AT_ONCE) }))
  .output(z.object({ stopped: z.array(z.string()).describe("The others were not approved, or have left") }))
  .handler(async ({ context, input }) => ({ stopped: await stopSending(context, input.writeIds) }));
