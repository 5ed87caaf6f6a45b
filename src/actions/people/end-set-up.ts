// What a person set up in an organization's name, and can use without signing in: the agent tokens that they saw, and the
// channels whose addresses they chose. These end when the account turns out to have been held without proof of its address.
import { recordAccessEnd } from "../../identity/access-ends.ts";
import { SYSTEM } from "../../identity/principal.ts";
import { revokeTokensOf } from "../../identity/tokens.ts";
import { changeLogger } from "../../log/changes.ts";
import { deleteChannel, listChannels } from "../../notifications/channels.ts";
import type { Db } from "../../platform/store/store.ts";

const REASON = "The account that set it up was reclaimed.";

export async function endWhatWasSetUp(tx: Db, orgId: string, userId: string): Promise<void> {
  const log = changeLogger(tx, orgId, SYSTEM);
  for (const { id, name, kind, host, addressSetBy } of await listChannels(tx, orgId)) {
    if (addressSetBy !== userId) continue;
    await deleteChannel(tx, id);
    await log("channel.remove", name, { kind, host, reason: REASON });
  }
  for (const { id, agent, name } of await revokeTokensOf(tx, { orgId, issuedBy: userId })) {
    // Revoking alone would leave the token's waiting writes to be approved.
    await recordAccessEnd(tx, orgId, id);
    await log("token.revoke", agent ?? "", { tokenId: id, name, reason: REASON });
  }
}
