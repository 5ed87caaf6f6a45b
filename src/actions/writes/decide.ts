import { z } from "zod";
import type { Person } from "../../identity/principal.ts";
import { id } from "../../platform/input.ts";
import { createPause } from "../../platform/pause.ts";
import { decideWrites, type PersonDecision, type SeenWrite, stopSending, writeSchema } from "../../writes/index.ts";
import type { OrgContext } from "../change.ts";
import { inOrg } from "../schemas.ts";
import { deciderAction, deciderOf, inWrite, reasonSchema, stoppedSchema, viewWrite } from "./view.ts";

const MAX_AT_ONCE = 1000;

async function decideOne(
  context: OrgContext & { principal: Person },
  verdict: PersonDecision["verdict"],
  input: SeenWrite & { reason?: string | undefined },
) {
  const refusal = (
    await decideWrites(context.services, deciderOf(context), [input], { verdict, reason: input.reason })
  ).refusals.get(input);
  if (refusal) throw refusal;
  return viewWrite(context, input.writeId);
}

export const approve = deciderAction("/{writeId}/approve", "Approve a write, and send it")
  .input(
    inWrite.extend({
      digest: id,
      reason: reasonSchema,
      repeat: z.boolean().optional().describe("Required for money, if an identical write was approved or sent"),
      repeatOf: z
        .array(id)
        .max(MAX_AT_ONCE)
        .optional()
        .describe("The writes of `identicalTo` that you saw. If there are more by now, the approval is refused."),
    }),
  )
  .output(writeSchema)
  .handler(({ context, input }) => decideOne(context, "approved", input));

const rejection = inWrite.extend({
  digest: id.optional().describe("Not needed to refuse or revoke"),
  reason: reasonSchema,
});

export const refuse = deciderAction("/{writeId}/refuse", "Refuse a write")
  .input(rejection)
  .output(writeSchema)
  .handler(({ context, input }) => decideOne(context, "refused", input));

export const revoke = deciderAction("/{writeId}/revoke", "Withdraw a write that has not been sent yet")
  .input(rejection)
  .output(writeSchema)
  .handler(({ context, input }) => decideOne(context, "revoked", input));

export const decideMany = deciderAction("/decide", "Approve or refuse many writes")
  .input(
    inOrg.extend({
      verdict: z.enum(["approved", "refused"]),
      writes: z
        .array(z.strictObject({ writeId: id, digest: id }))
        .min(1)
        .max(MAX_AT_ONCE),
      reason: reasonSchema,
      wait: z.boolean().optional().describe("Set to false to be answered before the approved writes are sent"),
    }),
  )
  .output(
    z.object({
      batchId: z.string().optional().describe("Names the writes that this call approved for sending now, if any"),
      results: z.array(
        z.object({
          writeId: z.string(),
          write: writeSchema.optional().describe("With `wait: false`, left out for the writes of the batch"),
          error: writeSchema.shape.error,
        }),
      ),
    }),
  )
  .handler(async ({ context, input: { verdict, writes, reason, wait } }) => {
    const decision = { verdict, reason, wait };
    const { batchId, approved, refusals } = await decideWrites(context.services, deciderOf(context), writes, decision);
    const notShown = new Set(wait === false ? approved.map((write) => write.id) : []);
    const pause = createPause();
    const results = await Array.fromAsync(writes, async (seen) => {
      const { writeId } = seen;
      const error = refusals.get(seen)?.toJSON();
      if (error || notShown.has(writeId)) return { writeId, error };
      // The embedded store answers without a turn of the event loop, so other calls would wait for all the writes.
      await pause();
      return { writeId, write: await viewWrite(context, writeId) };
    });
    return { batchId: approved.length > 0 ? batchId : undefined, results };
  });

export const stop = deciderAction("/stop", "Return approved writes that have not been sent to pending")
  .input(inOrg.extend({ writeIds: z.array(id).min(1).max(MAX_AT_ONCE) }))
  .output(stoppedSchema)
  .handler(async ({ context, input }) => ({
    stopped: await stopSending(context.services, deciderOf(context), { writeIds: input.writeIds }),
  }));
