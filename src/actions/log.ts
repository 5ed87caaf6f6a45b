import { entryKindSchema, listEntries } from "../log/entries.ts";
import { id, text } from "../platform/input.ts";
import { orgAction } from "./action.ts";
import { entrySchema, inOrg, listOf, pagingByNumber } from "./schemas.ts";

export const list = orgAction({
  method: "GET",
  path: "/log",
  summary: "Read the run log, newest first",
  ability: "audit",
  tokens: ["admin"],
})
  .input(
    inOrg.extend({
      ...pagingByNumber,
      kind: entryKindSchema.optional(),
      outcome: id.optional(),
      writeId: id.optional(),
      runId: id.optional(),
      search: text(200).optional(),
    }),
  )
  .output(listOf(entrySchema))
  .handler(({ context: { gate, org }, input }) => listEntries(gate.store.db, org.id, input));
