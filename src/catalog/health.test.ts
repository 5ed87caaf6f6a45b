import { expect, test } from "vitest";
import { CountersignError } from "../platform/errors.ts";
import { healthAfter, signalOfError } from "./health.ts";

test.each([
  ["unchecked", "ok", 0, "ok"],
  ["unchecked", "answered", 0, "unchecked"],
  ["unchecked", "faulted", 1, "failing"],
  ["unreachable", "answered", 0, "unchecked"],
  ["ok", "answered", 0, "ok"],
  ["ok", "faulted", 2, "ok"],
  ["ok", "faulted", 3, "failing"],
  ["ok", "unreachable", 0, "unreachable"],
  ["ok", "needs_sign_in", 0, "needs_sign_in"],
  ["failing", "answered", 0, "failing"],
  ["needs_sign_in", "unreachable", 0, "needs_sign_in"],
  ["needs_sign_in", "ok", 0, "ok"],
])("a login that is %s, after a call that is %s with %i faults in a row, is %s", (health, kind, faults, after) => {
  expect(healthAfter({ health, healthReason: null }, { kind, reason: "Why." }, faults).health).toBe(after);
});

test.each([
  ["upstream_failed", { cause: "wrong_credential", status: 401 }, "needs_sign_in"],
  ["upstream_failed", { cause: "timeout" }, "unreachable"],
  ["address_refused", {}, "unreachable"],
  ["upstream_failed", { cause: "system_error", status: 500 }, "faulted"],
  ["upstream_failed", { status: 404 }, "answered"],
  ["invalid_input", {}, undefined],
])("what the error %s %j shows about a system", (code, data, kind) => {
  expect(signalOfError(new CountersignError(code, "Why.", data))?.kind).toBe(kind);
});
