// Actions by which a person proves that they own their account's email address. Once it is proved, their two-factor
// codes survive a password reset.
import { z } from "zod";
import { checkAddressSecret } from "../../identity/address-links.ts";
import { markAddressProved } from "../../identity/users.ts";
import { mailLink } from "../../people/mailed-links.ts";
import { text } from "../../platform/input.ts";
import { personAction } from "../action.ts";
import { DONE, done } from "../schemas.ts";

export const sendLink = personAction("POST", "/me/address/link", "Mail yourself a link that confirms your address")
  .output(done)
  .handler(async ({ context: { services, principal, askerFor } }) => {
    await mailLink(services, "address_link", principal.email, await askerFor?.(principal.email));
    return DONE;
  });

export const confirm = personAction("POST", "/me/address/confirm", "Confirm your address with the mailed link")
  .input(z.strictObject({ secret: text(200) }))
  .output(done)
  .handler(async ({ context: { services, principal }, input }) => {
    checkAddressSecret(services.secrets, principal.email, input.secret);
    await services.store.transaction((tx) => markAddressProved(tx, principal.userId));
    return DONE;
  });
