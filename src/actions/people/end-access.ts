// What ends when a person leaves an organization, or when their account is reclaimed. Agent tokens and channels that they
// made belong to the organization, whose agents must not stop because an Admin forgot a password. So those end only
// when the account's address had never been proved, and a stranger may have made them.

import { listConnections, updateConnection } from "../../catalog/connections.ts";
import { recordAccessEnd } from "../../identity/access-ends.ts";
import { callerKeyOf } from "../../identity/actors.ts";
import { deleteInvitations } from "../../identity/invitations.ts";
import { setRole } from "../../identity/members.ts";
import { lockOrganization } from "../../identity/organizations.ts";
import { deleteResetLinks } from "../../identity/password-resets.ts";
import { actorOf, type Person } from "../../identity/principal.ts";
import { endEarlierSignIns, type Reclaim } from "../../identity/reclaim.ts";
import { revokeTokensOf } from "../../identity/tokens.ts";
import { endUnfinishedSignIns, membershipsOf, signInMethodsOf } from "../../identity/users.ts";
import type { Db } from "../../platform/store/store.ts";
import { cancelWaitingRuns } from "../../runs/scripts/waiting.ts";
import { cancelWritesThatLostAccess } from "../../writes/recheck.ts";
import type { Services } from "../services.ts";
import { logAccountChange } from "./account-changes.ts";
import { endWhatWasSetUp } from "./end-set-up.ts";

/** What moving a write needs. The command line has these too, though it has no gate. */
export type WriteMover = Pick<Services, "jobs" | "limits">;

/** Runs that are under way need nothing here: the gate refuses their next call. */
async function endAccessIn(tx: Db, { limits }: WriteMover, orgId: string, userId: string): Promise<void> {
  await recordAccessEnd(tx, orgId, userId);
  await deleteInvitations(tx, { orgId, invitedBy: userId });
  await cancelWaitingRuns(tx, limits, { orgId, callerKey: callerKeyOf({ kind: "person", name: "", userId }) });
  // This also stops the Builder, if it is at work for them.
  await tx.deleteFrom("conversations").where("orgId", "=", orgId).where("userId", "=", userId).execute();
}

export async function removeMember(tx: Db, mover: WriteMover, orgId: string, member: Pick<Person, "userId" | "email">) {
  const { userId, email } = member;
  await setRole(tx, orgId, userId, null);
  await endAccessIn(tx, mover, orgId, userId);
  await revokeTokensOf(tx, { userId, orgId });
  // Each of these could otherwise be turned into a session or a membership after the removal.
  await deleteInvitations(tx, { orgId, email });
  await deleteResetLinks(tx, userId);
  await endUnfinishedSignIns(tx, userId);
  // A list that becomes empty stays a list, or everyone could decide.
  for (const { id, approvers } of await listConnections(tx, orgId))
    if (approvers?.includes(userId))
      await updateConnection(tx, id, { approvers: approvers.filter((approver) => approver !== userId) });
}

/** Hands an account to the owner of its address. Its memberships stay. */
export async function reclaimAccount(tx: Db, mover: WriteMover, userId: string, reclaim: Reclaim): Promise<void> {
  const memberships = await membershipsOf(tx, userId);
  for (const { orgId } of memberships) await lockOrganization(tx, orgId, { raiseRevision: true });
  const { addressProved } = await signInMethodsOf(tx, userId);
  await endEarlierSignIns(tx, userId, reclaim);
  await tx.deleteFrom("oauthFlows").where("userId", "=", userId).execute();
  for (const { orgId } of memberships) {
    await endAccessIn(tx, mover, orgId, userId);
    if (!addressProved) await endWhatWasSetUp(tx, orgId, userId);
    await cancelWritesThatLostAccess(tx, mover, orgId);
  }
}

export async function reclaimBySso(tx: Db, mover: WriteMover, person: Person): Promise<void> {
  await reclaimAccount(tx, mover, person.userId, { passwordHash: null, keepsTwoFactor: false });
  await logAccountChange(tx, actorOf(person), person.userId, "member.single_sign_on");
}
