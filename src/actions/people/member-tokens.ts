// An Admin sees and ends the tokens by which a member reaches their organization, and learns nothing of the member's others.
import { z } from "zod";
import { accessEndsOf, hasAccessEnded, recordAccessEnd } from "../../identity/access-ends.ts";
import { getMember } from "../../identity/members.ts";
import { issuedOf, listTokensReaching, noSuchToken, revokeToken, type Token } from "../../identity/tokens.ts";
import { id } from "../../platform/input.ts";
import type { Db } from "../../platform/store/store.ts";
import { personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { inOrg, listOf, paging } from "../schemas.ts";
import { tokenPage, tokenSchema, tokenView } from "./token-schemas.ts";

const ofMember = inOrg.extend({ userId: id });

const memberToken = tokenSchema.extend({
  agent: z.string().nullable().describe("Set for an agent's token that this member made"),
});

/** A token whose access to this organization has ended is shown here as revoked, even if it works elsewhere. */
async function tokensOfMember(db: Db, orgId: string, userId: string): Promise<Token[]> {
  const ends = await accessEndsOf(db, orgId);
  return (await listTokensReaching(db, orgId, userId)).map((token) =>
    hasAccessEnded(ends, issuedOf(token)) ? { ...token, revokedAt: token.revokedAt ?? Date.now() } : token,
  );
}

export const tokens = personOrgAction({
  method: "GET",
  path: "/members/{userId}/tokens",
  summary: "List a member's tokens for this organization, and the agent tokens that they made",
  ability: "configure",
})
  .input(ofMember.extend(paging))
  .output(listOf(memberToken))
  .handler(async ({ context: { services, org }, input }) => {
    const { userId } = await getMember(services.store.db, org.id, input.userId);
    return tokenPage(await tokensOfMember(services.store.db, org.id, userId), input);
  });

export const endToken = personOrgAction({
  method: "POST",
  path: "/members/{userId}/tokens/{tokenId}/revoke",
  summary: "End a member's token in this organization",
  ability: "configure",
})
  .input(ofMember.extend({ tokenId: id }))
  .output(memberToken)
  .handler(({ context, input: { userId, tokenId } }) =>
    change(context, async (tx, log) => {
      const orgId = context.org.id;
      const { email } = await getMember(tx, orgId, userId);
      const token = (await tokensOfMember(tx, orgId, userId)).find((each) => each.id === tokenId);
      if (!token) throw noSuchToken();
      if (token.revokedAt !== null) return tokenView(token);

      const { agent, scope, name } = token;
      if (token.orgId === null) await recordAccessEnd(tx, orgId, tokenId);
      else await revokeToken(tx, agent === null ? { userId } : { orgId, agent }, tokenId);
      await log("token.revoke", agent ?? email, { tokenId, scope, name });
      return tokenView({ ...token, revokedAt: Date.now() });
    }),
  );
