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
    users: { id: string; name: string; email: string; emailVerified: boolean } & Dated;
    accounts: { id: string; userId: string; accountId: string; providerId: string; password: string } & Dated;
    sessions: { userId: string; expiresAt: string };
  }
}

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

export async function insertPerson(tx: Db, name: string, email: string, passwordHash: string): Promise<Person> {
  if (await findPerson(tx, email)) {
    throw new CountersignError("already_exists", `${email} already has an account. Sign in with it first.`);
  }
  const userId = newId("usr");
  const dated = { createdAt: new Date().toISOString(), updatedAt: new Date().toISOString() };
  await tx
    .insertInto("users")
    .values({ id: userId, name, email, emailVerified: false, ...dated })
    .execute();
  await tx
    .insertInto("accounts")
    .values({ id: newId("acc"), userId, accountId: userId, providerId: "credential", password: passwordHash, ...dated })
    .execute();
  return { kind: "person", userId, name, email };
}

/** Also signs the person out everywhere. */
export async function setPassword(tx: Db, userId: string, passwordHash: string): Promise<void> {
  await tx
    .updateTable("accounts")
    .set({ password: passwordHash, updatedAt: new Date().toISOString() })
    .where("userId", "=", userId)
    .where("providerId", "=", "credential")
    .execute();
  await tx.deleteFrom("sessions").where("userId", "=", userId).execute();
}
