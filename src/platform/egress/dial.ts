// Connects only to the addresses that were checked, so a name that resolves differently a moment later (DNS rebinding)
// cannot bypass the check.
import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import type { LookupFunction } from "node:net";
import { CountersignError } from "../errors.ts";
import { type AddressPolicy, refusalReason, withoutBrackets } from "./addresses.ts";

export type Resolve = (hostname: string) => Promise<LookupAddress[]>;

export type Dial = (hostname: string, port: number) => ReturnType<typeof checkedSocketOptions>;

export const resolveByDns: Resolve = (hostname) => lookup(hostname, { all: true });

/**
 * Resolves and checks a host, and returns socket options that can connect only to the checked addresses. Throws if any
 * of the host's addresses is refused.
 */
export async function checkedSocketOptions(policy: AddressPolicy, resolve: Resolve, hostname: string, port: number) {
  const addresses = await resolve(withoutBrackets(hostname));
  const refusal = addresses.map(({ address }) => refusalReason(address, port, policy)).find(Boolean);
  if (refusal) throw new CountersignError("address_refused", refusal);
  const checked: LookupFunction = (_hostname, _options, found) => process.nextTick(found, null, addresses);
  return { autoSelectFamily: true, lookup: checked };
}
