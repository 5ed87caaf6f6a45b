import { expect, test } from "vitest";
import { connectionWith, getInvoice, pay } from "../../test/support/snapshot.ts";
import { connectionStatus, operationStatus } from "./status.ts";

const account = (state, failure) => ({ login: { account: { state, failure } } });

test.each([
  [{}, "ok", "enabled", "enabled"],
  [{ login: { health: "unreachable" } }, "unreachable", "enabled", "enabled"],
  [{ accessLevel: "read" }, "ok", "enabled", "reads_only"],
  [{ disabled: true, ...account("differs") }, "disabled", "connection_disabled", "connection_disabled"],
  [account("differs"), "account_changed", "account_changed", "account_changed"],
  [account("due"), "account_check_due", "enabled", "enabled"],
  [account("due", { message: "404" }), "account_check_failed", "account_check_failed", "account_check_failed"],
  [{ kind: "sevdesk", login: { health: "unchecked" } }, "no_account_reached", "enabled", "enabled"],
])("the statuses of the connection %j, of its read and of its write", (changes, ...statuses) => {
  const connection = connectionWith(changes);
  const ofOperations = [getInvoice(), pay()].map((operation) => operationStatus(connection, operation));
  expect([connectionStatus(connection).status, ...ofOperations]).toEqual(statuses);
});

test.each([
  [{ state: "revoked" }, "revoked"],
  [{ state: "candidate", unsupported: "It streams." }, "unsupported"],
])("an operation that is %j says so even while its connection is disabled", (changes, status) => {
  expect(operationStatus(connectionWith({ disabled: true }), pay(changes))).toBe(status);
});
