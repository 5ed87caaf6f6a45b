// Decides which addresses Countersign may connect to. An admin types a connection's address, so without these rules any
// admin could reach the cloud's metadata service, the private network or Countersign itself.
import { networkInterfaces } from "node:os";
import ipaddr from "ipaddr.js";

type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Network = [Address, number];

export interface AddressPolicy {
  /**
   * True when the public URL is a loopback address, as on one person's machine. Loopback and private ranges are then
   * allowed.
   */
  local: boolean;
  /** The private ranges that the operator has allowed with --allow-network. */
  allowed: Network[];
  /** Where Countersign itself listens. */
  own: { port: number; addresses: string[] };
}

/** Metadata services that lie outside the link-local ranges: Alibaba, Oracle, Azure, and AWS and Google over IPv6. */
const METADATA = ["100.100.100.200/32", "192.0.0.192/32", "168.63.129.16/32", "fd00:ec2::/32", "fd20:ce::254/128"].map(
  (network) => ipaddr.parseCIDR(network),
);
const NOT_ONE_HOST = new Set(["unspecified", "broadcast", "multicast"]);
/** IPv6 ranges that carry an IPv4 address, with the byte at which it starts: mapped, translated, NAT64, 6to4. */
const EMBEDDED_IPV4_AT: Record<string, number> = { ipv4Mapped: 12, rfc6145: 12, rfc6052: 12, "6to4": 2 };

export const within = (address: Address, networks: Network[]) =>
  networks.some((network) => network[0].kind() === address.kind() && address.match(network));

function parseAddress(text: string): Address {
  const address = ipaddr.parse(text.replace(/%.*/, ""));
  const start = EMBEDDED_IPV4_AT[address.range()];
  return start === undefined ? address : ipaddr.fromByteArray(address.toByteArray().slice(start, start + 4));
}

/** Parses a range in CIDR notation, or a single address. */
export const parseNetwork = (text: string): Network =>
  ipaddr.parseCIDR(text.includes("/") ? text : `${text}/${text.includes(":") ? 128 : 32}`);

/** Removes the brackets that a URL puts around an IPv6 address. */
export const withoutBrackets = (hostname: string): string => hostname.replace(/^\[|\]$/g, "");

export function isLoopbackHost(hostname: string): boolean {
  const host = withoutBrackets(hostname);
  return host === "localhost" || (ipaddr.isValid(host) && parseAddress(host).range() === "loopback");
}

export function addressPolicy(publicUrl: string, port: number, allowed: Network[]): AddressPolicy {
  const addresses = Object.values(networkInterfaces()).flatMap((entries = []) => entries.map(({ address }) => address));
  return { local: isLoopbackHost(new URL(publicUrl).hostname), allowed, own: { port, addresses } };
}

/** Returns the reason why this address is refused, or undefined if it is allowed. */
export function refusalReason(ip: string, port: number, { local, allowed, own }: AddressPolicy): string | undefined {
  const address = parseAddress(ip);
  const range = address.range();
  if (range === "linkLocal" || within(address, METADATA)) {
    return `${ip} is a link-local or cloud metadata address, which is always refused.`;
  }
  if (NOT_ONE_HOST.has(range)) return `${ip} is not the address of one system.`;
  if (port === own.port && (range === "loopback" || within(address, own.addresses.map(parseNetwork)))) {
    return `${ip} port ${port} is Countersign's own address, which is always refused.`;
  }
  if (range === "unicast" || local || within(address, allowed)) return undefined;
  const network = `${address.toString()}/${address.kind() === "ipv4" ? 32 : 128}`;
  return `${ip} is a private address. To allow it, start Countersign with --allow-network ${network}.`;
}
