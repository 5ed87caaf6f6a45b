import { z } from "zod";
import { getInvitation, listInvitations, removeInvitation } from "../../identity/invitations.ts";
import { getOrganization } from "../../identity/organizations.ts";
import { roleSchema } from "../../identity/roles.ts";
import { emailSchema, findPerson, passwordSchema, personName } from "../../identity/users.ts";
import { acceptInvitation, createInvitation } from "../../people/invitations.ts";
import { id, text } from "../../platform/input.ts";
import { paginate } from "../../platform/store/page.ts";
import { time } from "../../platform/time.ts";
import { ADMINS, openAction, personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { DONE, done, inOrg, listOf, paging } from "../schemas.ts";

const invitation = z.object({ id: z.string(), email: z.string(), role: roleSchema, expiresAt: time });
const bySecret = z.strictObject({ secret: text(200) });

export const list = personOrgAction("GET", "/invitations", "List open invitations", ADMINS)
  .input(inOrg.extend(paging))
  .output(listOf(invitation))
  .handler(async ({ context: { services, org }, input }) =>
    paginate(await listInvitations(services.store.db, org.id), input, ({ email }) => email),
  );

export const create = personOrgAction(
  "POST",
  "/invitations",
  "Create an invitation link, and mail it if the server sends mail",
  ADMINS,
)
  .input(inOrg.extend({ email: emailSchema, role: roleSchema }))
  .output(
    invitation.extend({
      url: z.string().describe("Shown once"),
      mailed: z.boolean().describe("Whether the link was queued as a mail"),
    }),
  )
  .handler(({ context: { services, principal, org }, input }) => createInvitation(services, principal, org.id, input));

export const withdraw = personOrgAction("DELETE", "/invitations/{invitationId}", "Withdraw an invitation", ADMINS)
  .input(inOrg.extend({ invitationId: id }))
  .output(done)
  .handler(({ context, input }) =>
    change(context, async (tx, log) => {
      await log("invitation.withdraw", (await removeInvitation(tx, context.org.id, input.invitationId)).email);
      return DONE;
    }),
  );

export const inspect = openAction("POST", "/invitations/inspect", "Show what an invitation link offers")
  .input(bySecret)
  .output(z.object({ organization: z.string(), email: z.string(), role: roleSchema, hasAccount: z.boolean() }))
  .handler(async ({ context: { services }, input }) => {
    const { db } = services.store;
    const { orgId, email, role } = await getInvitation(db, input.secret);
    return {
      organization: (await getOrganization(db, orgId)).name,
      email,
      role,
      hasAccount: Boolean(await findPerson(db, email)),
    };
  });

export const accept = openAction("POST", "/invitations/accept", "Accept an invitation")
  .input(bySecret.extend({ name: personName.optional(), password: passwordSchema.optional() }))
  .output(
    z.object({
      organization: z.string(),
      signInAgain: z.boolean().describe("Your session began before you were removed. Sign in again."),
    }),
  )
  .handler(({ context: { services, principal }, input }) => acceptInvitation(services.store, principal, input));
