// Stores the files that systems return and that code creates. Each is encrypted, belongs to one caller, and expires.
// A file's id follows from its owner and all that it holds. So a file that is read or created again has the same handle,
// which makes a repeated write the same write, and a replayed run stores nothing twice.
import { createHmac, hash } from "node:crypto";
import { fileUrl, type StoredFile } from "../kinds/files/handles.ts";
import type { KeptFile } from "../kinds/target.ts";
import { CountersignError } from "../platform/errors.ts";
import { derivedId } from "../platform/ids.ts";
import { type Limits, megabytes, secondsFromNow } from "../platform/limits.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db, Store } from "../platform/store/store.ts";

export interface FileOwner {
  orgId: string;
  callerKey: string;
}

export interface FileServices {
  store: Store;
  secrets: Secrets;
  limits: Limits;
  publicUrl: string;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    files: FileOwner & {
      id: string;
      contentType: string;
      name: string | null;
      sealed: string;
      /** A keyed digest of the bytes, by which erasure finds the file that a write sent. */
      digest: string | null;
      /** How many bytes count against the owner's limit. None do for a file that a system returned. */
      countedBytes: number;
      storedAt: number;
      expiresAt: number;
    };
  }
}

/** A small file counts as this much, which also bounds the number of files. */
export const countedBytesOf = ({ bytes }: StoredFile): number => Math.max(bytes.length, 4096);

const keyed = (secrets: Secrets, sha256: string) =>
  createHmac("sha256", secrets.derive("file digests")).update(sha256).digest("hex");

async function requireRoom({ store, limits }: FileServices, owner: FileOwner, id: string, wanted: number) {
  const { used } = await store.db
    .selectFrom("files")
    .select((row) => row.fn.sum("countedBytes").as("used"))
    .where("orgId", "=", owner.orgId)
    .where("callerKey", "=", owner.callerKey)
    .where("id", "!=", id)
    .where("expiresAt", ">", Date.now())
    .executeTakeFirstOrThrow();
  if (Number(used) + wanted <= megabytes(limits.createdFilesMb)) return;
  const message = `The files that you have created may total ${limits.createdFilesMb} MB until they expire. Give the write {base64, filename, contentType} instead, which is not kept as a file.`;
  throw new CountersignError("limit_exceeded", message);
}

/** Stores a file, or keeps the same one for longer, and returns its handle. Only a file that code created is limited. */
export async function storeFile(
  services: FileServices,
  { orgId, callerKey }: FileOwner,
  file: StoredFile,
  origin: "system" | "code",
): Promise<KeptFile> {
  const { store, secrets, limits, publicUrl } = services;
  const { bytes, contentType, name } = file;
  const digest = keyed(secrets, hash("sha256", bytes));
  const id = derivedId("file", JSON.stringify([digest, orgId, callerKey, contentType, name]));
  const countedBytes = origin === "code" ? countedBytesOf(file) : 0;
  if (countedBytes > 0) await requireRoom(services, { orgId, callerKey }, id, countedBytes);
  const times = { storedAt: Date.now(), expiresAt: secondsFromNow(limits.resultRetentionSeconds) };
  const sealed = secrets.seal(bytes.toString("base64"), id);
  await store.db
    .insertInto("files")
    .values({ id, orgId, callerKey, contentType, name, sealed, digest, countedBytes, ...times })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(times))
    .execute();
  return { url: fileUrl(publicUrl, orgId, id), contentType, size: bytes.length, name };
}

/** Returns a file with its decrypted bytes, unless it has expired. Without a `callerKey`, any caller's file is found. */
export async function findFile(
  db: Db,
  secrets: Secrets,
  { orgId, callerKey }: { orgId: string; callerKey?: string | undefined },
  id: string,
) {
  const file = await db
    .selectFrom("files")
    .select(["contentType", "name", "sealed"])
    .where("orgId", "=", orgId)
    .$if(callerKey !== undefined, (query) => query.where("callerKey", "=", callerKey ?? ""))
    .where("id", "=", id)
    .where("expiresAt", ">", Date.now())
    .executeTakeFirst();
  if (!file) return undefined;
  const { contentType, name, sealed } = file;
  return { contentType, name, bytes: Buffer.from(secrets.open<string>(sealed, id), "base64") };
}

/** Deletes the owner's files that have one of these ids or SHA-256 digests, unless they were stored again after `until`. */
export async function eraseFiles(
  db: Db,
  secrets: Secrets,
  { orgId, callerKey }: FileOwner,
  { ids, digests, until }: { ids: string[]; digests: string[]; until: number },
): Promise<void> {
  const owned = db
    .deleteFrom("files")
    .where("orgId", "=", orgId)
    .where("callerKey", "=", callerKey)
    .where("storedAt", "<=", until);
  for (const id of new Set(ids)) await owned.where("id", "=", id).execute();
  for (const digest of new Set(digests)) await owned.where("digest", "=", keyed(secrets, digest)).execute();
}

export async function deleteExpiredFiles(db: Db): Promise<void> {
  await db.deleteFrom("files").where("expiresAt", "<=", Date.now()).execute();
}
