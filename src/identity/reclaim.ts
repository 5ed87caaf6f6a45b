// An account's email address is at first only what an Admin typed, so the account's holder may not own that address.
// The owner reclaims the account by a mailed reset link, through the operator, or at their first single sign-on. The
// earlier holder then loses every way to sign in.
import type { Db } from "../platform/store/store.ts";
import { deleteResetLinks } from "./password-resets.ts";
import { suspendSsoLinks } from "./sso/links.ts";
import { revokeTokens } from "./tokens.ts";
import { removeTwoFactor } from "./two-factor.ts";
import { replacePassword, signOutEverywhere } from "./users.ts";

export interface Reclaim {
  /** Null leaves the account with no password. */
  passwordHash: string | null;
  keepsTwoFactor: boolean;
}

/**
 * Hands an account to the owner of its address. It replaces the password, and ends all sessions, member tokens, reset
 * links and single sign-on links.
 */
export async function endEarlierAccess(tx: Db, userId: string, { passwordHash, keepsTwoFactor }: Reclaim) {
  // This comes first, because it locks the row on which `lastReclaimTime` waits.
  await tx
    .updateTable("users")
    .set({ reclaimedAt: Date.now(), addressProved: true })
    .where("id", "=", userId)
    .execute();
  await replacePassword(tx, userId, passwordHash);
  await suspendSsoLinks(tx, userId);
  if (!keepsTwoFactor) await removeTwoFactor(tx, userId);
  await signOutEverywhere(tx, userId);
  await deleteResetLinks(tx, userId);
  await revokeTokens(tx, { userId });
}
