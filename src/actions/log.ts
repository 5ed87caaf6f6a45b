import { z } from "zod";
import { actorSchema } from "../identity/principal.ts";
import { answersSchema, entryKindSchema, listEntries } from "../log/entries.ts";
import { id, text } from "../platform/input.ts";
import { orgAction } from "./action.ts";
import { inOrg, listOf, pagingByNumber, time } from "./schemas.ts";

const entry = z.object({
  id: z.number(),
  at: time,
  kind: entryKindSchema,
  action: z.string(),
  actor: actorSchema,
  subject: z.string().describe("The operation, or whatever was changed"),
  outcome: z.string(),
  answers: answersSchema.nullable(),
  durationMs: z.number().nullable(),
  runId: z.string().nullable(),
  writeId: z.string().nullable(),
  detail: z.record(z.string(), z.unknown()),
});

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
      search: text(200).optional(),
    }),
  )
  .output(listOf(entry))
  .handler(({ context: { gate, org }, input }) => listEntries(gate.store.db, org.id, input));
