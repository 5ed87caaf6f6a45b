import { z } from "zod";
import { membershipsClosedTo, recordAccessEnd } from "../../identity/access-ends.ts";
import {
  getInvitation,
  type Invitation,
  invite,
  listInvitations,
  removeInvitation,
} from "../../identity/invitations.ts";
import { listMembers } from "../../identity/members.ts";
import { getOrganization, lockOrganization } from "../../identity/organizations.ts";
import { actorOf, type Person } from "../../identity/principal.ts";
import { roleSchema } from "../../identity/roles.ts";
import { listTokens } from "../../identity/tokens.ts";
import {
  emailSchema,
  findPerson,
  hashPassword,
  insertPerson,
  markAddressProved,
  passwordOf,
  passwordSchema,
  personName,
} from "../../identity/users.ts";
import { enqueue } from "../../notifications/outbox.ts";
import { CountersignError } from "../../platform/errors.ts";
import { id, text } from "../../platform/input.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { pageOf } from "../../platform/store/page.ts";
import type { Db } from "../../platform/store/store.ts";
import { openAction, personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { DONE, done, inOrg, listOf, paging, time } from "../schemas.ts";
import { addMember } from "./join.ts";

const invitation = z.object({ id: z.string(), email: z.string(), role: roleSchema, expiresAt: time });
const bySecret = z.strictObject({ secret: text(200) });

async function refuseMember(db: Db, orgId: string, email: string): Promise<void> {
  if ((await listMembers(db, orgId)).some((member) => member.email === email)) {
    throw new CountersignError(
      "already_exists",
      `${email} is a member already. An Admin can change their role in the list of members.`,
    );
  }
}

export const list = personOrgAction({
  method: "GET",
  path: "/invitations",
  summary: "List open invitations",
  ability: "configure",
})
  .input(inOrg.extend(paging))
  .output(listOf(invitation))
  .handler(async ({ context: { services, org }, input }) =>
    pageOf(await listInvitations(services.store.db, org.id), input, ({ email }) => email),
  );

export const create = personOrgAction({
  method: "POST",
  path: "/invitations",
  summary: "Make an invitation link, and mail it if the server sends mail",
  ability: "configure",
})
  .input(inOrg.extend({ email: emailSchema, role: roleSchema }))
  .output(
    invitation.extend({
      url: z.string().describe("Shown once"),
      mailed: z.boolean().describe("Whether a mail is on its way"),
    }),
  )
  .handler(({ context, input: { email, role } }) =>
    change(context, async (tx, log) => {
      const { services, org, principal } = context;
      await refuseMember(tx, org.id, email);
      const expiresAt = secondsFromNow(services.limits.invitationSeconds);
      const made = await invite(tx, { orgId: org.id, email, role, invitedBy: principal.userId, expiresAt });
      await log("invitation.create", email, { role });
      const mailed = services.sendMail !== undefined;
      if (mailed) await enqueue(services, tx, { kind: "invitation", secret: made.mailedSecret, from: principal.name });
      // In the fragment, the secret reaches no proxy's log.
      return { ...made.invitation, mailed, url: `${services.publicUrl}/invitation#${made.secret}` };
    }),
  );

export const withdraw = personOrgAction({
  method: "DELETE",
  path: "/invitations/{invitationId}",
  summary: "Withdraw an invitation",
  ability: "configure",
})
  .input(inOrg.extend({ invitationId: id }))
  .output(done)
  .handler(({ context, input }) =>
    change(context, async (tx, log) => {
      await log("invitation.withdraw", (await removeInvitation(tx, context.org.id, input.invitationId)).email);
      return DONE;
    }),
  );

export const inspect = openAction({
  method: "POST",
  path: "/invitations/inspect",
  summary: "Show what an invitation link offers",
})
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

/** Whoever knew an earlier password may have made a token with it, and must not follow the person into an organization. */
async function keepOutEarlierTokens(tx: Db, orgId: string, userId: string): Promise<void> {
  const passwordSetAt = (await passwordOf(tx, userId))?.setAt ?? 0;
  for (const token of await listTokens(tx, { userId }))
    if (token.revokedAt === null && token.createdAt < passwordSetAt) await recordAccessEnd(tx, orgId, token.id);
}

async function join(tx: Db, offer: Invitation & { cameByMail: boolean }, person: Person) {
  const { orgId, role } = offer;
  await lockOrganization(tx, orgId, { raiseRevision: false });
  await removeInvitation(tx, orgId, offer.id);
  await refuseMember(tx, orgId, person.email);
  await addMember(tx, orgId, person, role, actorOf(person));
  await keepOutEarlierTokens(tx, orgId, person.userId);
  if (offer.cameByMail) await markAddressProved(tx, person.userId);
  return {
    organization: (await getOrganization(tx, orgId)).name,
    signInAgain: (await membershipsClosedTo(tx, person)).some(({ id }) => id === orgId),
  };
}

export const accept = openAction({ method: "POST", path: "/invitations/accept", summary: "Accept an invitation" })
  .input(bySecret.extend({ name: personName.optional(), password: passwordSchema.optional() }))
  .output(
    z.object({
      organization: z.string(),
      signInAgain: z.boolean().describe("Your session is from before a removal, so it does not reach the organization"),
    }),
  )
  .handler(async ({ context: { services, principal }, input: { secret, name, password } }) => {
    const offer = await getInvitation(services.store.db, secret);
    if (principal?.kind === "person" && principal.email === offer.email)
      return services.store.transaction((tx) => join(tx, offer, principal));
    if (name === undefined || password === undefined) {
      throw new CountersignError(
        "invalid_input",
        `Sign in as ${offer.email} first, or give a name and a password for a new account.`,
      );
    }
    const passwordHash = await hashPassword(password);
    return services.store.transaction(async (tx) =>
      join(tx, offer, await insertPerson(tx, { name, email: offer.email, addressProved: false }, passwordHash)),
    );
  });
