// Stores the counts and samples that have been buffered for each operation.

import { setImmediate as nextTurn } from "node:timers/promises";
import type { Operation } from "../../catalog/operations.ts";
import { whileLocked } from "../../identity/organizations.ts";
import { logger } from "../../platform/logger.ts";
import type { Db } from "../../platform/store/store.ts";
import { stripped } from "../identifiers.ts";
import { addSamples, encryptSample, type Sample, type SampleOutcome } from "../samples.ts";
import { readRecord, saveRecord } from "../store.ts";
import type { ShapeMatcher } from "../usual.ts";
import type { WatchServices } from "./observation.ts";

export interface Batch {
  orgId: string;
  operation: Operation;
  matchers: Set<ShapeMatcher>;
  samples: Record<SampleOutcome, (Sample & { isStripped: boolean })[]>;
}

/** Operations share a commit, but only a few do, because the organization's writes wait for its lock meanwhile. */
const BATCHES_PER_COMMIT = 10;

async function addCounts(tx: Db, { operation, matchers }: Batch): Promise<void> {
  const record = await readRecord(tx, operation);
  for (const [path, calls] of [...matchers].flatMap((matcher) => [...matcher.takeCounts()])) {
    const field = record.get(path);
    if (field) field.calls += calls;
  }
  await saveRecord(tx, operation, record, Date.now());
}

async function storeTogether({ store, secrets }: WatchServices, orgId: string, batches: Batch[]): Promise<void> {
  const encrypted = batches.map((batch) => ({
    ...batch,
    rows: Object.values(batch.samples)
      .flat()
      .map((sample) => (sample.isStripped ? sample : { ...sample, body: stripped(sample.body) }))
      .map((sample) => encryptSample(secrets, batch.operation.id, sample)),
  }));
  const ids = batches.map(({ operation }) => operation.id);
  await whileLocked(store, orgId, { raiseRevision: false }, async (tx) => {
    const current = await tx.selectFrom("operations").select(["id", "route"]).where("id", "in", ids).execute();
    const { keepsResponses } = await tx
      .selectFrom("organizations")
      .select("keepsResponses")
      .where("id", "=", orgId)
      .executeTakeFirstOrThrow();
    for (const batch of encrypted) {
      const { id, route } = batch.operation;
      if (!current.some((now) => now.id === id && now.route === route)) continue;
      await addCounts(tx, batch);
      if (keepsResponses) await addSamples(tx, id, batch.rows);
    }
  });
}

/** Stores the batches a few at a time, and lets the server answer calls in between. A failure is logged, not thrown. */
export async function storeBatches(services: WatchServices, all: Batch[]): Promise<void> {
  for (const [orgId, batches] of Map.groupBy(all, (batch) => batch.orgId)) {
    while (batches.length > 0) {
      await storeTogether(services, orgId, batches.splice(0, BATCHES_PER_COMMIT)).catch((err) =>
        logger.error({ err }, "Shapes could not be stored"),
      );
      await nextTurn();
    }
  }
}
