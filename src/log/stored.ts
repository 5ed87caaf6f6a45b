// Reads entries with their JSON columns as the stored text, because checkpoints fingerprint that exact text.
import { hash } from "node:crypto";
import { sql } from "kysely";
import { parseExact } from "../platform/numbers.ts";
import type { Db } from "../platform/store/store.ts";
import type { LoggedEntry } from "./entries.ts";

/** Batches are small, because the server cannot answer requests while it processes one. */
export const ENTRIES_PER_BATCH = 500;

const asText = <Name extends string>(column: Name) => sql<string>`cast(${sql.ref(column)} as text)`.as(column);

/** Reads one batch of an organization's entries with ids above `afterId` and up to `lastId`, oldest first. */
export const readStoredEntries = (db: Db, orgId: string, afterId: number, lastId: number) =>
  db
    .selectFrom("log")
    .select(["id", "orgId", "at", "kind", "action", "subject", "outcome", "durationMs", "runId", "writeId"])
    .select([asText("actor"), asText("answers"), asText("detail")])
    .where("orgId", "=", orgId)
    .where("id", ">", afterId)
    .where("id", "<=", lastId)
    .orderBy("id")
    .limit(ENTRIES_PER_BATCH)
    .execute();

export type StoredEntry = Awaited<ReturnType<typeof readStoredEntries>>[number];

/** 22 characters of base64 keep 132 bits of the SHA-256 hash. */
const FINGERPRINT_LENGTH = 22;

/** Returns the hash that a checkpoint stores for an entry. Changing its fields or their order breaks existing seals. */
export function fingerprintOf(entry: StoredEntry): string {
  const { id, at, kind, action, actor, subject, outcome, answers, durationMs, runId, writeId, detail } = entry;
  const fields = [id, at, kind, action, actor, subject, outcome, answers, durationMs, runId, writeId, detail];
  return hash("sha256", JSON.stringify(fields), "base64url").slice(0, FINGERPRINT_LENGTH);
}

export const parseEntry = (entry: StoredEntry): LoggedEntry => ({
  ...entry,
  actor: JSON.parse(entry.actor),
  answers: JSON.parse(entry.answers),
  detail: parseExact(entry.detail),
});
