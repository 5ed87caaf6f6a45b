// A reset link is stored as a hash, and is tied to the password that it replaces. So it works once, and any change of
// the password invalidates all the account's links.
import { CountersignError } from "../platform/errors.ts";
import { hashSecret, newSecret } from "../platform/ids.ts";
import type { Db } from "../platform/store/store.ts";
import type { Person } from "./principal.ts";
import { PASSWORD_PROVIDER } from "./users.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    passwordResets: { hash: string; userId: string; replaces: string; expiresAt: number };
  }
}

const withPassword = (db: Db) =>
  db
    .selectFrom("users")
    .innerJoin("accounts", "accounts.userId", "users.id")
    .select(["users.id as userId", "users.name", "users.email", "accounts.password"])
    .where("providerId", "=", PASSWORD_PROVIDER)
    .where("accounts.password", "is not", null)
    .$narrowType<{ password: string }>();

/**
 * Creates the secret of a reset link. Returns undefined if the email address has no account, or the account has no
 * password.
 */
export async function issueResetSecret(db: Db, email: string, expiresAt: number): Promise<string | undefined> {
  await db.deleteFrom("passwordResets").where("expiresAt", "<=", Date.now()).execute();
  const account = await withPassword(db).where("email", "=", email).executeTakeFirst();
  if (!account) return undefined;
  const secret = newSecret("reset");
  await db
    .insertInto("passwordResets")
    .values({ hash: hashSecret(secret), userId: account.userId, replaces: hashSecret(account.password), expiresAt })
    .execute();
  return secret;
}

const linkNotValid = () => new CountersignError("not_found", "This link was used or has expired. Ask for a new one.");

/** Returns the person whose password a link resets, without using the link up. Throws if the link is not valid. */
export async function getResetLinkOwner(db: Db, secret: string): Promise<Person> {
  const found = await withPassword(db)
    .innerJoin("passwordResets", "passwordResets.userId", "users.id")
    .select("replaces")
    .where("hash", "=", hashSecret(secret))
    .where("passwordResets.expiresAt", ">", Date.now())
    .executeTakeFirst();
  if (!found || found.replaces !== hashSecret(found.password)) throw linkNotValid();
  return { kind: "person", userId: found.userId, name: found.name, email: found.email };
}

/** Deletes a user's reset links, and returns whether there were any. */
export async function deleteResetLinks(tx: Db, userId: string): Promise<boolean> {
  const deleted = await tx.deleteFrom("passwordResets").where("userId", "=", userId).executeTakeFirstOrThrow();
  return deleted.numDeletedRows > 0;
}

/** Uses a reset link up, and returns its person. If two requests race, only one succeeds. */
export async function spendResetSecret(tx: Db, secret: string): Promise<Person> {
  const person = await getResetLinkOwner(tx, secret);
  if (!(await deleteResetLinks(tx, person.userId))) throw linkNotValid();
  return person;
}
