// Only someone who can read the server's output can become its first Admin.
import { CountersignError } from "../platform/errors.ts";
import { hashSecret, newSecret } from "../platform/ids.ts";
import type { Db } from "../platform/store/store.ts";
import { hasUsers } from "./users.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    setupLinks: { hash: string; expiresAt: number };
  }
}

export async function issueSetupSecret(db: Db, expiresAt: number): Promise<string> {
  const secret = newSecret("setup");
  await db
    .insertInto("setupLinks")
    .values({ hash: hashSecret(secret), expiresAt })
    .execute();
  return secret;
}

export async function checkSetupSecret(db: Db, secret: string): Promise<void> {
  if (await hasUsers(db))
    throw new CountersignError("invalid_state", "Countersign is already set up. Sign in instead.");
  const link = await db
    .selectFrom("setupLinks")
    .select("expiresAt")
    .where("hash", "=", hashSecret(secret))
    .executeTakeFirst();
  if (!link || link.expiresAt <= Date.now()) {
    throw new CountersignError(
      "forbidden",
      "This set-up link is not valid. Use the one that the server printed when it started.",
    );
  }
}

/** Ends every link, since each node and each start printed its own. Of two racing set-ups, one finds none left. */
export async function spendSetupLinks(tx: Db): Promise<void> {
  const { numDeletedRows } = await tx.deleteFrom("setupLinks").executeTakeFirstOrThrow();
  if (!numDeletedRows) throw new CountersignError("invalid_state", "Countersign is already set up. Sign in instead.");
}
