// Which account someone gets who has come back from the provider. An account is made only for the address that an open
// invitation names, and an existing one is linked only if the provider has verified its address.
import type { Db, Store } from "../../platform/store/store.ts";
import { getInvitation } from "../invitations.ts";
import type { Person } from "../principal.ts";
import { findPerson, insertUser, markAddressProved, signInMethodsOf } from "../users.ts";
import { findSsoLink, linkSso } from "./links.ts";
import type { Profile } from "./profile.ts";

/** Ends all that an account's earlier holder had. It runs in the transaction that first links the account. */
export type OnFirstLink = (tx: Db, person: Person) => Promise<void>;

/** Links the profile to its account where it may, or gives the word for a refusal. The library refuses any other stranger. */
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
      // Someone else may know the password of an account that has one.
      if (emailVerified && !(await signInMethodsOf(tx, link.userId)).password) await markAddressProved(tx, link.userId);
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
