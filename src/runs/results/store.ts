// The `results` table. A result is encrypted, is found only by its own caller, and cannot be read after it expires.
import { createHmac } from "node:crypto";
import type { Source } from "../../access/index.ts";
import { derivedId } from "../../platform/ids.ts";
import { megabytes, secondsFromNow } from "../../platform/limits.ts";
import { storedJson } from "../../platform/numbers.ts";
import type { Db, Json } from "../../platform/store/store.ts";
import type { RecordServices } from "../record.ts";

export interface Owner {
  orgId: string;
  callerKey: string;
}

/** Where a value came from. A result is erased together with its run or its write. */
export interface Origin {
  sources: Source[];
  runId?: string | undefined;
  writeId?: string | undefined;
  /** When the value was made, if that was earlier. Its result must not outlast the run's or the write's own copy. */
  madeAt?: number | undefined;
}

declare module "../../platform/store/store.ts" {
  interface Tables {
    results: Owner & {
      id: string;
      runId: string | null;
      writeId: string | null;
      bytes: number;
      expiresAt: number;
      sources: Json<Source[]>;
      sealed: string;
    };
  }
}

const resultsOf = (db: Db, { orgId, callerKey }: Owner) =>
  db.selectFrom("results").where((row) => row.and({ orgId, callerKey }));

/** Deletes the caller's oldest results, other than the one just kept, until they all fit into `maxBytes`. */
async function makeRoom(tx: Db, owner: Owner, keptId: string, maxBytes: number): Promise<void> {
  const { total } = await resultsOf(tx, owner)
    .select(({ fn }) => fn.sum("bytes").as("total"))
    .executeTakeFirstOrThrow();
  const oldest = resultsOf(tx, owner).select(["id", "bytes"]).where("id", "!=", keptId).orderBy("expiresAt").limit(1);
  for (let excess = Number(total) - maxBytes; excess > 0; ) {
    const result = await oldest.executeTakeFirst();
    if (!result) return;
    await tx.deleteFrom("results").where("id", "=", result.id).execute();
    excess -= result.bytes;
  }
}

/** Stores a value and returns its id. The id follows from the value, so asking for the same answer again stores no copy. */
export async function storeResult(
  { store, secrets, limits }: RecordServices,
  owner: Owner,
  { sources, runId, writeId, madeAt = Date.now() }: Origin,
  value: unknown,
  bytes: number,
): Promise<string> {
  const row = { ...owner, runId: runId ?? null, writeId: writeId ?? null, sources: JSON.stringify(sources), bytes };
  const digest = createHmac("sha256", secrets.derive("result ids")).update(JSON.stringify(row));
  const json = storedJson(value);
  const id = derivedId("res", digest.update(json).digest("hex"));
  const expiresAt = secondsFromNow(limits.resultRetentionSeconds) - Math.max(0, Date.now() - madeAt);
  const sealed = secrets.sealJson(json, id);
  await store.transaction(async (tx) => {
    await tx
      .insertInto("results")
      .values({ ...row, id, expiresAt, sealed })
      .onConflict((conflict) => conflict.column("id").doUpdateSet({ expiresAt }))
      .execute();
    await makeRoom(tx, owner, id, megabytes(limits.keptResultsMb));
  });
  return id;
}

const unexpired = (db: Db, owner: Owner, id: string) =>
  resultsOf(db, owner).where("id", "=", id).where("expiresAt", ">", Date.now());

/** Finds what is known of a result, without loading its value. */
export const findResult = (db: Db, owner: Owner, id: string) =>
  unexpired(db, owner, id).select(["bytes", "sources"]).executeTakeFirst();

export async function loadResult({ store, secrets }: RecordServices, owner: Owner, id: string) {
  const row = await unexpired(store.db, owner, id).select("sealed").executeTakeFirst();
  return row && { value: secrets.open<unknown>(row.sealed, id) };
}

/** Erases the results that were kept of these writes, and of these runs. */
export async function eraseResults(db: Db, runIds: string[], writeIds: string[]): Promise<void> {
  if (runIds.length > 0) await db.deleteFrom("results").where("runId", "in", runIds).execute();
  if (writeIds.length > 0) await db.deleteFrom("results").where("writeId", "in", writeIds).execute();
}

export async function deleteExpiredResults(db: Db): Promise<void> {
  await db.deleteFrom("results").where("expiresAt", "<=", Date.now()).execute();
}
