// What ends when a person leaves an organization, or when their account is reclaimed. Agent tokens and channels that they
// made belong to the organization, whose agents must not stop because an Admin forgot a password. So those end only
// when the account's address had never been proved, and a stranger may have made them.

import { listConnections, updateConnection } from "../catalog/connections.ts";
import { recordAccessEnd } from "../identity/access-ends.ts";
import { callerKeyOf } from "../identity/actors.ts";
import { deleteInvitations } from "../identity/invitations.ts";
import { setRole } from "../identity/members.ts";
import { lockOrganization } from "../identity/organizations.ts";
import { deleteResetLinks } from "../identity/password-resets.ts";
import { type Actor, actorOf, type Person, SYSTEM } from "../identity/principal.ts";
import { endEarlierSignIns, type Reclaim } from "../identity/reclaim.ts";
import { revokeTokensOf } from "../identity/tokens.ts";
import { endUnfinishedSignIns, membershipsOf, signInMethodsOf } from "../identity/users.ts";
import { changeLogger } from "../log/changes.ts";
import { deleteChannel, listChannels } from "../notifications/channels.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import { cancelWaitingRuns } from "../runs/scripts/waiting.ts";
import { cancelWritesThatLostAccess } from "../writes/recheck.ts";
import type { WriteServices } from "../writes/services.ts";

/** What moving a write needs. The command line has these too, though it has no gate. */
export type WriteMover = Pick<WriteServices, "jobs" | "limits">;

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

/** Ends the access that a user could use without signing in: the agent tokens they saw and the channels whose URLs they set. */
async function endTokensAndChannels(tx: Db, orgId: string, userId: string): Promise<void> {
  const reason = "The account that set it up was reclaimed.";
  const log = changeLogger(tx, orgId, SYSTEM);
  for (const { id, name, kind, host, addressSetBy } of await listChannels(tx, orgId)) {
    if (addressSetBy !== userId) continue;
    await deleteChannel(tx, id);
    await log("channel.remove", name, { kind, host, reason });
  }
  for (const { id, agent, name } of await revokeTokensOf(tx, { orgId, issuedBy: userId })) {
    // Revoking alone would leave the token's waiting writes to be approved.
    await recordAccessEnd(tx, orgId, id);
    await log("token.revoke", agent ?? "", { tokenId: id, name, reason });
  }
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
    if (!addressProved) await endTokensAndChannels(tx, orgId, userId);
    await cancelWritesThatLostAccess(tx, mover, orgId);
  }
}

export async function reclaimBySso(tx: Db, mover: WriteMover, person: Person): Promise<void> {
  await reclaimAccount(tx, mover, person.userId, { passwordHash: null, keepsTwoFactor: false });
  await logAccountChange(tx, actorOf(person), person.userId, "member.single_sign_on");
}

/** How a person signs in concerns each of their organizations. */
export async function logAccountChange(tx: Db, by: Actor, userId: string, action: string, detail?: JsonObject) {
  for (const { orgId, email } of await membershipsOf(tx, userId))
    await changeLogger(tx, orgId, by)(action, email, detail);
}
