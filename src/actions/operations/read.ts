import { getConnection } from "../../catalog/connections.ts";
import { pageOperations, stateSchema } from "../../catalog/operations.ts";
import { text } from "../../platform/input.ts";
import { orgAction } from "../action.ts";
import { inConnection, inOperation, listOf, paging } from "../schemas.ts";
import { OPERATION } from "./change.ts";
import { operationDetailSchema, operationSchema, operationView, viewOperation } from "./view.ts";

export const list = orgAction({
  method: "GET",
  path: "/connections/{connection}/operations",
  summary: "List operations, each with its three answers",
  ability: "inspect",
  tokens: ["use", "admin"],
})
  .input(inConnection.extend({ ...paging, state: stateSchema.optional(), search: text(200).optional() }))
  .output(listOf(operationSchema))
  .handler(async ({ context: { services, org }, input }) => {
    const connection = await getConnection(services.store.db, org.id, input.connection);
    const page = await pageOperations(services.store.db, connection.id, input);
    const snapshot = await services.snapshots.current(org.id);
    return { ...page, items: page.items.map((operation) => operationView(snapshot, connection, operation)) };
  });

export const get = orgAction({
  method: "GET",
  path: OPERATION,
  summary: "Show an operation",
  ability: "inspect",
  tokens: ["use", "admin"],
})
  .input(inOperation)
  .output(operationDetailSchema)
  .handler(({ context, input }) => viewOperation(context, input));
