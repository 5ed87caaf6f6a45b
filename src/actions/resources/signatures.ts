import { z } from "zod";
import { referenceSchema } from "../../catalog/grants.ts";
import { classSchema } from "../../kinds/definition.ts";
import { CountersignError } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import { paginate } from "../../platform/store/page.ts";
import { outputFieldsOf } from "../../runs/guide/outputs.ts";
import { search } from "../../runs/guide/search.ts";
import { signaturesOf } from "../../runs/guide/signatures.ts";
import { type Held, heldInputSchema, listAllCallable } from "../../runs/holdings.ts";
import { orgAction } from "../action.ts";
import { inOrg, listOf, paging } from "../schemas.ts";

const rowSchema = z.object({
  reference: z.string().describe("Its name in a list of resources, such as finance.getInvoice"),
  name: z.string().describe("Its name in code, such as api.finance.getInvoice"),
  summary: z.string(),
  class: classSchema.optional(),
  money: z.boolean().optional(),
});

const rowOf = ({ reference, name, summary, operation }: Held) => ({
  reference,
  name,
  summary,
  class: operation?.class,
  money: operation?.money,
});

export const list = orgAction("GET", "/signatures", "List the enabled operations and live functions", {
  ability: "inspect",
  tokens: ["admin"],
})
  .input(inOrg.extend({ ...paging, search: text(200).optional().describe("Returns one page, best first") }))
  .output(listOf(rowSchema))
  .handler(async ({ context: { services, org }, input }) => {
    const snapshot = await services.snapshots.current(org.id);
    const all = listAllCallable(snapshot);
    if (input.search)
      return { items: (await search(snapshot, all, input.search, input.limit)).map(rowOf), nextCursor: null };
    return paginate(all.map(rowOf), input, ({ reference }) => reference);
  });

export const get = orgAction("GET", "/signatures/{reference}", "Show how code calls an operation or a function", {
  ability: "inspect",
  tokens: ["admin"],
})
  .input(inOrg.extend({ reference: referenceSchema }))
  .output(
    rowSchema.extend({
      signature: z.string(),
      inputSchema: z.record(z.string(), z.unknown()),
      outputFields: z
        .array(z.object({ path: z.string(), types: z.array(z.string()) }))
        .describe("For a write: the fields of its output once it is sent"),
    }),
  )
  .handler(async ({ context: { services, org }, input }) => {
    const held = listAllCallable(await services.snapshots.current(org.id)).find(
      ({ reference }) => reference === input.reference,
    );
    if (!held)
      throw new CountersignError("not_found", `${input.reference} is not an enabled operation or a live function.`);
    return {
      ...rowOf(held),
      signature: await signaturesOf(services.store.db, [held]),
      inputSchema: heldInputSchema(held),
      outputFields: await outputFieldsOf(services.store.db, held),
    };
  });
