import { z } from "zod";
import type { Connection } from "../../catalog/connections.ts";
import { changedSinceSeen } from "../../catalog/fingerprint.ts";
import { isLower, type Operation, updateOperation } from "../../catalog/operations.ts";
import { integrationOf, withProviderMarks } from "../../catalog/providers.ts";
import { type Principal, requirePerson } from "../../identity/principal.ts";
import { classSchema } from "../../kinds/connector.ts";
import { invalidInput } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import { asObject } from "../../platform/json.ts";
import { requireUnchanged, seenField } from "../../writes/seen.ts";
import { pathsIn } from "../../writes/sentence.ts";
import { orgAction } from "../action.ts";
import type { OrgContext } from "../change.ts";
import { inOperation, wholeNumber } from "../schemas.ts";
import { changeOperation, OPERATION } from "./change.ts";
import { operationDetailSchema } from "./view.ts";

export const classification = inOperation.extend({
  class: classSchema.optional(),
  money: z.boolean().optional().describe("It moves money or changes the books, which makes it high"),
  version: wholeNumber.optional().describe("The version that you saw. Any other is refused."),
  ...seenField,
});

const marking = classification.extend({
  alwaysAsk: z.boolean().optional().describe("Its writes wait for a person, whatever the policy"),
  sentence: text(300).trim().nullish().describe("For approvers, such as: Pay {{body.amount}} EUR on invoice {{id}}"),
});
type Marking = z.infer<typeof marking>;

const refuse = (path: string, message: string) => invalidInput([{ path, message }]);

/** A token may raise a class or set the money mark. Only a person lowers one or clears the other. */
function classOf(principal: Principal, connection: Connection, stored: Operation, input: Marking) {
  const shown = withProviderMarks(connection, stored);
  const { money = stored.money, class: wanted = stored.class } = input;
  if (shown.money && input.money === false) requirePerson(principal, "Clearing the money mark");
  if (input.class && isLower(input.class, shown.class)) requirePerson(principal, "Lowering a class");
  if (money && input.money === undefined && wanted !== "high")
    throw refuse("class", "is high while the operation is marked as money. Clear the mark to lower it");
  const next = { class: money ? "high" : wanted, money } as const;

  const method = integrationOf(connection)?.methods[stored.name];
  if (method && (isLower(next.class, method.class) || (method.money && !money)))
    throw refuse("class", "is set by the integration, and cannot be lowered");
  if (method?.class === "read" && next.class !== "read")
    throw refuse("class", "is read for this method. Revoke it instead");
  const says = principal.kind === "person" && next.class !== "read" ? input.money : undefined;
  return { ...next, notMoney: !money && (says === false || stored.notMoney) };
}

function approvalMarksOf(principal: Principal, connection: Connection, operation: Operation, input: Marking) {
  const { alwaysAsk = operation.alwaysAsk, sentence: written = operation.sentence } = input;
  const sentence = written || null;
  if (alwaysAsk === operation.alwaysAsk && sentence === operation.sentence) return undefined;
  requirePerson(principal, "Changing how an operation is approved");
  if (sentence && integrationOf(connection)) throw refuse("sentence", "is written by the integration");
  const known = Object.keys(asObject(operation.definition?.inputSchema.properties));
  const unknown = pathsIn(input.sentence ?? "").find((path) => !known.includes(path.split(/[.[]/, 1).join()));
  if (unknown)
    throw refuse("sentence", `{{${unknown}}} is not in the input, which has ${known.join(", ") || "nothing"}`);
  return { alwaysAsk, sentence };
}

export const classify = ({ services, org, principal }: OrgContext, input: Marking) =>
  changeOperation({ services, org, principal }, input, async (tx, operation, log, connection) => {
    const { class: shownClass, money, alwaysAsk, sentence } = withProviderMarks(connection, operation);
    requireUnchanged(operation.name, input.seen, { class: shownClass, money, alwaysAsk, sentence });
    const approval = approvalMarksOf(principal, connection, operation, input);
    const next = classOf(principal, connection, operation, input);
    if (input.version !== undefined && input.version !== operation.version) throw changedSinceSeen(operation.name);
    if (approval) {
      await updateOperation(tx, operation.id, approval);
      await log("operation.approval", approval);
    }
    // A person who names the class that it has already has still said so, which an MCP tool needs before its first call.
    const confirms = input.class !== undefined && principal.kind === "person" && !operation.marked;
    const same =
      next.class === operation.class && next.money === operation.money && next.notMoney === operation.notMoney;
    if (same && !confirms) return;
    await updateOperation(tx, operation.id, { ...next, marked: true });
    await log("operation.classify", {
      from: { class: operation.class, money: operation.money },
      class: next.class,
      money: next.money,
    });
  });

export const update = orgAction({
  method: "PATCH",
  path: OPERATION,
  summary: "Change an operation's class or money mark, or how it is approved",
  ability: "configure",
  tokens: ["admin"],
})
  .input(marking)
  .output(operationDetailSchema)
  .handler(({ context, input }) => classify(context, input));
