// Each organization's log is sealed by a hash chain of checkpoints. A checkpoint lists its entries' fingerprints and
// names the checkpoint before it. One more record, the chain record, says where the chain begins and ends and how long
// entries are kept. Every record carries an HMAC whose key is not in the store, and nothing is ever built on a record
// whose HMAC is wrong.
import { createHmac } from "node:crypto";
import { CountersignError } from "../platform/errors.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import { fingerprintOf, type StoredEntry } from "./stored.ts";

interface SignedRow {
  orgId: string;
  body: string;
  mac: string;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    logChains: SignedRow;
    logCheckpoints: SignedRow & { seq: number };
  }
}

/** A reference to a checkpoint: its sequence number, its HMAC and the id of its last entry. */
export interface CheckpointRef {
  seq: number;
  mac: string;
  lastId: number;
}

export interface Checkpoint {
  previous: CheckpointRef;
  sealedAt: number;
  /** When the checkpoint's earliest entry was written. */
  firstAt: number;
  entries: [id: number, fingerprint: string][];
}

interface ChainBody {
  /** When the first checkpoint was made. */
  since: number | null;
  newest: CheckpointRef;
  /** The last checkpoint that retention removed, and how many entries retention has removed in all. */
  pruned: CheckpointRef & { entries: number; at: number | null };
  /** How long entries are kept, or null to keep them all. Nothing is removed before the time `from`. */
  retention: { days: number; from: number } | null;
}

/** An organization's chain record. Its `mac` is undefined until the record is first saved. */
export type Chain = ChainBody & { orgId: string; mac: string | undefined };

const START: CheckpointRef = { seq: 0, mac: "", lastId: 0 };
export const EMPTY_CHAIN: ChainBody = {
  since: null,
  newest: START,
  pruned: { ...START, entries: 0, at: null },
  retention: null,
};

const computeMac = (secrets: Secrets, record: "chain" | "checkpoint", orgId: string, body: string) =>
  createHmac("sha256", secrets.derive(`log ${record}`))
    .update(`${orgId}\n${body}`)
    .digest("hex");

export async function lastCheckpointSeq(db: Db, orgId: string): Promise<number> {
  const checkpoints = db.selectFrom("logCheckpoints").select("seq").where("orgId", "=", orgId);
  return (await checkpoints.orderBy("seq", "desc").limit(1).executeTakeFirst())?.seq ?? 0;
}

/** Reads the chain record. Returns undefined if the record was altered, removed or rolled back. */
export async function findChain(db: Db, secrets: Secrets, orgId: string): Promise<Chain | undefined> {
  // This is read first, so that a checkpoint added between the two reads does not look like a rolled-back record.
  const lastSeq = await lastCheckpointSeq(db, orgId);
  const row = await db.selectFrom("logChains").selectAll().where("orgId", "=", orgId).executeTakeFirst();
  if (row && row.mac !== computeMac(secrets, "chain", orgId, row.body)) return undefined;
  const body: ChainBody = row ? JSON.parse(row.body) : EMPTY_CHAIN;
  return lastSeq > body.newest.seq ? undefined : { ...body, orgId, mac: row?.mac };
}

/** Reads the chain record, and throws if it has been tampered with. */
export async function getChain(db: Db, secrets: Secrets, orgId: string): Promise<Chain> {
  const chain = await findChain(db, secrets, orgId);
  if (chain) return chain;
  const message = "The record of this log's seals was changed outside Countersign. Run `countersign log verify`.";
  throw new CountersignError("invalid_state", message);
}

/** Updates the chain record by compare-and-swap. Returns false if any node has changed it since `chain` was read. */
export async function updateChain(tx: Db, secrets: Secrets, chain: Chain, changes: Partial<ChainBody>) {
  const { orgId, mac: readMac, ...before } = chain;
  const body = JSON.stringify({ ...before, ...changes });
  const signed = { body, mac: computeMac(secrets, "chain", orgId, body) };
  const saved = await tx
    .insertInto("logChains")
    .values({ orgId, ...signed })
    .onConflict((conflict) =>
      conflict
        .column("orgId")
        .doUpdateSet(signed)
        .where("logChains.mac", "=", readMac ?? ""),
    )
    .returning("orgId")
    .executeTakeFirst();
  return saved !== undefined;
}

/** Seals the entries that follow the chain's end. Returns false if the chain has changed since it was read. */
export async function addCheckpoint(tx: Db, secrets: Secrets, chain: Chain, entries: StoredEntry[]): Promise<boolean> {
  const { orgId, newest: previous } = chain;
  const sealedAt = Date.now();
  const checkpoint: Checkpoint = {
    previous,
    sealedAt,
    firstAt: Math.min(...entries.map(({ at }) => at)),
    entries: entries.map((entry) => [entry.id, fingerprintOf(entry)]),
  };
  const body = JSON.stringify(checkpoint);
  const newest = refTo(checkpoint, computeMac(secrets, "checkpoint", orgId, body));
  if (!(await updateChain(tx, secrets, chain, { newest, since: chain.since ?? sealedAt }))) return false;
  await tx.insertInto("logCheckpoints").values({ orgId, seq: newest.seq, body, mac: newest.mac }).execute();
  return true;
}

const refTo = ({ previous, entries }: Checkpoint, mac: string): CheckpointRef => ({
  seq: previous.seq + 1,
  mac,
  lastId: entries.at(-1)?.[0] ?? previous.lastId,
});

/**
 * Reads the first stored checkpoint after number `seq`. Its contents are in `valid` only if its HMAC is right and it is
 * stored under its own sequence number.
 */
export async function readNextCheckpoint(db: Db, secrets: Secrets, orgId: string, seq: number) {
  const row = await db
    .selectFrom("logCheckpoints")
    .selectAll()
    .where("orgId", "=", orgId)
    .where("seq", ">", seq)
    .orderBy("seq")
    .limit(1)
    .executeTakeFirst();
  if (!row) return undefined;
  if (row.mac !== computeMac(secrets, "checkpoint", orgId, row.body)) return { seq: row.seq, valid: undefined };
  const checkpoint: Checkpoint = JSON.parse(row.body);
  const link = refTo(checkpoint, row.mac);
  return { seq: row.seq, valid: link.seq === row.seq ? { ...checkpoint, link } : undefined };
}
