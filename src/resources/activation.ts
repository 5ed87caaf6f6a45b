// Making a version live, and the preview that a person sees before confirming.

import { z } from "zod";
import { draftOf, keepsDraft, makeLive, type Resource, recordLostOutputs } from "../catalog/resources.ts";
import { type Snapshot, withLive } from "../catalog/snapshot.ts";
import type { Version } from "../catalog/versions.ts";
import { withLostOutputs } from "../impact/lost-outputs.ts";
import { verdictSchema, wouldBreak } from "../impact/verdicts.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Db } from "../platform/store/store.ts";
import { listGoLiveBlockers, untested } from "../runs/go-live.ts";
import { makeTriggersLive, triggerChangeSchema, triggerChanges } from "../triggers/go-live.ts";
import {
  cancellationReason,
  getWrite,
  receiptOf,
  receiptSchema,
  type WriteServices,
  waitingWrites,
} from "../writes/index.ts";
import {
  describedTermsSchema,
  describeTerms,
  limitChangeSchema,
  limitChanges,
  limitWarnings,
} from "./limit-changes.ts";
import { gainsAndLosses, holderChangeSchema, holderChanges } from "./view.ts";

const LISTED_WRITES = 50;

const cancelledSchema = receiptSchema
  .pick({ writeId: true, operation: true, summary: true, sentence: true, requestedBy: true, createdAt: true })
  .extend({ reason: z.string() });

export const activationSchema = z.object({
  version: z.number(),
  liveVersion: z.number().nullable().describe("The live version that would be replaced"),
  changes: z.array(holderChangeSchema),
  limits: z
    .array(limitChangeSchema)
    .describe(
      "Each limit that would be lifted, loosened, changed, tightened or added, or that would not bind a function's calls",
    ),
  terms: z.array(describedTermsSchema).describe("All the version's terms, in words"),
  limitWarnings: z.array(z.string()).describe("Terms that are faulty or can be bypassed"),
  triggers: z.array(triggerChangeSchema).describe("Each trigger that would be added, changed or removed"),
  cancels: z
    .object({ count: z.number(), writes: z.array(cancelledSchema).describe(`The oldest ${LISTED_WRITES}`) })
    .describe("The waiting writes that would be cancelled"),
  wouldBreak: z
    .array(verdictSchema)
    .describe("The live resources that would become unusable, with the verdicts that they would get"),
  setsAsideDraft: z.number().nullable().describe("The draft that would be set aside, if any"),
  toRun: z.array(z.object({ name: z.string(), advice: z.string() })),
});

/** Lists the waiting writes that this snapshot would cancel, using the same recheck that follows a real change. */
async function previewCancellations(services: WriteServices, snapshot: Snapshot) {
  const { db } = services.store;
  const cancelled = [];
  // Making a version live changes nothing that the route rule reads.
  const checking = { ...services, tx: db, snapshot, tokens: new Map(), passedIn: snapshot };
  for (const write of await waitingWrites(db, snapshot.orgId)) {
    const refusal = await cancellationReason(checking, write);
    if (refusal) cancelled.push({ id: write.id, reason: refusal.message });
  }
  const writes = await Array.fromAsync(cancelled.slice(0, LISTED_WRITES), async ({ id, reason }) => ({
    ...receiptOf(await getWrite(db, snapshot, id), snapshot, services),
    reason,
  }));
  return { count: cancelled.length, writes };
}

/** Works out what making this version live would change, without changing anything. */
export async function previewActivation(
  services: WriteServices,
  snapshot: Snapshot,
  resource: Resource,
  version: Version,
): Promise<z.input<typeof activationSchema>> {
  const draft = draftOf(resource);
  return {
    version: version.version,
    liveVersion: resource.liveVersion,
    changes: holderChanges(snapshot, version),
    limits: limitChanges(snapshot, version),
    terms: describeTerms(snapshot, version),
    limitWarnings: limitWarnings(snapshot, version),
    triggers: await triggerChanges(services, snapshot, version),
    cancels: await previewCancellations(services, withLive(snapshot, version)),
    wouldBreak: wouldBreak(snapshot, withLostOutputs(snapshot, version)),
    setsAsideDraft: draft === version.version || keepsDraft(resource, version.version) ? null : draft,
    toRun: await listGoLiveBlockers(services.store.db, snapshot, version),
  };
}

/** Makes a version live, unless something must be tested first. `seenLive` is the live version that the person saw. */
export async function activateVersion(
  tx: Db,
  snapshot: Snapshot,
  resource: Resource,
  version: Version,
  seenLive: number | null | undefined,
) {
  const { name, liveVersion } = resource;
  if (seenLive !== undefined && seenLive !== liveVersion && version.version !== liveVersion) {
    const message = `Version ${liveVersion} of ${name} went live after you looked, so nothing was changed. Check again what version ${version.version} would change.`;
    throw new CountersignError("edit_conflict", message);
  }
  const toRun = await listGoLiveBlockers(tx, snapshot, version);
  if (toRun.length > 0) throw untested(version, toRun);
  await recordLostOutputs(tx, withLostOutputs(snapshot, version));
  await makeLive(tx, resource, version.version);
  const triggers = await makeTriggersLive(tx, snapshot, version);
  return { version: version.version, ...gainsAndLosses(snapshot, version), ...(triggers.length > 0 && { triggers }) };
}
