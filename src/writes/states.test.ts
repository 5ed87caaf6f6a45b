import { expect, test } from "vitest";
import { stopsItsRun } from "./order.ts";
import { canMove } from "./states.ts";
import { statusSchema } from "./write.ts";

const STATUSES = statusSchema.options;
const waysInto = (to) => STATUSES.filter((from) => canMove(from, to));

test("a write is sent only after an approval, and is approved only while it is pending", () => {
  expect([waysInto("sending"), waysInto("approved")]).toEqual([["approved"], ["pending"]]);
});

test("a write that may have taken effect never waits again, so it cannot be sent twice", () => {
  expect(waysInto("pending")).toEqual(["approved", "failed", "expired", "cancelled"]);
});

test("a write has an outcome only after an attempt", () => {
  expect(["sent", "failed", "unknown"].map(waysInto)).toEqual([
    ["sending", "unknown"],
    ["sending", "unknown"],
    ["sending"],
  ]);
});

test.each(["sent", "refused", "revoked"])("%s is final", (from) => {
  expect(STATUSES.filter((to) => canMove(from, to))).toEqual([]);
});

test("a run's later writes follow only a write that is sent or on its way", () => {
  expect(STATUSES.filter((status) => !stopsItsRun(status))).toEqual(["approved", "sending", "sent"]);
});
