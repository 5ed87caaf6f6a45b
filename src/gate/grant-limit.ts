import type { Offer } from "../access/index.ts";
import { grantKey } from "../catalog/grants.ts";
import type { Store } from "../platform/store/store.ts";
import { countAgainstRate, countInMemory } from "../upstream/index.ts";
import type { Call } from "./types.ts";

/** Throws `limit_exceeded` if the grant has a rate limit and it is used up. */
export async function countAgainstGrant(store: Store, { orgId, caller, reference }: Call, offer: Offer | undefined) {
  if (!offer?.grant.rateLimit) return;
  const key = `${orgId} ${offer.holder} ${grantKey(offer.grant)}`;
  const owner = `The grant of ${reference} to ${offer.holder}`;
  const rate = { key, limit: offer.grant.rateLimit, owner };
  if (caller.tried) countInMemory(caller.tried.callTimes, rate);
  else await countAgainstRate(store, rate);
}
