// Stores a few recent responses of each outcome. Each is stripped of identifiers and then encrypted.
import { sql } from "kysely";
import { z } from "zod";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";

export const sampleOutcomeSchema = z.enum(["succeeded", "empty", "failed"]);
export type SampleOutcome = z.infer<typeof sampleOutcomeSchema>;

export const SAMPLES_KEPT = 3;

export interface Sample {
  outcome: SampleOutcome;
  at: number;
  body: unknown;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    /** The row with the outcome `proof` belongs to proof-output.ts. */
    samples: { operationId: string; outcome: SampleOutcome | "proof"; at: number; sealed: string };
  }
}

const selectSamples = (db: Db, operationId: string) => db.selectFrom("samples").where("operationId", "=", operationId);

/** Returns the row to store for a sample whose body has been stripped of identifiers. */
export const encryptSample = (secrets: Secrets, operationId: string, { outcome, at, body }: Sample) => ({
  ...{ operationId, outcome, at },
  sealed: secrets.seal(body, operationId),
});

/**
 * Stores samples, and keeps only the newest of each outcome. Another node may still have buffered samples from before
 * an erasure, so those are dropped here.
 */
export async function addSamples(tx: Db, operationId: string, rows: ReturnType<typeof encryptSample>[]): Promise<void> {
  const { erasedAt = 0 } =
    (await tx.selectFrom("shapes").select("erasedAt").where("operationId", "=", operationId).executeTakeFirst()) ?? {};
  const fresh = rows.filter(({ at }) => at > erasedAt);
  if (fresh.length > 0) await tx.insertInto("samples").values(fresh).execute();
  for (const outcome of new Set(fresh.map((row) => row.outcome))) {
    const newest = selectSamples(tx, operationId)
      .select("sealed")
      .where("outcome", "=", outcome)
      .orderBy("at", "desc")
      .limit(SAMPLES_KEPT);
    await tx
      .deleteFrom("samples")
      .where((row) => row.and({ operationId, outcome }))
      .where("sealed", "not in", newest)
      .execute();
  }
}

export async function readSamples(db: Db, secrets: Secrets, operationId: string, since: number): Promise<Sample[]> {
  const rows = await selectSamples(db, operationId).selectAll().where("at", ">", since).orderBy("at", "desc").execute();
  return rows.flatMap(({ outcome, at, sealed }) =>
    outcome === "proof" ? [] : { outcome, at, body: secrets.open(sealed, operationId) },
  );
}

/** Deletes all of an operation's samples, and records the time so that `addSamples` drops older ones. */
export async function eraseSamples(tx: Db, operationId: string): Promise<void> {
  await tx.deleteFrom("samples").where("operationId", "=", operationId).execute();
  await tx.updateTable("shapes").set({ erasedAt: Date.now() }).where("operationId", "=", operationId).execute();
}

/** A proof's output is deleted only if its organization has since chosen to keep no responses, or to erase its writes. */
export async function deleteOldSamples(db: Db, before: number, operationId?: string): Promise<void> {
  const keepingLess = db
    .selectFrom("organizations")
    .innerJoin("connections", "connections.orgId", "organizations.id")
    .innerJoin("operations", "operations.connectionId", "connections.id")
    .select("operations.id")
    .whereRef("operations.id", "=", sql.ref("samples.operationId"))
    .where((org) => org.or([org("keepsResponses", "=", false), org("eraseWritesAfterDays", "is not", null)]));
  const old = db
    .deleteFrom("samples")
    .where("at", "<=", before)
    .where((row) => row.or([row("outcome", "<>", "proof"), row.exists(keepingLess)]));
  await (operationId ? old.where("operationId", "=", operationId) : old).execute();
}
