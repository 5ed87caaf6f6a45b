import { z } from "zod";
import { isLower, updateOperation } from "../../catalog/operations.ts";
import { classSchema } from "../../connectors/connector.ts";
import { changedSinceSeen } from "../../gate/call.ts";
import { requirePerson } from "../../identity/principal.ts";
import { invalidInput } from "../../platform/errors.ts";
import { orgAction } from "../action.ts";
import type { OrgContext } from "../change.ts";
import { inOperation, wholeNumber } from "../schemas.ts";
import { changeOperation, OPERATION } from "./change.ts";
import { operationDetailSchema } from "./view.ts";

export const classification = inOperation.extend({
  class: classSchema.optional(),
  money: z.boolean().optional().describe("It moves money or changes the books, which makes it high"),
  version: wholeNumber.optional().describe("The version that you saw. Any other is refused."),
});

/** A token may raise a class or set the money mark. Only a person lowers one or clears the other. */
export const classify = (context: OrgContext, input: z.infer<typeof classification>) =>
  changeOperation(context, input, async (tx, operation, log) => {
    const { money = operation.money, class: wanted = operation.class } = input;
    if (operation.money && !money) requirePerson(context.principal, "Clearing the money mark");
    if (isLower(wanted, operation.class)) requirePerson(context.principal, "Lowering a class");
    if (input.version !== undefined && input.version !== operation.version) throw changedSinceSeen(operation.name);
    if (money && input.money === undefined && wanted !== "high") {
      throw invalidInput([
        { path: "class", message: "is high while the operation is marked as money. Clear the mark to lower it" },
      ]);
    }
    const next = { class: money ? "high" : wanted, money };
    // A person who names the class that it has already has still said so, which an MCP tool needs before its first call.
    const confirms = input.class !== undefined && context.principal.kind === "person" && !operation.marked;
    if (next.class === operation.class && money === operation.money && !confirms) return;
    await updateOperation(tx, operation.id, { ...next, marked: true });
    await log("operation.classify", { from: { class: operation.class, money: operation.money }, ...next });
  });

export const update = orgAction({
  method: "PATCH",
  path: OPERATION,
  summary: "Change an operation's class or money mark",
  ability: "configure",
  tokens: ["admin"],
})
  .input(classification)
  .output(operationDetailSchema)
  .handler(({ context, input }) => classify(context, input));
