import { z } from "zod";
import { getOrganization, updateOrganization } from "../../identity/organizations.ts";
import { CountersignError } from "../../platform/errors.ts";
import { ERASE_JOB } from "../../writes/store/erasure.ts";
import { orgAction, personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { inOrg } from "../schemas.ts";

const MAX_DAYS = 36_500;

export const erasureDaysSchema = z.number().positive().max(MAX_DAYS);

const retentionSchema = z.object({
  days: erasureDaysSchema.nullable().describe("Contents are erased this long after a write ended. Null keeps them."),
});

export const retention = orgAction({
  method: "GET",
  path: "/write-retention",
  summary: "Show how long the contents of ended writes are kept",
  ability: "audit",
  tokens: ["admin"],
})
  .input(inOrg)
  .output(retentionSchema)
  .handler(async ({ context: { services, org } }) => ({
    days: (await getOrganization(services.store.db, org.id)).eraseWritesAfterDays,
  }));

export const retain = personOrgAction({
  method: "PUT",
  path: "/write-retention",
  summary: "Set how long the contents of ended writes are kept",
  ability: "configure",
})
  .input(
    inOrg.extend({
      ...retentionSchema.shape,
      baseDays: z
        .number()
        .nullable()
        .optional()
        .describe("The setting that you saw. If it has changed, nothing is saved."),
    }),
  )
  .output(retentionSchema)
  .handler(({ context, input: { days, baseDays } }) =>
    change(context, async (tx, log) => {
      const { id, name, eraseWritesAfterDays: before } = await getOrganization(tx, context.org.id);
      if (days === before) return { days };
      if (baseDays !== undefined && baseDays !== before) {
        const now =
          before === null ? "keep the contents of writes" : `erase the contents of writes after ${before} days`;
        const message = `Someone has just chosen to ${now}, so nothing was saved. Look at the setting again.`;
        throw new CountersignError("edit_conflict", message, { days: before });
      }
      await updateOrganization(tx, id, { eraseWritesAfterDays: days });
      await log("writes.retention", name, { days, before });
      await context.services.jobs.book(tx, ERASE_JOB, Date.now());
      return { days };
    }),
  );
