import { z } from "zod";
import { getOrganization } from "../../identity/organizations.ts";
import { actorOf } from "../../identity/principal.ts";
import { erasureDaysSchema, setWriteRetention } from "../../writes/index.ts";
import { ADMINS, orgAction, personOrgAction } from "../action.ts";
import { inOrg } from "../schemas.ts";

const retentionSchema = z.object({
  days: erasureDaysSchema.nullable().describe("Contents are erased this long after a write ended. Null keeps them."),
});

export const retention = orgAction("GET", "/write-retention", "Show how long the contents of ended writes are kept", {
  ability: "audit",
  tokens: ["admin"],
})
  .input(inOrg)
  .output(retentionSchema)
  .handler(async ({ context: { services, org } }) => ({
    days: (await getOrganization(services.store.db, org.id)).eraseWritesAfterDays,
  }));

export const retain = personOrgAction(
  "PUT",
  "/write-retention",
  "Set how long the contents of ended writes are kept",
  ADMINS,
)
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
  .handler(async ({ context: { services, principal, org }, input }) => {
    await setWriteRetention(services, actorOf(principal), org.id, input);
    return { days: input.days };
  });
