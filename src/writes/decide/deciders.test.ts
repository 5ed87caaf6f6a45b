import { expect, test } from "vitest";
import { CLERK, connectionWith, pay, snapshotWith, tokenOf, WRITER } from "../../../test/support/snapshot.ts";
import { defaultLimits } from "../../platform/limits.ts";
import { whyCannotApprove, whyCannotDecide } from "./deciders.ts";

const naming = (approvers) => ({ connection: connectionWith({ approvers }) });
const MONEY = { freshSignIn: true, operations: [pay({ money: true })] };
const DAY_MS = 24 * 3600 * 1000;

test.each([
  ["by default", {}, tokenOf(WRITER), DAY_MS, undefined, undefined],
  ["as a named approver", naming(["writer"]), CLERK, 0, undefined, undefined],
  ["when others are named", naming(["admin"]), CLERK, 0, "named_approvers", "named_approvers"],
  ["when all the named approvers have left", naming([]), CLERK, 0, "named_approvers", "named_approvers"],
  ["an agent's write, with the second-person rule", { secondPerson: true }, CLERK, 0, undefined, undefined],
  ["their own write, with that rule", { secondPerson: true }, WRITER, 0, undefined, "second_person"],
  ["their assistant's write, with that rule", { secondPerson: true }, tokenOf(WRITER), 0, undefined, "second_person"],
  ["money, just after signing in", MONEY, CLERK, 0, undefined, undefined],
  ["money, a day after signing in", MONEY, CLERK, DAY_MS, undefined, "fresh_sign_in_required"],
  ["another write, a day after signing in", { freshSignIn: true }, CLERK, DAY_MS, undefined, undefined],
])("whether a Writer may refuse, and may approve: %s", (_case, world, actor, sessionAgeMs, ...rules) => {
  const [snapshot, person] = [snapshotWith(world), { ...WRITER, signedInAt: Date.now() - sessionAgeMs }];
  const write = { connectionId: "con_1", operationName: "pay", class: "high", money: false, caller: { actor } };
  const refusals = [whyCannotDecide(snapshot, person, write), whyCannotApprove(snapshot, defaultLimits, person, write)];
  expect(refusals.map((refusal) => refusal && (refusal.data.rule ?? refusal.code))).toEqual(rules);
});
