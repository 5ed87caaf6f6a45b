import { CountersignError } from "../platform/errors.ts";
import { hashSecret, newId, newSecret } from "../platform/ids.ts";
import type { Db } from "../platform/store/store.ts";
import type { Role } from "./roles.ts";

export interface Invitation {
  id: string;
  orgId: string;
  email: string;
  role: Role;
  /** The hash of the link that the Admin is shown. */
  hash: string;
  /** The hash of the link that is mailed. No Admin sees that link, so using it proves the email address. */
  mailedHash: string | null;
  invitedBy: string;
  expiresAt: number;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    invitations: Invitation;
  }
}

/**
 * Creates an invitation, and returns the secrets of its two links. Inviting an address again replaces the earlier
 * invitation.
 */
export async function invite(tx: Db, fields: Omit<Invitation, "id" | "hash" | "mailedHash">) {
  const [secret, mailedSecret] = [newSecret("invite"), newSecret("invite")];
  const invitation = { ...fields, id: newId("inv"), hash: hashSecret(secret), mailedHash: hashSecret(mailedSecret) };
  await tx
    .insertInto("invitations")
    .values(invitation)
    .onConflict((conflict) => conflict.columns(["orgId", "email"]).doUpdateSet(invitation))
    .execute();
  return { invitation, secret, mailedSecret };
}

/**
 * Selects the invitations that still work. The sender must still be an Admin, or a removed Admin could return through
 * their own link.
 */
const selectOpen = (db: Db) =>
  db
    .selectFrom("invitations")
    .innerJoin("members", (join) =>
      join.onRef("members.orgId", "=", "invitations.orgId").onRef("members.userId", "=", "invitedBy"),
    )
    .selectAll("invitations")
    .where("members.role", "=", "admin")
    .where("expiresAt", ">", Date.now());

export const listInvitations = (db: Db, orgId: string): Promise<Invitation[]> =>
  selectOpen(db).where("invitations.orgId", "=", orgId).execute();

const invitationNotOpen = () =>
  new CountersignError("not_found", "This invitation was used, withdrawn or has expired. Ask an Admin for a new link.");

/** Returns the open invitation that a link's secret belongs to, or throws `not_found`. */
export async function getInvitation(db: Db, secret: string): Promise<Invitation & { cameByMail: boolean }> {
  const hash = hashSecret(secret);
  const invitation = await selectOpen(db)
    .where((row) => row("hash", "=", hash).or("mailedHash", "=", hash))
    .executeTakeFirst();
  if (!invitation) throw invitationNotOpen();
  return { ...invitation, cameByMail: invitation.mailedHash === hash };
}

export async function deleteInvitations(
  tx: Db,
  match: { orgId: string } & ({ invitedBy: string } | { email: string }),
) {
  await tx
    .deleteFrom("invitations")
    .where((row) => row.and(match))
    .execute();
}

export async function removeInvitation(tx: Db, orgId: string, id: string): Promise<Invitation> {
  const invitation = await tx
    .deleteFrom("invitations")
    .where("orgId", "=", orgId)
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirst();
  if (!invitation) throw invitationNotOpen();
  return invitation;
}
