// The server prints a set-up link while it has no users, so only someone who can read its output can become the first
// Admin.
import { CountersignError } from "../platform/errors.ts";
import { hashSecret, newSecret } from "../platform/ids.ts";
import type { Db } from "../platform/store/store.ts";
import { hasUsers } from "./users.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    setupLinks: { hash: string; expiresAt: number };
  }
}

const alreadySetUp = () => new CountersignError("invalid_state", "Countersign is already set up. Sign in instead.");

export async function issueSetupSecret(db: Db, expiresAt: number): Promise<string> {
  const secret = newSecret("setup");
  await db
    .insertInto("setupLinks")
    .values({ hash: hashSecret(secret), expiresAt })
    .execute();
  return secret;
}

/** Throws if the server is already set up, or if the secret belongs to no valid link. */
export async function checkSetupSecret(db: Db, secret: string): Promise<void> {
  if (await hasUsers(db)) throw alreadySetUp();
  const link = await db
    .selectFrom("setupLinks")
    .select("expiresAt")
    .where("hash", "=", hashSecret(secret))
    .executeTakeFirst();
  if (link && link.expiresAt > Date.now()) return;
  const message = "This set-up link is not valid. Use the one that the server printed when it started.";
  throw new CountersignError("forbidden", message);
}

/**
 * Deletes every set-up link, because each node printed its own at each start. If two set-ups race, only one succeeds.
 */
export async function spendSetupLinks(tx: Db): Promise<void> {
  const { numDeletedRows } = await tx.deleteFrom("setupLinks").executeTakeFirstOrThrow();
  if (!numDeletedRows) throw alreadySetUp();
}
