import { expect, test } from "vitest";
import { CLERK, connectionWith, snapshotWith } from "../../test/support/snapshot.ts";
import { blockingReason } from "./recheck.ts";

test.each([
  ["working", {}, "live", undefined],
  ["unreachable", { login: { health: "unreachable" } }, "live", undefined],
  ["disabled", { disabled: true }, "live", "connection_disabled"],
  ["disabled", { disabled: true }, "test", "connection_disabled"],
  ["in need of a sign-in", { login: { health: "needs_sign_in" } }, "live", "needs_sign_in"],
  ["in need of a sign-in on Live", { login: { health: "needs_sign_in" } }, "test", undefined],
  ["on another account", { login: { account: { state: "differs" } } }, "live", "account_changed"],
  ["on another account on Live", { login: { account: { state: "differs" } } }, "test", undefined],
])("what blocks a write when its connection is %s (%o, %s)", (_state, connection, environment, code) => {
  const write = { connectionId: "con_1", caller: { actor: CLERK, purpose: "call", environment }, decision: null };
  expect(blockingReason(snapshotWith({ connection: connectionWith(connection) }), write)?.code).toBe(code);
});
