import { z } from "zod";
import { actorOf } from "../../identity/principal.ts";
import { checkSetupSecret, spendSetupLinks } from "../../identity/setup-link.ts";
import { emailSchema, hashPassword, hasUsers, insertPerson, passwordSchema, personName } from "../../identity/users.ts";
import { slug, text } from "../../platform/input.ts";
import { openAction } from "../action.ts";
import { addMember, createOrganization } from "./join.ts";

export const status = openAction({
  method: "GET",
  path: "/setup",
  summary: "Tell whether the first Admin is still to be set up",
})
  .output(z.object({ needed: z.boolean() }))
  .handler(async ({ context }) => ({ needed: !(await hasUsers(context.services.store.db)) }));

export const complete = openAction({
  method: "POST",
  path: "/setup",
  summary: "Set up the first Admin and organization",
})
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
  .handler(async ({ context: { services }, input }) => {
    await checkSetupSecret(services.store.db, input.secret);
    const passwordHash = await hashPassword(input.password);
    return services.store.transaction(async (tx) => {
      await spendSetupLinks(tx);
      // Only the operator has the link.
      const person = await insertPerson(
        tx,
        { name: input.name, email: input.email, addressProved: true },
        passwordHash,
      );
      const organization = await createOrganization(tx, input.organization, actorOf(person));
      await addMember(tx, organization.id, person, "admin", actorOf(person));
      return { organization: organization.name };
    });
  });
