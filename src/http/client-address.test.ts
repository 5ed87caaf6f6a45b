import { expect, test } from "vitest";
import { parseNetwork } from "../platform/egress/addresses.ts";
import { clientAddress } from "./client-address.ts";

const PROXIES = ["10.0.0.0/8", "fd00::/8"].map(parseNetwork);

test.each([
  ["a peer that is no proxy, whatever it claims", "192.0.2.1", "198.51.100.7", "192.0.2.1"],
  ["the address that the proxy added, not one that the client wrote", "10.0.0.1", "1.1.1.1, 192.0.2.1", "192.0.2.1"],
  ["the address before a chain of proxies", "10.0.0.1", "1.1.1.1, 192.0.2.1, fd00::2,10.0.0.2", "192.0.2.1"],
  ["the first address when all are proxies", "10.0.0.1", "10.0.0.3, 10.0.0.2", "10.0.0.3"],
  ["the proxy when it names nobody", "10.0.0.1", undefined, "10.0.0.1"],
  ["the proxy when it names no address", "10.0.0.1", "1.1.1.1, unknown", "10.0.0.1"],
  ["an IPv4 address behind a dual-stack socket", "::ffff:10.0.0.1", "::ffff:192.0.2.1", "192.0.2.1"],
  ["an address without its port", "10.0.0.1", "192.0.2.1:51234", "192.0.2.1"],
  ["an IPv6 address's /64", "fd00::1", "[2001:db8:0:1:2:3:4:5]:443", "2001:db8:0:1::/64"],
  ["a 6to4 peer, though it embeds a proxy's address", "2002:a00:1::1", "192.0.2.1", "2002:a00:1::/64"],
])("the client is %s", (_title, peer, forwardedFor, expected) => {
  expect(clientAddress(peer, forwardedFor, PROXIES)).toBe(expected);
});
