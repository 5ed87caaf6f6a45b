// Each organization's log is sealed by a chain of checkpoints. A checkpoint lists its entries' fingerprints and names the
// checkpoint before it; one more record says where the chain begins and ends, and how long entries are kept. All are
// keyed by a secret that is not in the store, and nothing is ever built on a record whose key does not fit.
import { createHmac } from "node:crypto";
import { CountersignError } from "../platform/errors.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import { fingerprintOf, type StoredEntry } from "./stored.ts";

interface Keyed {
  orgId: string;
  body: string;
  mac: string;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    logChains: Keyed;
    logCheckpoints: Keyed & { seq: number };
  }
}

/** A checkpoint, as another record names it. */
export interface Link {
  seq: number;
  mac: string;
  lastId: number;
}

export interface Checkpoint {
  previous: Link;
  sealedAt: number;
  /** When its first entry was written. */
  firstAt: number;
  entries: [id: number, fingerprint: string][];
}

interface ChainBody {
  /** When the first checkpoint was made. */
  since: number | null;
  newest: Link;
  /** The last checkpoint that retention removed, and how many entries have gone that way. */
  pruned: Link & { entries: number; at: number | null };
  /** Nothing is removed before the time `from`. Null keeps everything. */
  retention: { days: number; from: number } | null;
}

/** Its `mac` is undefined until it is first saved. */
export type Chain = ChainBody & { orgId: string; mac: string | undefined };

const START: Link = { seq: 0, mac: "", lastId: 0 };
export const UNBEGUN: ChainBody = {
  since: null,
  newest: START,
  pruned: { ...START, entries: 0, at: null },
  retention: null,
};

const macOf = (secrets: Secrets, record: "chain" | "checkpoint", orgId: string, body: string) =>
  createHmac("sha256", secrets.derive(`log ${record}`))
    .update(`${orgId}\n${body}`)
    .digest("hex");

export async function lastCheckpointSeq(db: Db, orgId: string): Promise<number> {
  const ofOrganization = db.selectFrom("logCheckpoints").select("seq").where("orgId", "=", orgId);
  return (await ofOrganization.orderBy("seq", "desc").limit(1).executeTakeFirst())?.seq ?? 0;
}

/** Gives nothing if the record was altered, removed or set back. */
export async function findChain(db: Db, secrets: Secrets, orgId: string): Promise<Chain | undefined> {
  // Read first, so that a checkpoint made meanwhile cannot seem to be ahead of the record.
  const lastSeq = await lastCheckpointSeq(db, orgId);
  const row = await db.selectFrom("logChains").selectAll().where("orgId", "=", orgId).executeTakeFirst();
  if (row && row.mac !== macOf(secrets, "chain", orgId, row.body)) return undefined;
  const body: ChainBody = row ? JSON.parse(row.body) : UNBEGUN;
  return lastSeq > body.newest.seq ? undefined : { ...body, orgId, mac: row?.mac };
}

export async function getChain(db: Db, secrets: Secrets, orgId: string): Promise<Chain> {
  const chain = await findChain(db, secrets, orgId);
  if (chain) return chain;
  const message = "The record of this log's seals was changed outside Countersign. Run `countersign log verify`.";
  throw new CountersignError("invalid_state", message);
}

/** Of all who change the same reading of a chain, on any node, one gets true. */
export async function changeChain(tx: Db, secrets: Secrets, chain: Chain, changes: Partial<ChainBody>) {
  const { orgId, mac: read, ...before } = chain;
  const body = JSON.stringify({ ...before, ...changes });
  const keyed = { body, mac: macOf(secrets, "chain", orgId, body) };
  const saved = await tx
    .insertInto("logChains")
    .values({ orgId, ...keyed })
    .onConflict((conflict) =>
      conflict
        .column("orgId")
        .doUpdateSet(keyed)
        .where("logChains.mac", "=", read ?? ""),
    )
    .returning("orgId")
    .executeTakeFirst();
  return saved !== undefined;
}

/** Seals the entries that follow the chain's end. Gives false if someone else has changed the chain since it was read. */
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
  const newest = linkTo(checkpoint, macOf(secrets, "checkpoint", orgId, body));
  if (!(await changeChain(tx, secrets, chain, { newest, since: chain.since ?? sealedAt }))) return false;
  await tx.insertInto("logCheckpoints").values({ orgId, seq: newest.seq, body, mac: newest.mac }).execute();
  return true;
}

const linkTo = ({ previous, entries }: Checkpoint, mac: string): Link => ({
  seq: previous.seq + 1,
  mac,
  lastId: entries.at(-1)?.[0] ?? previous.lastId,
});

/** The next stored checkpoint after number `seq`. It has `sound` only if its key fits and it stands in its own place. */
export async function checkpointAfter(db: Db, secrets: Secrets, orgId: string, seq: number) {
  const row = await db
    .selectFrom("logCheckpoints")
    .selectAll()
    .where("orgId", "=", orgId)
    .where("seq", ">", seq)
    .orderBy("seq")
    .limit(1)
    .executeTakeFirst();
  if (!row) return undefined;
  if (row.mac !== macOf(secrets, "checkpoint", orgId, row.body)) return { seq: row.seq, sound: undefined };
  const checkpoint: Checkpoint = JSON.parse(row.body);
  const link = linkTo(checkpoint, row.mac);
  return { seq: row.seq, sound: link.seq === row.seq ? { ...checkpoint, link } : undefined };
}
