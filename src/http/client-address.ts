// Finds the client's address. Anyone can send X-Forwarded-For, so only the entries that trusted proxies added are used.
import ipaddr from "ipaddr.js";
import { type Network, within } from "../platform/egress/addresses.ts";

/** Some proxies add the port: `192.0.2.1:51234` or `[2001:db8::1]:51234`. */
function parseHop(text: string) {
  const host = /^\[(.*)\](?::\d+)?$/.exec(text)?.[1] ?? text.replace(/^([\d.]+):\d+$/, "$1");
  return ipaddr.IPv4.isValidFourPartDecimal(host) || ipaddr.IPv6.isValid(host) ? ipaddr.process(host) : undefined;
}

/**
 * Each proxy appends the address that it was called from, so the list is read from the right, up to the first address
 * that is not a trusted proxy. An IPv6 client is named by its /64, since one subscriber has all the addresses in it.
 */
export function clientAddress(peer: string | undefined, forwardedFor: string | undefined, proxies: Network[]): string {
  let client = parseHop(peer ?? "");
  for (const text of forwardedFor?.split(",").reverse() ?? []) {
    const hop = client && within(client, proxies) && parseHop(text.trim());
    if (!hop) break;
    client = hop;
  }
  if (client instanceof ipaddr.IPv6) return `${new ipaddr.IPv6([...client.parts.slice(0, 4), 0, 0, 0, 0])}/64`;
  return client?.toString() ?? "";
}
