import { getConnection } from "../../catalog/connections.ts";
import { changedSinceSeen } from "../../catalog/fingerprint.ts";
import { isReworded } from "../../catalog/listing.ts";
import {
  findOperation,
  higherOf,
  insertCandidates,
  isLower,
  redefine,
  type Sourced,
  updateOperation,
} from "../../catalog/operations.ts";
import { withProviderMarks } from "../../catalog/providers.ts";
import { requirePerson } from "../../identity/principal.ts";
import { authoredSchema } from "../../kinds/api/authored.ts";
import { classSchema } from "../../kinds/connector.ts";
import { CountersignError } from "../../platform/errors.ts";
import { id } from "../../platform/input.ts";
import { digestOf } from "../../platform/json.ts";
import type { Db } from "../../platform/store/store.ts";
import { requireUnchanged, seenField } from "../../writes/seen.ts";
import { orgAction, personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { authorOn, sqlSchema } from "../connections/query.ts";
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
  .input(
    inOperation.extend({
      ...authoredSchema.partial().shape,
      sql: sqlSchema.optional(),
      class: classSchema.optional(),
      ...seenField,
    }),
  )
  .output(operationDetailSchema)
  .handler(async ({ context, input }) => {
    const { org: _org, connection: connectionName, operation: operationName, class: _class, seen, ...fields } = input;
    const { services, org, principal } = context;
    const connection = await getConnection(services.store.db, org.id, connectionName);
    async function redefinable(db: Db) {
      const existing = await findOperation(db, connection.id, operationName);
      if (existing && existing.state !== "candidate")
        requirePerson(principal, `Redefining an operation that is ${existing.state}`);
      return existing;
    }
    await redefinable(services.store.db);
    const { name, ...candidate } = await authorOn(context, connection, operationName, fields);

    await change(context, async (tx, log) => {
      const existing = await redefinable(tx);
      const shown = existing && withProviderMarks(connection, existing);
      requireUnchanged(operationName, seen, {
        version: shown?.version,
        summary: shown?.summary,
        class: shown?.class,
        money: shown?.money,
      });
      const least =
        existing?.marked && principal.kind !== "person" ? higherOf(candidate.class, existing.class) : candidate.class;
      const definition = candidate.definition && { ...candidate.definition, written: fields };
      const defined: Sourced = { ...candidate, definition, class: input.class ?? least, source: "authored" };
      if (isLower(defined.class, least)) requirePerson(principal, "Lowering a class");

      const marked = defined.class !== candidate.class;
      await (existing
        ? redefine(tx, existing, { ...defined, marked })
        : insertCandidates(tx, connection.id, [[name, { ...defined, marked }]]));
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
      const { summary, description, review } = revised;
      if (isReworded(operation, revised))
        await updateOperation(tx, operation.id, { summary, description, review, revised: null });
      else await redefine(tx, operation, { ...revised, marked: false });
      await log("operation.define", { route: revised.route, class: revised.class });
    }),
  );
