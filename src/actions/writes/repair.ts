// Actions on a write that was not sent, or whose outcome is unknown.

import { z } from "zod";
import { actorOf } from "../../identity/principal.ts";
import { reconcile, requeueWrite, settleWrite, writeSchema } from "../../writes/index.ts";
import { deciderAction, deciderOf, inWrite, reasonSchema, viewWrite } from "./view.ts";

export const check = deciderAction(
  "/{writeId}/check",
  "Ask the provider about the outcome of a built-in's unknown write",
)
  .input(inWrite)
  .output(writeSchema)
  .handler(async ({ context, input: { writeId } }) => {
    await reconcile(context.services, context.org.id, writeId, actorOf(context.principal));
    return viewWrite(context, writeId);
  });

export const settle = deciderAction("/{writeId}/settle", "Record the outcome of an unknown write")
  .input(inWrite.extend({ outcome: z.enum(["sent", "failed"]), reason: reasonSchema }))
  .output(writeSchema)
  .handler(async ({ context, input }) => {
    await settleWrite(context.services, deciderOf(context), input);
    return viewWrite(context, input.writeId);
  });

export const requeue = deciderAction(
  "/{writeId}/requeue",
  "Ask for approval again for a cancelled, expired or failed write",
)
  .input(inWrite)
  .output(writeSchema)
  .handler(async ({ context, input: { writeId } }) => {
    await requeueWrite(context.services, deciderOf(context), writeId);
    return viewWrite(context, writeId);
  });
