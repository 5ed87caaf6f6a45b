// Ends a person's access when they leave an organization, or when their account is reclaimed. The agent tokens and
// channels that they created belong to the organization, whose agents must not stop because an Admin forgot a password.
// So those end only if the account's address was never proved, in which case a stranger may have created them.

import { listConnections, updateConnection } from "../catalog/connections.ts";
import { recordAccessEnd } from "../identity/access-ends.ts";
import { callerKeyOf } from "../identity/actors.ts";
import { deleteInvitations } from "../identity/invitations.ts";
import { setRole } from "../identity/members.ts";
import { lockOrganization } from "../identity/organizations.ts";
import { deleteResetLinks } from "../identity/password-resets.ts";
import { type Actor, actorOf, type Person, SYSTEM } from "../identity/principal.ts";
import { endEarlierAccess, type Reclaim } from "../identity/reclaim.ts";
import { revokeTokens } from "../identity/tokens.ts";
import { endUnfinishedSignIns, getSignInMethods, listMemberships } from "../identity/users.ts";
import { changeLogger } from "../log/changes.ts";
import { deleteChannel, listChannels } from "../notifications/channels.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import { cancelWaitingRuns } from "../runs/ending.ts";
import { cancelWritesThatLostAccess, type WriteServices } from "../writes/index.ts";

/** The services needed to cancel a write. The command line can supply these without a running server. */
export type WriteMover = Pick<WriteServices, "jobs" | "limits">;

/**
 * Ends a user's access to one organization. Runs in progress need no action, because the gate refuses their next call.
 */
async function endAccessIn(tx: Db, { limits }: WriteMover, orgId: string, userId: string): Promise<void> {
  await recordAccessEnd(tx, orgId, userId);
  await deleteInvitations(tx, { orgId, invitedBy: userId });
  await cancelWaitingRuns(tx, limits, { orgId, callerKey: callerKeyOf({ kind: "person", name: "", userId }) });
  // Deleting the conversations also stops the Builder, if it is working for this user.
  await tx.deleteFrom("conversations").where("orgId", "=", orgId).where("userId", "=", userId).execute();
}

/** Removes a member, and ends their tokens, invitations and waiting runs in that organization. */
export async function removeMember(tx: Db, mover: WriteMover, orgId: string, member: Pick<Person, "userId" | "email">) {
  const { userId, email } = member;
  await setRole(tx, orgId, userId, null);
  await endAccessIn(tx, mover, orgId, userId);
  await revokeTokens(tx, { userId, orgId });
  // Each of these could otherwise be turned into a session or a membership after the removal.
  await deleteInvitations(tx, { orgId, email });
  await deleteResetLinks(tx, userId);
  await endUnfinishedSignIns(tx, userId);
  // An emptied list of approvers stays an empty list, because null would let everyone decide.
  for (const { id, approvers } of await listConnections(tx, orgId))
    if (approvers?.includes(userId))
      await updateConnection(tx, id, { approvers: approvers.filter((approver) => approver !== userId) });
}

/**
 * Ends the access that a user could use without signing in: the agent tokens they saw and the channels whose URLs they
 * set.
 */
async function endTokensAndChannels(tx: Db, orgId: string, userId: string): Promise<void> {
  const reason = "The account that set it up was reclaimed.";
  const log = changeLogger(tx, orgId, SYSTEM);
  for (const { id, name, kind, host, addressSetBy } of await listChannels(tx, orgId)) {
    if (addressSetBy !== userId) continue;
    await deleteChannel(tx, id);
    await log("channel.remove", name, { kind, host, reason });
  }
  for (const { id, agent, name } of await revokeTokens(tx, { orgId, issuedBy: userId })) {
    // Revoking alone would still let the token's waiting writes be approved.
    await recordAccessEnd(tx, orgId, id);
    await log("token.revoke", agent ?? "", { tokenId: id, name, reason });
  }
}

/** Returns an account to the owner of its email address, by ending all earlier access. Its memberships stay. */
export async function reclaimAccount(tx: Db, mover: WriteMover, userId: string, reclaim: Reclaim): Promise<void> {
  const memberships = await listMemberships(tx, userId);
  for (const { orgId } of memberships) await lockOrganization(tx, orgId, { raiseRevision: true });
  const { addressProved } = await getSignInMethods(tx, userId);
  await endEarlierAccess(tx, userId, reclaim);
  await tx.deleteFrom("oauthFlows").where("userId", "=", userId).execute();
  for (const { orgId } of memberships) {
    await endAccessIn(tx, mover, orgId, userId);
    if (!addressProved) await endTokensAndChannels(tx, orgId, userId);
    await cancelWritesThatLostAccess(tx, mover, orgId);
  }
}

/** Reclaims an account when single sign-on is first linked to it. Its password and two-factor codes are removed. */
export async function reclaimBySso(tx: Db, mover: WriteMover, person: Person): Promise<void> {
  await reclaimAccount(tx, mover, person.userId, { passwordHash: null, keepsTwoFactor: false });
  await logAccountChange(tx, actorOf(person), person.userId, "member.single_sign_on");
}

/** Logs a change to how a person signs in, in each of their organizations. */
export async function logAccountChange(tx: Db, by: Actor, userId: string, action: string, detail?: JsonObject) {
  for (const { orgId, email } of await listMemberships(tx, userId))
    await changeLogger(tx, orgId, by)(action, email, detail);
}
