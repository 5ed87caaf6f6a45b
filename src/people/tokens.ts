import { hasAccessEnded, readAccessEnds, recordAccessEnd } from "../identity/access-ends.ts";
import { getMember } from "../identity/members.ts";
import { type Actor, SYSTEM } from "../identity/principal.ts";
import { listTokensReaching, noSuchToken, revokeToken, type Token, tokenIssuance } from "../identity/tokens.ts";
import { listMemberships } from "../identity/users.ts";
import type { LogChange } from "../log/changes.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import { changeConfig, type WriteServices } from "../writes/index.ts";

/** Logs the issue or revocation of a member token as a change in each organization that the token acts in. */
export async function logTokenChange(
  services: WriteServices,
  actor: Actor,
  action: string,
  { id: tokenId, scope, name, orgId: only, userId }: Token,
  detail: JsonObject = {},
): Promise<void> {
  for (const { orgId, email } of await listMemberships(services.store.db, userId ?? "")) {
    if (only !== null && only !== orgId) continue;
    await changeConfig(services, actor, orgId, (_tx, log) => log(action, email, { tokenId, scope, name, ...detail }));
  }
}

/** Revokes an MCP client's token on the server's own behalf, with no person involved. */
export async function endSignIn(services: WriteServices, token: Token, reason: string): Promise<void> {
  if (token.revokedAt !== null) return;
  await services.store.transaction((tx) => revokeToken(tx, { userId: token.userId ?? "" }, token.id));
  await logTokenChange(services, SYSTEM, "token.revoke", token, { reason });
}

/**
 * Lists a member's tokens in one organization. A token whose access there has ended is shown as revoked, even if it
 * works elsewhere.
 */
export async function listMemberTokens(db: Db, orgId: string, userId: string): Promise<Token[]> {
  const ends = await readAccessEnds(db, orgId);
  return (await listTokensReaching(db, orgId, userId)).map((token) =>
    hasAccessEnded(ends, tokenIssuance(token)) ? { ...token, revokedAt: token.revokedAt ?? Date.now() } : token,
  );
}

/**
 * Ends a token's access to one organization. A token for all of the member's organizations still works in the others.
 */
export async function endMemberToken(tx: Db, log: LogChange, orgId: string, userId: string, tokenId: string) {
  const { email } = await getMember(tx, orgId, userId);
  const token = (await listMemberTokens(tx, orgId, userId)).find(({ id }) => id === tokenId);
  if (!token) throw noSuchToken();
  if (token.revokedAt !== null) return token;
  const { agent, scope, name } = token;
  if (token.orgId === null) await recordAccessEnd(tx, orgId, tokenId);
  else await revokeToken(tx, agent === null ? { userId } : { orgId, agent }, tokenId);
  await log("token.revoke", agent ?? email, { tokenId, scope, name });
  return { ...token, revokedAt: Date.now() };
}
