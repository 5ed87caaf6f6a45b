// Decides which account a person gets after signing in at the provider. An account is created only for the email
// address of an open invitation, and an existing account is linked only if the provider has verified its address.
import type { Db, Store } from "../../platform/store/store.ts";
import { getInvitation } from "../invitations.ts";
import type { Person } from "../principal.ts";
import { findPerson, getSignInMethods, insertUser, markAddressProved } from "../users.ts";
import { findSsoLink, linkSso } from "./links.ts";
import type { Profile } from "./profile.ts";

/** Ends the access of whoever held the account before. It runs in the transaction that first links the account. */
export type OnFirstLink = (tx: Db, person: Person) => Promise<void>;

/**
 * Links the profile to its account if that is allowed. Returns an error code for the console to refuse the sign-in, or
 * undefined to continue. The sign-in library then refuses anyone who is still not linked.
 */
export async function admit(
  store: Store,
  onFirstLink: OnFirstLink,
  { subject, email, emailVerified, name }: Profile,
  invitationSecret: string | undefined,
): Promise<string | undefined> {
  if (invitationSecret !== undefined) {
    const invitation = await getInvitation(store.db, invitationSecret).catch(() => undefined);
    if (!invitation) return "invitation_gone";
    if (invitation.email !== email) return "other_email";
  }
  if (email === undefined) return undefined;

  return store.transaction(async (tx) => {
    const [person, link] = [await findPerson(tx, email), await findSsoLink(tx, subject)];
    if (link && !link.suspended) {
      if (link.userId !== person?.userId) return invitationSecret === undefined ? undefined : "other_email";
      // The address does not count as proved while the account has a password, because someone else may know that
      // password.
      if (emailVerified && !(await getSignInMethods(tx, link.userId)).password)
        await markAddressProved(tx, link.userId);
    } else if (person) {
      if (!emailVerified) return "account_not_linked";
      if (link?.userId !== person.userId) await onFirstLink(tx, person);
      await linkSso(tx, person.userId, subject);
    } else if (invitationSecret !== undefined) {
      const { userId } = await insertUser(tx, { name: name ?? email, email, addressProved: emailVerified });
      await linkSso(tx, userId, subject);
    }
    return undefined;
  });
}
