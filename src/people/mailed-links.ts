import { getResetLinkOwner, spendResetSecret } from "../identity/password-resets.ts";
import { actorOf } from "../identity/principal.ts";
import { type AttemptSource, countAttempt } from "../identity/throttle.ts";
import { getSignInMethods, hashPassword } from "../identity/users.ts";
import { enqueue } from "../notifications/outbox.ts";
import { noMailServer } from "../notifications/send.ts";
import type { NotifierServices } from "../notifications/services.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Store } from "../platform/store/store.ts";
import { logAccountChange, reclaimAccount, type WriteMover } from "./end-access.ts";

function asTooManyLinks(error: unknown): never {
  if (!(error instanceof CountersignError)) throw error;
  const minutes = Math.ceil(Number(error.data.retryAfterSeconds) / 60);
  const message = `Too many links were requested. Look in your spam folder, or try again in ${minutes} min.`;
  throw new CountersignError(error.code, message, error.data);
}

/**
 * Queues a mail with a link. Requests are throttled like wrong passwords, but counted separately, so that asking for
 * links locks nobody out.
 */
export async function mailLink(
  services: NotifierServices,
  kind: "password_reset" | "address_link",
  email: string,
  asker?: AttemptSource,
) {
  const { store, limits } = services;
  if (!services.sendMail) throw noMailServer();
  const attempt = { ...asker, email, purpose: "link" } as const;
  await countAttempt(store, { ...limits, signInAttempts: limits.passwordResets }, attempt).catch(asTooManyLinks);
  await enqueue(services, store.db, { kind, email });
}

/**
 * Sets a new password with a mailed link, and reclaims the account. Returns whether two-factor codes were turned off.
 */
export async function resetPasswordByLink(services: WriteMover & { store: Store }, secret: string, password: string) {
  // Hashing is slow, so the link is checked first: a guessed link must not cost a hash.
  await getResetLinkOwner(services.store.db, secret);
  const passwordHash = await hashPassword(password);
  return services.store.transaction(async (tx) => {
    const person = await spendResetSecret(tx, secret);
    const { userId } = person;
    const { twoFactor, addressProved } = await getSignInMethods(tx, userId);
    // If the address was proved, two-factor codes protect its owner from someone who has broken into their mailbox.
    // If it was not, a stranger may have set up the codes.
    await reclaimAccount(tx, services, userId, { passwordHash, keepsTwoFactor: addressProved });
    const twoFactorRemoved = twoFactor && !addressProved;
    if (twoFactorRemoved) await logAccountChange(tx, actorOf(person), userId, "member.two_factor", { state: "off" });
    await logAccountChange(tx, actorOf(person), userId, "member.password", { by: "mail" });
    return twoFactorRemoved;
  });
}
