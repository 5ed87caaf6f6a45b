import { getConnection } from "../../catalog/connections.ts";
import { findOperation, higherOf, insertCandidate, isLower, redefine, type Sourced } from "../../catalog/operations.ts";
import { authoredCandidate, authoredSchema } from "../../connectors/api/authored.ts";
import { classSchema } from "../../connectors/connector.ts";
import { changedSinceSeen } from "../../gate/call.ts";
import { requirePerson } from "../../identity/principal.ts";
import { CountersignError } from "../../platform/errors.ts";
import { id } from "../../platform/input.ts";
import { digestOf } from "../../platform/json.ts";
import { orgAction, personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { inOperation } from "../schemas.ts";
import { changeOperation, OPERATION } from "./change.ts";
import { operationDetailSchema, viewOperation } from "./view.ts";

export const author = orgAction({
  method: "PUT",
  path: OPERATION,
  summary: "Author or redefine an operation",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inOperation.extend({ ...authoredSchema.shape, class: classSchema.optional() }))
  .output(operationDetailSchema)
  .handler(async ({ context, input }) => {
    const { gate, org, principal } = context;
    await change(context, async (tx, log) => {
      const connection = await getConnection(tx, org.id, input.connection);
      const existing = await findOperation(tx, connection.id, input.operation);
      if (existing && existing.state !== "candidate")
        requirePerson(principal, `Redefining an operation that is ${existing.state}`);

      const basePath = connection.discovery?.basePath ?? "";
      const { name, ...candidate } = authoredCandidate(input.operation, input, {
        destination: connection,
        basePath,
        limits: gate.limits,
      });
      const least =
        existing?.marked && principal.kind !== "person" ? higherOf(candidate.class, existing.class) : candidate.class;
      const defined: Sourced = { ...candidate, class: input.class ?? least, source: "authored" };
      if (isLower(defined.class, least)) requirePerson(principal, "Lowering a class");

      const marked = defined.class !== candidate.class;
      await (existing
        ? redefine(tx, existing, { ...defined, marked })
        : insertCandidate(tx, connection.id, name, { ...defined, marked }));
      await log("operation.define", `${connection.name}.${name}`, { route: defined.route, class: defined.class });
    });
    return viewOperation(context, input);
  });

export const adopt = personOrgAction({
  method: "POST",
  path: `${OPERATION}/adopt`,
  summary: "Redefine an operation as its description now has it",
  ability: "configure",
})
  .input(inOperation.extend({ digest: id.describe("Of the revision that you saw") }))
  .output(operationDetailSchema)
  .handler(({ context, input }) =>
    changeOperation(context, input, async (tx, operation, log) => {
      const { revised } = operation;
      if (!revised || digestOf(revised) !== input.digest) throw changedSinceSeen(operation.name);
      if (revised.unsupported)
        throw new CountersignError("invalid_state", `The new definition is unsupported. ${revised.unsupported}`);
      await redefine(tx, operation, { ...revised, marked: false });
      await log("operation.define", { route: revised.route, class: revised.class });
    }),
  );
