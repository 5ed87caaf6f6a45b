import { z } from "zod";
import { getMember, listMembers, setRole } from "../../identity/members.ts";
import { roleSchema } from "../../identity/roles.ts";
import { removeMember } from "../../people/end-access.ts";
import { endMemberToken, listMemberTokens } from "../../people/tokens.ts";
import { id } from "../../platform/input.ts";
import { requireUnchanged, seenField } from "../../platform/seen.ts";
import { paginate } from "../../platform/store/page.ts";
import { ADMINS, personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { DONE, done, inOrg, listOf, paging } from "../schemas.ts";
import { tokenPage, tokenSchema, tokenView } from "./token-schemas.ts";

const member = z.object({ userId: z.string(), name: z.string(), email: z.string(), role: roleSchema });

export const list = personOrgAction("GET", "/members", "List members", ADMINS)
  .input(inOrg.extend(paging))
  .output(listOf(member))
  .handler(async ({ context: { services, org }, input }) =>
    paginate(await listMembers(services.store.db, org.id), input, ({ email }) => email),
  );

export const update = personOrgAction("PATCH", "/members/{userId}", "Change a member's role", ADMINS)
  .input(inOrg.extend({ userId: id, role: roleSchema, ...seenField }))
  .output(member)
  .handler(({ context, input: { userId, role, seen } }) =>
    change(context, async (tx, log) => {
      const before = await getMember(tx, context.org.id, userId);
      requireUnchanged(`the member ${before.name}`, seen, member.parse(before));
      await setRole(tx, context.org.id, userId, role);
      await log("member.update", before.email, { from: before.role, role });
      return { ...before, role };
    }),
  );

export const remove = personOrgAction("DELETE", "/members/{userId}", "Remove a member", ADMINS)
  .input(inOrg.extend({ userId: id }))
  .output(done)
  .handler(({ context, input: { userId } }) =>
    change(context, async (tx, log) => {
      const { email, role } = await getMember(tx, context.org.id, userId);
      await removeMember(tx, context.services, context.org.id, { userId, email });
      await log("member.remove", email, { role });
      return DONE;
    }),
  );

// An Admin can list and end the tokens with which a member reaches this organization, but sees none of their other
// tokens.

const ofMember = inOrg.extend({ userId: id });

const memberToken = tokenSchema.extend({
  agent: z.string().nullable().describe("Set for an agent token that this member issued"),
});

export const tokens = personOrgAction(
  "GET",
  "/members/{userId}/tokens",
  "List a member's tokens for this organization, and the agent tokens that they issued",
  ADMINS,
)
  .input(ofMember.extend(paging))
  .output(listOf(memberToken))
  .handler(async ({ context: { services, org }, input }) => {
    const { userId } = await getMember(services.store.db, org.id, input.userId);
    return tokenPage(await listMemberTokens(services.store.db, org.id, userId), input);
  });

export const endToken = personOrgAction(
  "POST",
  "/members/{userId}/tokens/{tokenId}/revoke",
  "End a member's token in this organization",
  ADMINS,
)
  .input(ofMember.extend({ tokenId: id }))
  .output(memberToken)
  .handler(async ({ context, input: { userId, tokenId } }) =>
    tokenView(await change(context, (tx, log) => endMemberToken(tx, log, context.org.id, userId, tokenId))),
  );
