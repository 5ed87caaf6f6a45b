import { type Operation, updateOperation } from "../../catalog/operations.ts";
import { CountersignError } from "../../platform/errors.ts";
import { orgAction, personOrgAction } from "../action.ts";
import type { OrgContext } from "../change.ts";
import { inOperation } from "../schemas.ts";
import { changeOperation, OPERATION } from "./change.ts";
import { type Named, operationDetailSchema } from "./view.ts";

const withdraw = (context: OrgContext, named: Named, action: string, to: Operation["state"]) =>
  changeOperation(context, named, async (tx, { id, state, version }, log) => {
    // Revoking must not be a way round unblocking, which needs a person.
    await updateOperation(tx, id, { state: state === "blocked" ? state : to, version: version + 1 });
    await log(action, { from: state });
  });

export const revoke = orgAction({
  method: "POST",
  path: `${OPERATION}/revoke`,
  summary: "Turn an operation off",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inOperation)
  .output(operationDetailSchema)
  .handler(({ context, input }) => withdraw(context, input, "operation.revoke", "revoked"));

export const block = orgAction({
  method: "POST",
  path: `${OPERATION}/block`,
  summary: "Turn an operation off, and keep it off",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inOperation)
  .output(operationDetailSchema)
  .handler(({ context, input }) => withdraw(context, input, "operation.block", "blocked"));

export const unblock = personOrgAction({
  method: "POST",
  path: `${OPERATION}/unblock`,
  summary: "Let an operation be enabled again",
  ability: "configure",
})
  .input(inOperation)
  .output(operationDetailSchema)
  .handler(({ context, input }) =>
    changeOperation(context, input, async (tx, { id, name, state, proof }, log) => {
      if (state !== "blocked") throw new CountersignError("invalid_state", `${name} is not blocked.`);
      await updateOperation(tx, id, { state: proof ? "revoked" : "candidate" });
      await log("operation.unblock");
    }),
  );
