// Dials exactly the addresses that it checked, so a name that resolves differently a moment later changes nothing.
import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import type { LookupFunction } from "node:net";
import { CountersignError } from "../errors.ts";
import { type AddressPolicy, refusalOf, withoutBrackets } from "./addresses.ts";

export type Resolve = (hostname: string) => Promise<LookupAddress[]>;

export type Dial = (hostname: string, port: number) => ReturnType<typeof checkedDialling>;

export const resolveByDns: Resolve = (hostname) => lookup(hostname, { all: true });

/** Socket options under which a connection can only go to a checked address. One refused address refuses the name. */
export async function checkedDialling(policy: AddressPolicy, resolve: Resolve, hostname: string, port: number) {
  const addresses = await resolve(withoutBrackets(hostname));
  const refusal = addresses.map(({ address }) => refusalOf(address, port, policy)).find(Boolean);
  if (refusal) throw new CountersignError("address_refused", refusal);
  const checked: LookupFunction = (_hostname, _options, found) => process.nextTick(found, null, addresses);
  return { autoSelectFamily: true, lookup: checked };
}
