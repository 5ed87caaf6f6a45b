// Inviting a person to an organization, and accepting the invitation.

import { membershipsClosedTo, recordAccessEnd } from "../identity/access-ends.ts";
import { getInvitation, type Invitation, invite, removeInvitation } from "../identity/invitations.ts";
import { listMembers } from "../identity/members.ts";
import { getOrganization, lockOrganization } from "../identity/organizations.ts";
import { actorOf, type Person, type Principal } from "../identity/principal.ts";
import { listTokens } from "../identity/tokens.ts";
import { findPassword, hashPassword, insertPerson, markAddressProved } from "../identity/users.ts";
import { enqueue } from "../notifications/outbox.ts";
import type { NotifierServices } from "../notifications/services.ts";
import { CountersignError } from "../platform/errors.ts";
import { secondsFromNow } from "../platform/limits.ts";
import type { Db, Store } from "../platform/store/store.ts";
import { changeConfig, type WriteServices } from "../writes/index.ts";
import { addMember } from "./join.ts";

async function refuseMember(db: Db, orgId: string, email: string): Promise<void> {
  if ((await listMembers(db, orgId)).some((member) => member.email === email)) {
    throw new CountersignError(
      "already_exists",
      `${email} is a member already. An Admin can change their role in the list of members.`,
    );
  }
}

/** Creates an invitation link, and queues it as a mail if the server sends mail. */
export const createInvitation = (
  services: WriteServices & NotifierServices,
  inviter: Person,
  orgId: string,
  { email, role }: Pick<Invitation, "email" | "role">,
) =>
  changeConfig(services, actorOf(inviter), orgId, async (tx, log) => {
    await refuseMember(tx, orgId, email);
    const expiresAt = secondsFromNow(services.limits.invitationSeconds);
    const made = await invite(tx, { orgId, email, role, invitedBy: inviter.userId, expiresAt });
    await log("invitation.create", email, { role });
    const mailed = services.sendMail !== undefined;
    if (mailed) await enqueue(services, tx, { kind: "invitation", secret: made.mailedSecret, from: inviter.name });
    // The secret is in the URL's fragment, so that no proxy logs it.
    return { ...made.invitation, mailed, url: `${services.publicUrl}/invitation#${made.secret}` };
  });

/**
 * Keeps tokens older than the current password out of this organization. Anyone who knew an earlier password could have
 * created them.
 */
async function excludeEarlierTokens(tx: Db, orgId: string, userId: string): Promise<void> {
  const passwordSetAt = (await findPassword(tx, userId))?.setAt ?? 0;
  for (const token of await listTokens(tx, { userId }))
    if (token.revokedAt === null && token.createdAt < passwordSetAt) await recordAccessEnd(tx, orgId, token.id);
}

async function join(tx: Db, offer: Invitation & { cameByMail: boolean }, person: Person) {
  const { orgId, role } = offer;
  await lockOrganization(tx, orgId, { raiseRevision: false });
  await removeInvitation(tx, orgId, offer.id);
  await refuseMember(tx, orgId, person.email);
  await addMember(tx, orgId, person, role, actorOf(person));
  await excludeEarlierTokens(tx, orgId, person.userId);
  if (offer.cameByMail) await markAddressProved(tx, person.userId);
  return {
    organization: (await getOrganization(tx, orgId)).name,
    signInAgain: (await membershipsClosedTo(tx, person)).some(({ id }) => id === orgId),
  };
}

type InvitationForm = { secret: string; name?: string | undefined; password?: string | undefined };

/** Adds the invitee to the organization. An invitee who is not signed in gets a new account. */
export async function acceptInvitation(store: Store, principal: Principal | undefined, form: InvitationForm) {
  const { secret, name, password } = form;
  const offer = await getInvitation(store.db, secret);
  const { email } = offer;
  if (principal?.kind === "person" && principal.email === email)
    return store.transaction((tx) => join(tx, offer, principal));
  if (name === undefined || password === undefined) {
    const message = `Sign in as ${email} first, or give a name and a password for a new account.`;
    throw new CountersignError("invalid_input", message);
  }
  const passwordHash = await hashPassword(password);
  return store.transaction(async (tx) =>
    join(tx, offer, await insertPerson(tx, { name, email, addressProved: false }, passwordHash)),
  );
}
