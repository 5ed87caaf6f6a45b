import { getResource, MEMBERS } from "../../catalog/resources.ts";
import { issueToken, listTokens, revokeToken } from "../../identity/tokens.ts";
import { CountersignError } from "../../platform/errors.ts";
import { id } from "../../platform/input.ts";
import { ADMINS, personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { issuedSchema, tokenOptions, tokenPage, tokenSchema, tokenView } from "../people/token-schemas.ts";
import { inAgent, listOf, paging } from "../schemas.ts";

const tokenAction = (method: "GET" | "POST", path: "" | `/${string}`, summary: string) =>
  personOrgAction(method, `/agents/{agent}/tokens${path}`, summary, ADMINS);

export const list = tokenAction("GET", "", "List an agent's tokens")
  .input(inAgent.extend(paging))
  .output(listOf(tokenSchema))
  .handler(async ({ context: { services, org }, input }) => {
    const { name } = await getResource(services.store.db, org.id, "agent", input.agent);
    return tokenPage(await listTokens(services.store.db, { orgId: org.id, agent: name }), input);
  });

export const issue = tokenAction("POST", "", "Issue an agent token")
  .input(inAgent.extend(tokenOptions))
  .output(issuedSchema)
  .handler(({ context, input: { agent, name, expiresAt } }) =>
    change(context, async (tx, log) => {
      if (agent === MEMBERS)
        throw new CountersignError(
          "invalid_input",
          "Members use their own tokens. Issue yours under Settings → My tokens.",
        );
      const { orgId } = await getResource(tx, context.org.id, "agent", agent);
      const owner = { orgId, agent, userId: null, issuedBy: context.principal.userId };
      const { token, secret } = await issueToken(tx, { ...owner, scope: "agent", name, expiresAt });
      await log("token.issue", agent, { tokenId: token.id, name });
      return { ...tokenView(token), token: secret };
    }),
  );

export const revoke = tokenAction("POST", "/{tokenId}/revoke", "Revoke an agent token")
  .input(inAgent.extend({ tokenId: id }))
  .output(tokenSchema)
  .handler(({ context, input: { agent, tokenId } }) =>
    change(context, async (tx, log) => {
      const token = await revokeToken(tx, { orgId: context.org.id, agent }, tokenId);
      await log("token.revoke", agent, { tokenId, name: token.name });
      return tokenView(token);
    }),
  );
