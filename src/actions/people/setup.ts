import { z } from "zod";
import { emailSchema, hasUsers, passwordSchema, personName } from "../../identity/users.ts";
import { completeSetup } from "../../people/join.ts";
import { slug, text } from "../../platform/input.ts";
import { openAction } from "../action.ts";

export const status = openAction("GET", "/setup", "Show whether the first Admin still has to be set up")
  .output(z.object({ needed: z.boolean() }))
  .handler(async ({ context }) => ({ needed: !(await hasUsers(context.services.store.db)) }));

export const complete = openAction("POST", "/setup", "Set up the first Admin and organization")
  .input(
    z.strictObject({
      secret: text(200),
      name: personName,
      email: emailSchema,
      password: passwordSchema,
      organization: slug,
    }),
  )
  .output(z.object({ organization: z.string() }))
  .handler(({ context, input }) => completeSetup(context.services.store, input));
