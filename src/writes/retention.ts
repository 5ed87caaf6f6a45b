import { getOrganization, updateOrganization } from "../identity/organizations.ts";
import type { Actor } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import { changeConfig } from "./change.ts";
import type { WriteServices } from "./services.ts";
import { ERASE_JOB } from "./store/erasure.ts";

type RetentionEdit = { days: number | null; baseDays?: number | null | undefined };

/** Sets how many days the contents of ended writes are kept. `baseDays` is the setting that the person saw. */
export const setWriteRetention = (
  services: WriteServices,
  actor: Actor,
  orgId: string,
  { days, baseDays }: RetentionEdit,
) =>
  changeConfig(services, actor, orgId, async (tx, log) => {
    const { name, eraseWritesAfterDays: before } = await getOrganization(tx, orgId);
    if (days === before) return;
    if (baseDays !== undefined && baseDays !== before) {
      const now = before === null ? "keep the contents of writes" : `erase the contents of writes after ${before} days`;
      const message = `Someone has just chosen to ${now}, so nothing was saved. Look at the setting again.`;
      throw new CountersignError("edit_conflict", message, { days: before });
    }
    await updateOrganization(tx, orgId, { eraseWritesAfterDays: days });
    await log("writes.retention", name, { days, before });
    await services.jobs.book(tx, ERASE_JOB, Date.now());
  });
