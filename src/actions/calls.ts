import { z } from "zod";
import { passGate } from "../gate/call.ts";
import { actorOf } from "../identity/principal.ts";
import { receiptSchema } from "../writes/receipt.ts";
import { orgAction } from "./action.ts";
import { callInput, inOrg } from "./schemas.ts";

export const callResultSchema = z.union([
  z.object({
    status: z.literal("succeeded"),
    output: z.unknown(),
    notes: z.array(z.string()).optional(),
    paging: z
      .object({
        headers: z.record(z.string(), z.string()),
        nextInput: z.record(z.string(), z.unknown()).optional().describe("The input that gets the next page"),
      })
      .optional(),
  }),
  receiptSchema,
]);

const referenceSchema = z
  .string()
  .max(300)
  .regex(/^\w+\.[\w$]+$/, "must name a connection and an operation, such as finance.getInvoice");

export const call = orgAction({
  method: "POST",
  path: "/calls",
  summary: "Call an operation. A write is held for a person.",
  ability: "call",
  tokens: ["agent", "use", "admin"],
})
  .input(inOrg.extend({ operation: referenceSchema, input: callInput }))
  .output(callResultSchema)
  .handler(({ context: { gate, org, principal }, input: { operation, input } }) =>
    passGate(gate, {
      orgId: org.id,
      caller: { actor: actorOf(principal), purpose: "call" },
      reference: operation,
      input,
    }),
  );
