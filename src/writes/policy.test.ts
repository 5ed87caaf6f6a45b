import { expect, test } from "vitest";
import { ADMIN, CLERK, connectionWith, pay, snapshotWith } from "../../test/support/snapshot.ts";
import { currentMarks, whoWouldApprove, whyPolicyLapsed } from "./policy.ts";

const POLICY = { name: "Routine writes", version: 1, classes: ["low", "medium"], holders: null };
const medium = (changes) => pay({ class: "medium", ...changes });

test.each([
  ["a read", POLICY, {}, { class: "read" }, "not_required", null],
  ["a write, with no policy", null, {}, {}, "person", null],
  ["a write of a covered class", POLICY, {}, {}, "policy", null],
  ["a write of another class", POLICY, {}, { class: "high" }, "person", null],
  [
    "money, even if its class is covered",
    { ...POLICY, classes: ["high"] },
    {},
    { class: "high", money: true },
    "person",
    null,
  ],
  ["an operation that is set to always ask", POLICY, {}, { alwaysAsk: true }, "person", null],
  ["a class for which the connection always asks", POLICY, { alwaysAsk: ["medium"] }, {}, "person", null],
  ["a class other than the one for which it asks", POLICY, { alwaysAsk: ["low"] }, {}, "policy", null],
  ["a policy for both agents", { ...POLICY, holders: ["clerk", "intern"] }, {}, {}, "policy", ["clerk", "intern"]],
  ["a policy for one of the agents", { ...POLICY, holders: ["clerk"] }, {}, {}, "mixed", ["clerk"]],
  ["a policy for neither agent", { ...POLICY, holders: ["members"] }, {}, {}, "person", null],
])("who approves %s", (_what, policy, connection, operation, approval, policyFor) => {
  expect(whoWouldApprove(policy, connectionWith(connection), medium(operation), ["clerk", "intern"])).toMatchObject({
    approval,
    policyFor,
  });
});

const WRITE = {
  ...{ connectionId: "con_1", operationName: "pay", class: "medium", money: false },
  caller: { actor: CLERK, purpose: "call" },
  decision: { by: "policy", name: POLICY.name, version: 1 },
};

test.each([
  ["nothing has changed", {}, {}, false],
  ["a person approved it", { policy: null }, { decision: { by: "person" } }, false],
  ["the policy was removed", { policy: null }, {}, true],
  ["the policy has a new version", { policy: { ...POLICY, version: 2 } }, {}, true],
  ["the policy is for other holders", { policy: { ...POLICY, holders: ["members"] } }, {}, true],
  ["the organization is paused", { paused: true }, {}, true],
  ["the class was raised", { operations: [pay()] }, {}, true],
  ["it was marked as money", { operations: [medium({ money: true })] }, {}, true],
  ["it was set to always ask", { operations: [medium({ alwaysAsk: true })] }, {}, true],
  ["it is a preview", {}, { caller: { actor: ADMIN, purpose: "preview" } }, true],
  ["it is a proof", {}, { caller: { actor: ADMIN, purpose: "proof" } }, true],
])("when %s, whether the policy's approval has lapsed", (_when, world, write, hasLapsed) => {
  const snapshot = snapshotWith({ policy: POLICY, operations: [medium()], ...world });
  expect(whyPolicyLapsed(snapshot, { ...WRITE, ...write }) !== undefined).toBe(hasLapsed);
});

test.each([
  ["a later money mark", [pay({ money: true })], { class: "high", money: true }],
  ["its own class, if the operation has since been called a read", [pay({ class: "read" })], { class: "medium" }],
  ["always ask, if the operation is no longer enabled", [], { class: "medium", alwaysAsk: true }],
])("a waiting write takes %s", (_what, operations, marks) => {
  expect(currentMarks(snapshotWith({ operations }), WRITE)).toMatchObject(marks);
});
