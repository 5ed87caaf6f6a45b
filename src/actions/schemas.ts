// Schemas that the inputs and outputs of many actions share.

import { z } from "zod";
import { actorSchema } from "../identity/principal.ts";
import { answersSchema, entryKindSchema } from "../log/entry-schema.ts";
import { id, identifier, jsonObject, slug, text } from "../platform/input.ts";
import { time } from "../platform/time.ts";

export const inOrg = z.strictObject({ org: id.describe("The organization's name") });
export const inConnection = inOrg.extend({ connection: slug });
export const inOperation = inConnection.extend({ operation: identifier });
export const inResource = inOrg.extend({ name: identifier });
export const inAgent = inOrg.extend({ agent: identifier });

const MAX_PAGE = 1000;
export const wholeNumber = z.coerce
  .number<number>()
  .int()
  .min(1)
  .max(2 ** 31 - 1);
const limit = wholeNumber.max(MAX_PAGE).default(100);

/** The input fields of a paged list whose cursor is text. */
export const paging = { limit, cursor: text(300).optional() };
/** The input fields of a paged list whose cursor is a number. */
export const pagingByNumber = {
  limit,
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, "is not a cursor of this list")
    .transform(Number)
    .optional(),
};

export const listOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), nextCursor: z.string().nullable() });

export const callInput = jsonObject.default({});

/** The output of an action that has nothing to return. */
export const done = z.object({ done: z.literal(true) });
export const DONE = { done: true } as const;

/** A log entry as the API shows it. */
export const entrySchema = z.object({
  id: z.number(),
  at: time,
  kind: entryKindSchema,
  action: z.string(),
  actor: actorSchema,
  subject: z.string().describe("The operation that was called, or the thing that was changed"),
  outcome: z.string(),
  answers: answersSchema.nullable(),
  durationMs: z.number().nullable(),
  runId: z.string().nullable(),
  writeId: z.string().nullable(),
  detail: z.record(z.string(), z.unknown()),
});
