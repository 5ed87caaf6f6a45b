import { z } from "zod";
import { referenceSchema } from "../catalog/grants.ts";
import { getChain } from "../log/chain.ts";
import { entryKindSchema } from "../log/entry-schema.ts";
import { LOG_COLUMNS, streamJsonLines } from "../log/export.ts";
import { DAY_MS, setRetention } from "../log/retention.ts";
import { findEntries, listEntries } from "../log/search.ts";
import { ENTRIES_PER_BATCH } from "../log/stored.ts";
import { anchorSchema, findingSchema, verifyLog } from "../log/verify.ts";
import { PRUNE_JOB } from "../monitor/follow.ts";
import { CSV_TYPE, streamCsv } from "../platform/csv.ts";
import { invalidField } from "../platform/errors.ts";
import { id, slug, text } from "../platform/input.ts";
import { requireUnchanged, seenField } from "../platform/seen.ts";
import { time } from "../platform/time.ts";
import { ADMINS, orgAction, personOrgAction } from "./action.ts";
import { change, type OrgContext } from "./change.ts";
import { entrySchema, inOrg, listOf, pagingByNumber } from "./schemas.ts";
import { datedName, StreamedFile } from "./streamed-file.ts";

const MAX_RETENTION_DAYS = 36_500;

const auditAction = (method: "GET" | "POST", path: `/${string}`, summary: string) =>
  orgAction(method, path, summary, { ability: "audit", tokens: ["admin"] });

const timeInput = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], "must be such as 2026-12-01 or 2026-12-01T09:30:00Z")
  .transform((value) => Date.parse(value));

const filterSchema = inOrg.extend({
  from: timeInput.optional().describe("At or after this time"),
  to: timeInput.optional().describe("Before this time"),
  kind: entryKindSchema.optional(),
  outcome: id.optional(),
  actor: text(200).optional().describe("Part of a name, an email address or a token's id"),
  connection: slug.optional(),
  operation: referenceSchema.optional(),
  writeId: id.optional(),
  runId: id.optional(),
  search: text(200).optional().describe("Every word must be in the subject, the action, the detail or an id"),
});

export const list = auditAction("GET", "/log", "Read the run log, newest first")
  .input(filterSchema.extend(pagingByNumber))
  .output(listOf(entrySchema))
  .handler(({ context: { services, org }, input }) => listEntries(services.store.db, org.id, input));

export const download = auditAction("GET", "/log/export", "Export the entries that match, newest first")
  .input(filterSchema.extend({ format: z.enum(["csv", "jsonl"]) }))
  .output(z.file())
  .handler(({ context: { services, org }, input }) => {
    const batches = findEntries(services.store.db, org.id, input, ENTRIES_PER_BATCH);
    const name = datedName(org.name, "log", input.format);
    return input.format === "csv"
      ? new StreamedFile(streamCsv(batches, LOG_COLUMNS), name, CSV_TYPE)
      : new StreamedFile(streamJsonLines(batches), name, "application/jsonl");
  });

export const verify = auditAction("POST", "/log/verify", "Check the log against its seals")
  .input(inOrg.extend({ anchor: anchorSchema.optional().describe("The anchor that an earlier check returned") }))
  .output(
    z.object({
      intact: z.boolean(),
      findings: z.array(findingSchema).describe("The first 100 findings"),
      findingCount: z.number(),
      checked: z.number(),
      unsealed: z.number(),
      sealedLate: z.number().describe("Entries in checkpoints made over an hour after their first entry"),
      pruned: z.number().describe("Entries that retention has removed"),
      sealedSince: time.nullable(),
      anchor: z.string().nullable().describe("Store this outside Countersign, and pass it to a later check"),
    }),
  )
  .handler(({ context: { services, org }, input }) =>
    verifyLog(services.store.db, services.secrets, org.id, input.anchor),
  );

const retentionSchema = z.object({
  days: z.number().nullable().describe("Null keeps every entry"),
  from: time.nullable().describe("Nothing is removed before this time"),
  minimumDays: z.number(),
  noticeDays: z.number().describe("Days before a shorter retention takes effect"),
});

async function viewRetention({ services: { store, secrets, limits }, org }: OrgContext) {
  const { retention } = await getChain(store.db, secrets, org.id);
  return {
    days: retention?.days ?? null,
    from: retention?.from ?? null,
    minimumDays: limits.logRetentionMinDays,
    noticeDays: (limits.logRetentionNoticeSeconds * 1000) / DAY_MS,
  };
}

export const retention = auditAction("GET", "/log/retention", "Show how long the log is kept")
  .input(inOrg)
  .output(retentionSchema)
  .handler(({ context }) => viewRetention(context));

export const retain = personOrgAction("PUT", "/log/retention", "Set how long the log is kept", ADMINS)
  .input(inOrg.extend({ days: z.number().max(MAX_RETENTION_DAYS).nullable(), ...seenField }))
  .output(retentionSchema)
  .handler(async ({ context, input: { days, seen } }) => {
    const { secrets, limits, jobs } = context.services;
    if (days !== null && days < limits.logRetentionMinDays)
      throw invalidField("days", `must be at least ${limits.logRetentionMinDays}, or null`);
    await change(context, async (tx, log) => {
      const { before, retention } = await setRetention(tx, secrets, limits, context.org.id, days);
      // The check can follow the update, because throwing rolls the transaction back.
      requireUnchanged("the retention of the log", seen, { days: before?.days });
      if (retention) await jobs.book(tx, PRUNE_JOB, retention.from);
      await log("log.retention", "log", { days, before: before?.days ?? null });
    });
    return viewRetention(context);
  });
