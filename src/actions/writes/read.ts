import { z } from "zod";
import { id } from "../../platform/input.ts";
import { withRunStatus } from "../../runs/follow.ts";
import { runStatusSchema } from "../../runs/record.ts";
import {
  countWrites,
  getFileOfWrite,
  getWrite,
  pageWrites,
  statusSchema,
  viewsOfWrites,
  waitForOutcome,
  writeSchema,
} from "../../writes/index.ts";
import { type Access, orgAction, personOrgAction, readmit } from "../action.ts";
import { waitEnd, waitSecondsInQuery } from "../long-poll.ts";
import { inOrg, listOf, pagingByNumber } from "../schemas.ts";
import { inWrite, scopeOf, viewWrite } from "./view.ts";

const READERS: Access = { ability: "decide", tokens: ["agent", "use", "admin"] };

const writeInRunSchema = writeSchema.extend({
  runStatus: runStatusSchema.optional().describe("The status of the run that made it"),
});

export const list = orgAction("GET", "/writes", "List writes, newest first", READERS)
  .input(
    inOrg.extend({ ...pagingByNumber, status: statusSchema.optional(), runId: id.optional(), batchId: id.optional() }),
  )
  .output(listOf(writeInRunSchema))
  .handler(async ({ context, input }) => {
    const page = await pageWrites(context.services.store.db, scopeOf(context), input);
    const snapshot = await context.services.snapshots.current(context.org.id);
    const views = await viewsOfWrites(context.services, snapshot, context.principal, page.items);
    return { ...page, items: await withRunStatus(context.services.store.db, views) };
  });

export const get = orgAction("GET", "/writes/{writeId}", "Show a write, or wait for its outcome", READERS)
  .input(inWrite.extend({ waitSeconds: waitSecondsInQuery }))
  .output(writeInRunSchema)
  .handler(async ({ context, input: { writeId, waitSeconds } }) => {
    const { db } = context.services.store;
    if (waitSeconds) await waitForOutcome(db, scopeOf(context), writeId, waitEnd(context, waitSeconds));
    const write = await viewWrite(waitSeconds ? await readmit(context, READERS) : context, writeId, { whole: true });
    return (await withRunStatus(db, [write]))[0] ?? write;
  });

export const inbox = personOrgAction("GET", "/inbox", "Count the writes that need a person", { ability: "decide" })
  .input(inOrg)
  .output(z.object({ pending: z.number(), approved: z.number(), unknown: z.number() }))
  .handler(async ({ context }) => ({
    pending: await countWrites(context.services.store.db, scopeOf(context), ["pending"]),
    approved: await countWrites(context.services.store.db, scopeOf(context), ["approved"]),
    unknown: await countWrites(context.services.store.db, scopeOf(context), ["unknown"]),
  }));

export const file = personOrgAction("GET", "/writes/{writeId}/files/{digest}", "Fetch a file that a write would send", {
  ability: "decide",
})
  .input(inWrite.extend({ digest: id }))
  .output(z.file())
  .handler(async ({ context: { services, org }, input: { writeId, digest } }) =>
    getFileOfWrite(services, await getWrite(services.store.db, { orgId: org.id }, writeId), digest),
  );
