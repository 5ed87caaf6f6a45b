import { expect, test } from "vitest";
import { isLoopbackHost, parseNetwork, refusalReason } from "./addresses.ts";
import { checkedSocketOptions } from "./dial.ts";

// These are pure functions of an address: nothing here opens a connection.
const own = { port: 4680, addresses: ["10.0.0.5"] };
const laptop = { local: true, allowed: [], own };
const shared = { local: false, allowed: [], own };
const wideOpen = { local: true, allowed: ["0.0.0.0/0", "::/0"].map(parseNetwork), own };

test.each([
  "169.254.169.254",
  "169.254.0.1",
  "::ffff:169.254.169.254",
  "64:ff9b::a9fe:a9fe",
  "2002:a9fe:a9fe::",
  "fe80::1%eth0",
  "fd00:ec2::254",
  "100.100.100.200",
  "168.63.129.16",
  "0.0.0.0",
  "::",
  "224.0.0.1",
])("%s is refused whatever is allowed", (ip) => {
  expect(refusalReason(ip, 80, wideOpen)).toMatch(/always refused|not the address of one system/);
});

test.each([
  ["127.0.0.1", "127.0.0.1/32"],
  ["::1", "::1/128"],
  ["10.1.2.3", "10.1.2.3/32"],
  ["::ffff:192.168.1.1", "192.168.1.1/32"],
  ["100.64.0.1", "100.64.0.1/32"],
  ["fd12::1", "fd12::1/128"],
])("%s is open on one person's machine, and elsewhere needs the flag that its refusal prints", (ip, network) => {
  expect(refusalReason(ip, 443, laptop)).toBeUndefined();
  expect(refusalReason(ip, 443, shared)).toContain(`--allow-network ${network}`);
  expect(refusalReason(ip, 443, { ...shared, allowed: [parseNetwork(network)] })).toBeUndefined();
  expect(refusalReason(ip, 443, { ...shared, allowed: [parseNetwork("172.16.0.0/12")] })).toBeDefined();
});

test("a public address is open, and the server's own port is closed on each of its addresses", () => {
  expect(refusalReason("93.184.215.14", 4680, shared)).toBeUndefined();
  for (const ip of ["127.0.0.1", "127.9.9.9", "::1", "10.0.0.5", "::ffff:10.0.0.5"])
    expect(refusalReason(ip, 4680, wideOpen)).toContain("own address");
});

test("only a loopback public URL means one person's machine", () => {
  expect(["localhost", "127.0.0.1", "[::1]", "localhost.example", "10.0.0.5"].map(isLoopbackHost)).toEqual([
    true,
    true,
    true,
    false,
    false,
  ]);
});

test("one refused address refuses its name, and a name is resolved only once", async () => {
  const at = (...addresses) => addresses.map((address) => ({ address, family: 4 }));
  await expect(
    checkedSocketOptions(shared, async () => at("93.184.215.14", "10.1.2.3"), "two.example", 443),
  ).rejects.toMatchObject({ code: "address_refused" });

  const answers = [at("93.184.215.14"), at("10.1.2.3")];
  const { lookup } = await checkedSocketOptions(shared, async () => answers.shift(), "rebinding.example", 443);
  expect(
    await new Promise((found) => lookup("rebinding.example", { all: true }, (_error, addresses) => found(addresses))),
  ).toEqual(at("93.184.215.14"));
});
