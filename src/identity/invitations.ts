import { CountersignError } from "../platform/errors.ts";
import { hashSecret, newId, newSecret } from "../platform/ids.ts";
import type { Db } from "../platform/store/store.ts";
import type { Role } from "./roles.ts";

export interface Invitation {
  id: string;
  orgId: string;
  email: string;
  role: Role;
  hash: string;
  invitedBy: string;
  expiresAt: number;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    invitations: Invitation;
  }
}

/** Inviting an address again replaces its earlier link. */
export async function invite(tx: Db, fields: Omit<Invitation, "id" | "hash">) {
  const secret = newSecret("invite");
  const invitation = { ...fields, id: newId("inv"), hash: hashSecret(secret) };
  await tx
    .insertInto("invitations")
    .values(invitation)
    .onConflict((conflict) => conflict.columns(["orgId", "email"]).doUpdateSet(invitation))
    .execute();
  return { invitation, secret };
}

/** An invitation lasts only while its sender is an Admin, or someone removed could come back through their own link. */
const open = (db: Db) =>
  db
    .selectFrom("invitations")
    .innerJoin("members", (join) =>
      join.onRef("members.orgId", "=", "invitations.orgId").onRef("members.userId", "=", "invitedBy"),
    )
    .selectAll("invitations")
    .where("members.role", "=", "admin")
    .where("expiresAt", ">", Date.now());

export const listInvitations = (db: Db, orgId: string): Promise<Invitation[]> =>
  open(db).where("invitations.orgId", "=", orgId).execute();

const gone = () =>
  new CountersignError("not_found", "This invitation was used, withdrawn or has expired. Ask an Admin for a new link.");

export async function getInvitation(db: Db, secret: string): Promise<Invitation> {
  const invitation = await open(db).where("hash", "=", hashSecret(secret)).executeTakeFirst();
  if (!invitation) throw gone();
  return invitation;
}

export async function removeInvitation(tx: Db, orgId: string, id: string): Promise<Invitation> {
  const invitation = await tx
    .deleteFrom("invitations")
    .where("orgId", "=", orgId)
    .where("id", "=", id)
    .returningAll()
    .executeTakeFirst();
  if (!invitation) throw gone();
  return invitation;
}
