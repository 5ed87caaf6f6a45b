// Asking for a link does the same work and gives the same answer for every address: whether it has an account is
// looked up only later, in the background. Using one signs nobody in, so a second factor that stays is still asked for.
import { z } from "zod";
import { personOfResetSecret, spendResetSecret } from "../../identity/password-resets.ts";
import { actorOf } from "../../identity/principal.ts";
import { emailSchema, hashPassword, passwordSchema, signInMethodsOf } from "../../identity/users.ts";
import { text } from "../../platform/input.ts";
import { openAction } from "../action.ts";
import { DONE, done } from "../schemas.ts";
import { logAccountChange } from "./account-changes.ts";
import { reclaimAccount } from "./end-access.ts";
import { mailLink } from "./mailed-links.ts";

export const status = openAction({
  method: "GET",
  path: "/password-reset",
  summary: "Tell whether a forgotten password can be reset by mail",
})
  .output(z.object({ available: z.boolean() }))
  .handler(({ context }) => ({ available: context.services.sendMail !== undefined }));

export const request = openAction({ method: "POST", path: "/password-reset", summary: "Ask for a link by mail" })
  .input(z.strictObject({ email: emailSchema }))
  .output(done)
  .handler(async ({ context: { services, askerFor }, input: { email } }) => {
    await mailLink(services, "password_reset", email, await askerFor?.(email));
    return DONE;
  });

export const complete = openAction({
  method: "POST",
  path: "/password-reset/complete",
  summary: "Set a new password by a link, and end all sessions and tokens",
})
  .input(z.strictObject({ secret: text(200), password: passwordSchema }))
  .output(done.extend({ twoFactorRemoved: z.boolean().describe("Codes from before the address was proved are off") }))
  .handler(async ({ context: { services }, input: { secret, password } }) => {
    // Hashing is slow, so a guess must not get that far.
    await personOfResetSecret(services.store.db, secret);
    const passwordHash = await hashPassword(password);
    return services.store.transaction(async (tx) => {
      const person = await spendResetSecret(tx, secret);
      const { twoFactor, addressProved } = await signInMethodsOf(tx, person.userId);
      // Codes guard a proved owner against a thief in their mailbox. On any other account they may be a stranger's.
      await reclaimAccount(tx, services, person.userId, { passwordHash, keepsTwoFactor: addressProved });
      const twoFactorRemoved = twoFactor && !addressProved;
      if (twoFactorRemoved)
        await logAccountChange(tx, actorOf(person), person.userId, "member.two_factor", { state: "off" });
      await logAccountChange(tx, actorOf(person), person.userId, "member.password", { by: "mail" });
      return { ...DONE, twoFactorRemoved };
    });
  });
