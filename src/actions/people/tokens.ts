import { z } from "zod";
import type { Gate } from "../../gate/gate.ts";
import { listStandings, standingIn } from "../../identity/organizations.ts";
import type { Person } from "../../identity/principal.ts";
import { issueToken, listTokens, revokeToken, type Token } from "../../identity/tokens.ts";
import { id } from "../../platform/input.ts";
import { personAction } from "../action.ts";
import { change } from "../change.ts";
import { listOf, paging } from "../schemas.ts";
import { issuedSchema, tokenOptions, tokenPage, tokenSchema, tokenView } from "./token-schemas.ts";

/** A member token is a change in each organization that it acts in. */
async function announce(
  gate: Gate,
  principal: Person,
  action: string,
  { id: tokenId, scope, name, orgId }: Token,
): Promise<void> {
  for (const org of await listStandings(gate.store.db, principal)) {
    if (org.role === null || (orgId !== null && orgId !== org.id)) continue;
    await change({ gate, principal, org }, (_tx, log) => log(action, principal.email, { tokenId, scope, name }));
  }
}

export const list = personAction({ method: "GET", path: "/tokens", summary: "List your member tokens" })
  .input(z.strictObject(paging))
  .output(listOf(tokenSchema))
  .handler(async ({ context: { gate, principal }, input }) =>
    tokenPage(await listTokens(gate.store.db, { userId: principal.userId }), input),
  );

export const issue = personAction({ method: "POST", path: "/tokens", summary: "Issue a member token" })
  .input(
    z.strictObject({
      scope: z.enum(["use", "admin"]),
      org: id.optional().describe("Limits it to this organization"),
      ...tokenOptions,
    }),
  )
  .output(issuedSchema)
  .handler(async ({ context: { gate, principal }, input: { org, ...options } }) => {
    const orgId = org === undefined ? null : (await standingIn(gate.store.db, principal, org)).id;
    const { token, secret } = await gate.store.transaction((tx) =>
      issueToken(tx, { ...options, orgId, userId: principal.userId, agent: null }),
    );
    await announce(gate, principal, "token.issue", token);
    return { ...tokenView(token), token: secret };
  });

export const revoke = personAction({
  method: "POST",
  path: "/tokens/{tokenId}/revoke",
  summary: "Revoke a member token",
})
  .input(z.strictObject({ tokenId: id }))
  .output(tokenSchema)
  .handler(async ({ context: { gate, principal }, input }) => {
    const token = await gate.store.transaction((tx) => revokeToken(tx, { userId: principal.userId }, input.tokenId));
    await announce(gate, principal, "token.revoke", token);
    return tokenView(token);
  });
