// Stores which identity at the provider signs in to which account.
import type { Db } from "../../platform/store/store.ts";
import { insertAccount, SSO_PROVIDER } from "../users.ts";

/**
 * The provider id of a link that was made before its account was reclaimed. Such a link signs nobody in. It is kept so
 * that the owner's next single sign-on does not count as a first one, which would remove the password that they just
 * set.
 */
const SUSPENDED = "sso-suspended";

export async function findSsoLink(db: Db, subject: string) {
  const link = await db
    .selectFrom("accounts")
    .select(["userId", "providerId"])
    .where("providerId", "in", [SSO_PROVIDER, SUSPENDED])
    .where("accountId", "=", subject)
    .executeTakeFirst();
  return link && { userId: link.userId, suspended: link.providerId === SUSPENDED };
}

export async function linkSso(tx: Db, userId: string, subject: string): Promise<void> {
  await tx.deleteFrom("accounts").where("providerId", "=", SUSPENDED).where("accountId", "=", subject).execute();
  await insertAccount(tx, userId, SSO_PROVIDER, subject, null);
}

export async function suspendSsoLinks(tx: Db, userId: string): Promise<void> {
  await tx
    .updateTable("accounts")
    .set({ providerId: SUSPENDED })
    .where("userId", "=", userId)
    .where("providerId", "=", SSO_PROVIDER)
    .execute();
}
