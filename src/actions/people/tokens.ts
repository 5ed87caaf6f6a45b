import { z } from "zod";
import { membershipsClosedTo } from "../../identity/access-ends.ts";
import { getStanding } from "../../identity/organizations.ts";
import { actorOf } from "../../identity/principal.ts";
import { issueMemberToken, listTokens, revokeToken, tokenIssuance } from "../../identity/tokens.ts";
import { logTokenChange } from "../../people/tokens.ts";
import { id } from "../../platform/input.ts";
import { personAction } from "../action.ts";
import { listOf, paging } from "../schemas.ts";
import { issuedSchema, tokenOptions, tokenPage, tokenSchema, tokenView } from "./token-schemas.ts";

const ownToken = tokenSchema.extend({
  endedIn: z.array(z.string()).describe("Your organizations in which the token no longer works"),
});

export const list = personAction("GET", "/tokens", "List your member tokens")
  .input(z.strictObject(paging))
  .output(listOf(ownToken))
  .handler(async ({ context: { services, principal }, input }) => {
    const { db } = services.store;
    const page = tokenPage(await listTokens(db, { userId: principal.userId }), input);
    const items = await Array.fromAsync(page.items, async (token) => {
      const spans = token.state === "active" && token.orgId === null;
      const closed = spans ? await membershipsClosedTo(db, tokenIssuance(token)) : [];
      return { ...token, endedIn: closed.map(({ name }) => name) };
    });
    return { ...page, items };
  });

export const issue = personAction("POST", "/tokens", "Issue a member token")
  .input(
    z.strictObject({
      scope: z.enum(["use", "admin"]),
      org: id.optional().describe("Limits the token to this organization"),
      ...tokenOptions,
    }),
  )
  .output(issuedSchema)
  .handler(async ({ context: { services, principal }, input: { org, ...options } }) => {
    const orgId = org === undefined ? null : (await getStanding(services.store.db, principal, org)).id;
    const { token, secret } = await services.store.transaction((tx) =>
      issueMemberToken(tx, principal, { ...options, orgId }),
    );
    await logTokenChange(services, actorOf(principal), "token.issue", token);
    return { ...tokenView(token), token: secret };
  });

export const revoke = personAction("POST", "/tokens/{tokenId}/revoke", "Revoke a member token")
  .input(z.strictObject({ tokenId: id }))
  .output(tokenSchema)
  .handler(async ({ context: { services, principal }, input }) => {
    const token = await services.store.transaction((tx) =>
      revokeToken(tx, { userId: principal.userId }, input.tokenId),
    );
    await logTokenChange(services, actorOf(principal), "token.revoke", token);
    return tokenView(token);
  });
