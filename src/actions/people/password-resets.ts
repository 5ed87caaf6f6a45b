// Password resets by mail. Requesting a link does the same work and gets the same response for every address, because
// the account is looked up later, in the background. Using a link signs nobody in, so two-factor codes that stay on are
// still required.

import { z } from "zod";
import { emailSchema, passwordSchema } from "../../identity/users.ts";
import { mailLink, resetPasswordByLink } from "../../people/mailed-links.ts";
import { text } from "../../platform/input.ts";
import { openAction } from "../action.ts";
import { DONE, done } from "../schemas.ts";

export const status = openAction("GET", "/password-reset", "Show whether a forgotten password can be reset by mail")
  .output(z.object({ available: z.boolean() }))
  .handler(({ context }) => ({ available: context.services.sendMail !== undefined }));

export const request = openAction("POST", "/password-reset", "Ask for a link by mail")
  .input(z.strictObject({ email: emailSchema }))
  .output(done)
  .handler(async ({ context: { services, askerFor }, input: { email } }) => {
    await mailLink(services, "password_reset", email, await askerFor?.(email));
    return DONE;
  });

export const complete = openAction(
  "POST",
  "/password-reset/complete",
  "Set a new password with a mailed link, and end all sessions and tokens",
)
  .input(z.strictObject({ secret: text(200), password: passwordSchema }))
  .output(done.extend({ twoFactorRemoved: z.boolean().describe("True if the address was unproved and codes were on") }))
  .handler(async ({ context: { services }, input: { secret, password } }) => ({
    ...DONE,
    twoFactorRemoved: await resetPasswordByLink(services, secret, password),
  }));
