import { CountersignError, type Refusal } from "../../platform/errors.ts";
import { blockingReason, cancellationReason } from "../recheck.ts";
import { underLock, type WriteServices } from "../services.ts";
import type { OpenedWrite } from "../store/contents.ts";
import { getWrite } from "../store/queries.ts";

/**
 * Says why a write that this node has claimed may not leave after all. A change of configuration passes over a write
 * that is `sending`, so the sender asks again whenever time has passed since the claim.
 */
export const whyNoLongerAllowed = (services: WriteServices, write: OpenedWrite): Promise<Refusal> =>
  underLock(services, write.orgId, async (locked) => {
    const { status, attempt } = await getWrite(locked.tx, write, write.id);
    // Once the write has become `unknown`, a person may have settled it and sent it again.
    if (status !== "sending" || attempt !== write.attempt)
      return new CountersignError("unavailable", "Countersign was held up for too long, and stopped sending it.");
    return (await cancellationReason(locked, write, write.request)) ?? blockingReason(locked.snapshot, write);
  });
