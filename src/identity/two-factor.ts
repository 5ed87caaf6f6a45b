// The sign-in library stores each person's two-factor secret and backup codes, encrypted. This file has the two-factor
// operations that the library offers no route for.
import type { Db } from "../platform/store/store.ts";
import { signOutEverywhere } from "./users.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    twoFactors: { userId: string };
  }
}

/** Returns the email address of the person who gave the right password and must now enter a code. */
export async function findChallengeEmail(db: Db, challenge: string): Promise<string | undefined> {
  const user = await db
    .selectFrom("verifications")
    .innerJoin("users", "users.id", "verifications.value")
    .select("email")
    .where("identifier", "=", challenge)
    .executeTakeFirst();
  return user?.email;
}

/** Turns two-factor codes off. It also signs the person out everywhere, because a lost phone may hold a session. */
export async function removeTwoFactor(tx: Db, userId: string): Promise<void> {
  await tx.updateTable("users").set({ twoFactorEnabled: false }).where("id", "=", userId).execute();
  await tx.deleteFrom("twoFactors").where("userId", "=", userId).execute();
  await signOutEverywhere(tx, userId);
}
