import type { ColumnType } from "kysely";
import { z } from "zod";
import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import { text } from "../platform/input.ts";
import type { Db } from "../platform/store/store.ts";
import type { Person } from "./principal.ts";

/** Written as ISO text. Only the sign-in library reads these. */
type Timestamp = ColumnType<never, string, string>;
type Dated = { createdAt: Timestamp; updatedAt: Timestamp };

declare module "../platform/store/store.ts" {
  interface Tables {
    users: { id: string; name: string; email: string; emailVerified: boolean; twoFactorEnabled: boolean } & Dated;
    accounts: { id: string; userId: string; accountId: string; providerId: string; password: string | null } & Dated;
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

/** Slow by design, so call it before a transaction begins. */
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

export const membershipsOf = (db: Db, userId: string) =>
  db
    .selectFrom("members")
    .innerJoin("users", "users.id", "members.userId")
    .select(["orgId", "email"])
    .where("userId", "=", userId)
    .orderBy("orgId")
    .execute();

export async function signInMethodsOf(db: Db, userId: string) {
  const user = await db.selectFrom("users").selectAll().where("id", "=", userId).executeTakeFirstOrThrow();
  const accounts = await db.selectFrom("accounts").select("providerId").where("userId", "=", userId).execute();
  const has = (provider: string) => accounts.some(({ providerId }) => providerId === provider);
  return {
    email: user.email,
    password: has(PASSWORD_PROVIDER),
    sso: has(SSO_PROVIDER),
    twoFactor: user.twoFactorEnabled,
  };
}

const datedNow = () => ({ createdAt: new Date().toISOString(), updatedAt: new Date().toISOString() });

async function insertUser(tx: Db, name: string, email: string): Promise<Person> {
  if (await findPerson(tx, email)) {
    throw new CountersignError("already_exists", `${email} already has an account. Sign in with it first.`);
  }
  const userId = newId("usr");
  await tx
    .insertInto("users")
    .values({ id: userId, name, email, emailVerified: false, twoFactorEnabled: false, ...datedNow() })
    .execute();
  return { kind: "person", userId, name, email };
}

async function insertAccount(tx: Db, userId: string, providerId: string, accountId: string, password: string | null) {
  await tx
    .insertInto("accounts")
    .values({ id: newId("acc"), userId, providerId, accountId, password, ...datedNow() })
    .execute();
}

export const addPassword = (tx: Db, userId: string, passwordHash: string): Promise<void> =>
  insertAccount(tx, userId, PASSWORD_PROVIDER, userId, passwordHash);

export async function insertPerson(tx: Db, name: string, email: string, passwordHash: string): Promise<Person> {
  const person = await insertUser(tx, name, email);
  await addPassword(tx, person.userId, passwordHash);
  return person;
}

/** Someone with no password. Nothing is made if the subject has an account already, under an earlier address. */
export async function insertSsoPerson(tx: Db, name: string, email: string, subject: string): Promise<boolean> {
  const linked = tx
    .selectFrom("accounts")
    .select("id")
    .where("providerId", "=", SSO_PROVIDER)
    .where("accountId", "=", subject);
  if (await linked.executeTakeFirst()) return false;
  await insertAccount(tx, (await insertUser(tx, name, email)).userId, SSO_PROVIDER, subject, null);
  return true;
}

/** Ends the sign-ins that still owe a two-factor code too. */
export async function signOutEverywhere(tx: Db, userId: string): Promise<void> {
  await tx.deleteFrom("sessions").where("userId", "=", userId).execute();
  await tx.deleteFrom("verifications").where("value", "=", userId).execute();
}

/** Also signs the person out everywhere. It only replaces a password: a first one would be a way round single sign-on. */
export async function setPassword(tx: Db, userId: string, passwordHash: string): Promise<void> {
  const { numUpdatedRows } = await tx
    .updateTable("accounts")
    .set({ password: passwordHash, updatedAt: new Date().toISOString() })
    .where("userId", "=", userId)
    .where("providerId", "=", PASSWORD_PROVIDER)
    .executeTakeFirstOrThrow();
  if (!numUpdatedRows)
    throw new CountersignError("invalid_state", "This account has no password. Sign in by single sign-on.");
  await signOutEverywhere(tx, userId);
}
