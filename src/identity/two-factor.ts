// The sign-in library keeps each person's two-factor secret and backup codes, encrypted. This is what it has no route for.
import type { Db } from "../platform/store/store.ts";
import { signOutEverywhere } from "./users.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    twoFactors: { userId: string };
  }
}

/** The address of whoever gave the right password and now owes a code. */
export async function challengedEmail(db: Db, challenge: string): Promise<string | undefined> {
  const user = await db
    .selectFrom("verifications")
    .innerJoin("users", "users.id", "verifications.value")
    .select("email")
    .where("identifier", "=", challenge)
    .executeTakeFirst();
  return user?.email;
}

/** Also signs the person out everywhere, since the lost phone may hold a session. */
export async function removeTwoFactor(tx: Db, userId: string): Promise<void> {
  await tx.updateTable("users").set({ twoFactorEnabled: false }).where("id", "=", userId).execute();
  await tx.deleteFrom("twoFactors").where("userId", "=", userId).execute();
  await signOutEverywhere(tx, userId);
}
