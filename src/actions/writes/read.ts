import { z } from "zod";
import { id } from "../../platform/input.ts";
import { countWrites, pageWrites } from "../../writes/queries.ts";
import { statusSchema } from "../../writes/write.ts";
import { orgAction, personOrgAction } from "../action.ts";
import { inOrg, listOf, pagingByNumber } from "../schemas.ts";
import { inWrite, scopeOf, viewWrite, writeSchema, writeView } from "./view.ts";

export const list = orgAction({
  method: "GET",
  path: "/writes",
  summary: "List writes, newest first",
  ability: "decide",
  tokens: ["agent", "use", "admin"],
})
  .input(inOrg.extend({ ...pagingByNumber, status: statusSchema.optional(), runId: id.optional() }))
  .output(listOf(writeSchema))
  .handler(async ({ context, input }) => {
    const page = await pageWrites(context.gate.store.db, scopeOf(context), input);
    const snapshot = await context.gate.snapshots.current(context.org.id);
    return { ...page, items: await Array.fromAsync(page.items, (write) => writeView(context, snapshot, write)) };
  });

export const get = orgAction({
  method: "GET",
  path: "/writes/{writeId}",
  summary: "Show a write",
  ability: "decide",
  tokens: ["agent", "use", "admin"],
})
  .input(inWrite)
  .output(writeSchema)
  .handler(({ context, input }) => viewWrite(context, input.writeId, { whole: true }));

export const inbox = personOrgAction({
  method: "GET",
  path: "/inbox",
  summary: "Count the writes that need a person",
  ability: "decide",
})
  .input(inOrg)
  .output(z.object({ pending: z.number(), approved: z.number(), unknown: z.number() }))
  .handler(async ({ context }) => ({
    pending: await countWrites(context.gate.store.db, scopeOf(context), ["pending"]),
    approved: await countWrites(context.gate.store.db, scopeOf(context), ["approved"]),
    unknown: await countWrites(context.gate.store.db, scopeOf(context), ["unknown"]),
  }));
