import { CountersignError } from "../platform/errors.ts";
import type { Db } from "../platform/store/store.ts";
import { readAccessEnds } from "./access-ends.ts";
import type { Role } from "./roles.ts";

declare module "../platform/store/store.ts" {
  interface Tables {
    members: { orgId: string; userId: string; role: Role; createdAt: number };
  }
}

export const listMembers = (db: Db, orgId: string) =>
  db
    .selectFrom("members")
    .innerJoin("users", "users.id", "members.userId")
    .select(["userId", "name", "email", "role"])
    .where("orgId", "=", orgId)
    .execute();

export async function getMember(db: Db, orgId: string, userId: string) {
  const member = (await listMembers(db, orgId)).find((candidate) => candidate.userId === userId);
  if (!member) throw new CountersignError("not_found", "This person is not a member. Reload the list of members.");
  return member;
}

/** Whether the person is a member now, or was a member and has been removed. */
export const hasBeenMember = async (db: Db, orgId: string, userId: string): Promise<boolean> =>
  (await listMembers(db, orgId)).some((member) => member.userId === userId) ||
  (await readAccessEnds(db, orgId)).has(userId);

/**
 * Gives a person this role, or removes them if the role is null. Throws if the organization would be left without an
 * Admin.
 */
export async function setRole(tx: Db, orgId: string, userId: string, role: Role | null): Promise<void> {
  const admins = (await listMembers(tx, orgId)).filter((member) => member.role === "admin");
  if (role !== "admin" && admins.length === 1 && admins[0]?.userId === userId) {
    const message = "This is the organization's only Admin. Make someone else an Admin first.";
    throw new CountersignError("invalid_state", message);
  }
  if (role === null) {
    await tx.deleteFrom("members").where("orgId", "=", orgId).where("userId", "=", userId).execute();
    return;
  }
  await tx
    .insertInto("members")
    .values({ orgId, userId, role, createdAt: Date.now() })
    .onConflict((conflict) => conflict.columns(["orgId", "userId"]).doUpdateSet({ role }))
    .execute();
}
