import { expect, test } from "vitest";
import { tlsModes } from "./tls-mode.ts";

const at = (host, mode) => ({ address: `postgres://${host}:5432/books`, tls: mode ? { mode } : null });

test.each([
  ["a new connection to another host", undefined, at("db.example"), undefined, "verify-full"],
  ["a new connection to a private address", undefined, at("10.0.0.5"), undefined, "verify-full"],
  ["a name that only begins like this machine's", undefined, at("localhost.example"), undefined, "verify-full"],
  ["a new connection to localhost", undefined, at("localhost"), undefined, "prefer"],
  ["a new connection to the IPv6 loopback", undefined, at("[::1]"), undefined, "prefer"],
  ["a mode that was chosen", undefined, at("db.example"), "require", "require"],
  ["an older connection that is edited", at("db.example"), at("db.example"), undefined, "prefer"],
  ["an older connection that moves", at("db.example"), at("db2.example"), undefined, "verify-full"],
  ["a move off this machine", at("127.0.0.1", "disable"), at("db.example", "disable"), undefined, "verify-full"],
  ["a move with a private CA", at("a.example", "verify-ca"), at("b.example", "verify-ca"), undefined, "verify-ca"],
  ["an edit that keeps the host", at("db.example", "require"), at("db.example", "require"), undefined, "require"],
  ["TLS settings that are cleared", at("db.example", "require"), at("db.example"), undefined, "verify-full"],
])("%s gets its TLS mode", (_case, before, after, chosen, expected) => {
  expect(tlsModes.effective({ mode: tlsModes.toStore(before, after, chosen) })).toBe(expected);
});
