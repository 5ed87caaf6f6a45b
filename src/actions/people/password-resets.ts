// Asking for a link does the same work and gives the same answer for every address: whether it has an account is
// looked up only later, in the background. Using one signs nobody in, so a second factor that stays is still asked for.

import { z } from "zod";
import { emailSchema, passwordSchema } from "../../identity/users.ts";
import { mailLink, resetPasswordByLink } from "../../people/mailed-links.ts";
import { text } from "../../platform/input.ts";
import { openAction } from "../action.ts";
import { DONE, done } from "../schemas.ts";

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
  .handler(async ({ context: { services }, input: { secret, password } }) => ({
    ...DONE,
    twoFactorRemoved: await resetPasswordByLink(services, secret, password),
  }));
