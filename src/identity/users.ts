import type { ColumnType } from "kysely";
import { z } from "zod";
import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import { text } from "../platform/input.ts";
import type { Db } from "../platform/store/store.ts";
import type { Person } from "./principal.ts";

/** A time that is written as ISO text. PostgreSQL returns it as a Date. */
type Timestamp = ColumnType<string | Date, string, string>;
type Times = { createdAt: Timestamp; updatedAt: Timestamp };

interface User extends Times {
  id: string;
  name: string;
  email: string;
  /** The sign-in library's own flag. Countersign ignores it, and uses `addressProved`. */
  emailVerified: boolean;
  twoFactorEnabled: boolean;
  /** Whether a mailed link, the provider or the operator has shown that the account's holder owns its address. */
  addressProved: boolean;
  /** When the owner of the email address last reclaimed the account (see reclaim.ts), or 0. */
  reclaimedAt: number;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    users: User;
    accounts: { id: string; userId: string; accountId: string; providerId: string; password: string | null } & Times;
    sessions: { userId: string; expiresAt: string };
    verifications: { identifier: string; value: string; expiresAt: string };
  }
}

export const PASSWORD_PROVIDER = "credential";
export const SSO_PROVIDER = "sso";

export const PASSWORD_LENGTH = { min: 8, max: 128 };

export const personName = text(100).trim().min(1, "must not be empty");

export const emailSchema = z.string().trim().toLowerCase().max(254).pipe(z.email("must be an email address"));

export const passwordSchema = z
  .string()
  .min(PASSWORD_LENGTH.min, `must have at least ${PASSWORD_LENGTH.min} characters`)
  .max(PASSWORD_LENGTH.max, `must have at most ${PASSWORD_LENGTH.max} characters`);

/** Hashes a password. This is slow by design, so call it before a transaction begins. */
export async function hashPassword(password: string): Promise<string> {
  return (await import("better-auth/crypto")).hashPassword(password);
}

export async function findPerson(db: Db, email: string): Promise<Person | undefined> {
  const user = await db
    .selectFrom("users")
    .select(["id as userId", "name", "email"])
    .where("email", "=", email)
    .executeTakeFirst();
  return user && { kind: "person", ...user };
}

export const hasUsers = async (db: Db): Promise<boolean> =>
  Boolean(await db.selectFrom("users").select("id").limit(1).executeTakeFirst());

export const listMemberships = (db: Db, userId: string) =>
  db
    .selectFrom("members")
    .innerJoin("users", "users.id", "members.userId")
    .select(["orgId", "email"])
    .where("userId", "=", userId)
    .orderBy("orgId")
    .execute();

/** Returns how a person can sign in, and whether their email address is proved. */
export async function getSignInMethods(db: Db, userId: string) {
  const user = await db.selectFrom("users").selectAll().where("id", "=", userId).executeTakeFirstOrThrow();
  const accounts = await db.selectFrom("accounts").select("providerId").where("userId", "=", userId).execute();
  const has = (provider: string) => accounts.some(({ providerId }) => providerId === provider);
  return {
    email: user.email,
    password: has(PASSWORD_PROVIDER),
    sso: has(SSO_PROVIDER),
    twoFactor: user.twoFactorEnabled,
    addressProved: user.addressProved,
  };
}

export async function markAddressProved(tx: Db, userId: string): Promise<void> {
  await tx.updateTable("users").set({ addressProved: true }).where("id", "=", userId).execute();
}

export const findAccount = (db: Db, email: string) =>
  db.selectFrom("users").select(["id as userId", "reclaimedAt"]).where("email", "=", email).executeTakeFirst();

/**
 * Returns when the account was last reclaimed, or 0. It reads with an update, which waits for the lock of a reclaim in
 * progress.
 */
export async function lastReclaimTime(db: Db, userId: string): Promise<number> {
  const { reclaimedAt } = await db
    .updateTable("users")
    .set((row) => ({ reclaimedAt: row.ref("reclaimedAt") }))
    .where("id", "=", userId)
    .returning("reclaimedAt")
    .executeTakeFirstOrThrow();
  return reclaimedAt;
}

const timestampsNow = () => ({ createdAt: new Date().toISOString(), updatedAt: new Date().toISOString() });

type NewUser = Pick<User, "name" | "email" | "addressProved">;

/** Creates a user who has no way to sign in yet. Throws `already_exists` if the email address is taken. */
export async function insertUser(tx: Db, user: NewUser): Promise<Person> {
  const { name, email } = user;
  if (await findPerson(tx, email)) {
    const message = `${email} already has an account. Sign in with it first. If you did not make it, reset its password, or ask whoever runs this server to.`;
    throw new CountersignError("already_exists", message);
  }
  const userId = newId("usr");
  await tx
    .insertInto("users")
    .values({ ...user, id: userId, emailVerified: false, twoFactorEnabled: false, reclaimedAt: 0, ...timestampsNow() })
    .execute();
  return { kind: "person", userId, name, email };
}

/** Adds a way to sign in, which the sign-in library calls an account: a password or a single sign-on link. */
export async function insertAccount(
  tx: Db,
  userId: string,
  providerId: string,
  accountId: string,
  password: string | null,
): Promise<void> {
  await tx
    .insertInto("accounts")
    .values({ id: newId("acc"), userId, providerId, accountId, password, ...timestampsNow() })
    .execute();
}

/** Creates a user with a password. */
export async function insertPerson(tx: Db, user: NewUser, passwordHash: string): Promise<Person> {
  const person = await insertUser(tx, user);
  await replacePassword(tx, person.userId, passwordHash);
  return person;
}

/** Returns the hash of a user's password and when it was set, or undefined if the user has no password. */
export async function findPassword(db: Db, userId: string) {
  const account = await db
    .selectFrom("accounts")
    .select(["password", "updatedAt"])
    .where("userId", "=", userId)
    .where("providerId", "=", PASSWORD_PROVIDER)
    .executeTakeFirst();
  return account?.password ? { hash: account.password, setAt: new Date(account.updatedAt).getTime() } : undefined;
}

/**
 * Sets the password, or removes it if the hash is null. The row is replaced and not updated, so that a password change
 * in progress finds no row to overwrite.
 */
export async function replacePassword(tx: Db, userId: string, passwordHash: string | null): Promise<void> {
  await tx.deleteFrom("accounts").where("userId", "=", userId).where("providerId", "=", PASSWORD_PROVIDER).execute();
  if (passwordHash !== null) await insertAccount(tx, userId, PASSWORD_PROVIDER, userId, passwordHash);
}

/** Cancels the sign-ins that had the right password and still need a two-factor code. */
export async function endUnfinishedSignIns(tx: Db, userId: string): Promise<void> {
  await tx.deleteFrom("verifications").where("value", "=", userId).execute();
}

export async function signOutEverywhere(tx: Db, userId: string): Promise<void> {
  await tx.deleteFrom("sessions").where("userId", "=", userId).execute();
  await endUnfinishedSignIns(tx, userId);
}
