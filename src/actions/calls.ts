import { z } from "zod";
import { breakSchema } from "../catalog/breaks.ts";
import { referenceSchema } from "../catalog/grants.ts";
import { runResultSchema, waitingForSchema } from "../runs/result.ts";
import { callOnce } from "../runs/start.ts";
import { receiptSchema } from "../writes/index.ts";
import { orgAction } from "./action.ts";
import { callInput, inOrg } from "./schemas.ts";

export const callResultSchema = z.union([
  z.object({
    status: z.literal("succeeded"),
    output: z.unknown(),
    ...runResultSchema.pick({ runId: true, writes: true, planUrl: true, logs: true }).partial().shape,
    ...receiptSchema.pick({ headers: true, file: true, content: true, notes: true, redacted: true }).shape,
    columns: z.array(z.string()).optional().describe("A database's columns in order, if one is named by a number"),
    breaks: z
      .array(breakSchema.omit({ since: true }))
      .optional()
      .describe("Established fields that are missing here, or have another type"),
    paging: z
      .object({
        headers: z.record(z.string(), z.string()),
        nextInput: z.record(z.string(), z.unknown()).optional().describe("The input that gets the next page"),
      })
      .optional(),
  }),
  receiptSchema,
]);

/** A function that waits for a write goes on as a run. */
const waitingSchema = runResultSchema
  .pick({ runId: true, writes: true, planUrl: true, logs: true })
  .extend({ status: z.literal("waiting"), waitingFor: waitingForSchema });

export const call = orgAction("POST", "/calls", "Call an operation or a function. A write is held for a person.", {
  ability: "call",
  tokens: ["agent", "use", "admin"],
})
  .input(inOrg.extend({ operation: referenceSchema, input: callInput }))
  .output(callResultSchema.or(waitingSchema))
  .handler(({ context: { services, org, principal, budgetAccount }, input: { operation, input } }) =>
    callOnce(services, principal, org.id, operation, input, budgetAccount),
  );
