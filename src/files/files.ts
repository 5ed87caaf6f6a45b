// Stores the files that outside systems return. Each is encrypted, and expires once its caller has had time to fetch
// it.
import { newId } from "../platform/ids.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";

interface FileFields {
  orgId: string;
  callerKey: string;
  contentType: string;
  name: string | null;
  expiresAt: number;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    files: FileFields & { id: string; sealed: string };
  }
}

/** Encrypts and stores a file, and returns its id. */
export async function insertFile(db: Db, secrets: Secrets, fields: FileFields, bytes: Buffer): Promise<string> {
  const id = newId("file");
  await db
    .insertInto("files")
    .values({ ...fields, id, sealed: secrets.seal(bytes.toString("base64"), id) })
    .execute();
  return id;
}

/** Returns a file with its decrypted bytes, or undefined if the organization has no such file or it has expired. */
export async function findFile(db: Db, secrets: Secrets, orgId: string, id: string) {
  const file = await db
    .selectFrom("files")
    .selectAll()
    .where("orgId", "=", orgId)
    .where("id", "=", id)
    .where("expiresAt", ">", Date.now())
    .executeTakeFirst();
  return file && { ...file, bytes: Buffer.from(secrets.open<string>(file.sealed, id), "base64") };
}

export async function deleteExpiredFiles(db: Db): Promise<void> {
  await db.deleteFrom("files").where("expiresAt", "<=", Date.now()).execute();
}
