import { type Actor, SYSTEM } from "../../identity/principal.ts";
import { revokeToken, type Token } from "../../identity/tokens.ts";
import { membershipsOf } from "../../identity/users.ts";
import type { JsonObject } from "../../platform/json.ts";
import { changeAs } from "../../writes/change.ts";
import type { Services } from "../services.ts";

/** A member token is a change in each organization that it acts in. */
export async function announceToken(
  services: Services,
  actor: Actor,
  action: string,
  { id: tokenId, scope, name, orgId: only, userId }: Token,
  detail: JsonObject = {},
): Promise<void> {
  for (const { orgId, email } of await membershipsOf(services.store.db, userId ?? "")) {
    if (only !== null && only !== orgId) continue;
    await changeAs(services, actor, orgId, (_tx, log) => log(action, email, { tokenId, scope, name, ...detail }));
  }
}

/** Revokes a client's token with no person at hand. */
export async function endSignIn(services: Services, token: Token, reason: string): Promise<void> {
  if (token.revokedAt !== null) return;
  await services.store.transaction((tx) => revokeToken(tx, { userId: token.userId ?? "" }, token.id));
  await announceToken(services, SYSTEM, "token.revoke", token, { reason });
}
