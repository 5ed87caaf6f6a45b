import { type Connection, getConnection } from "../../catalog/connections.ts";
import { getOperation, type Operation } from "../../catalog/operations.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { Db } from "../../platform/store/store.ts";
import { change, type OrgContext } from "../change.ts";
import { type Named, viewOperation } from "./view.ts";

export const OPERATION = "/connections/{connection}/operations/{operation}";

/** Changes one operation, logging under its name, and answers with it as it then is. */
export async function changeOperation(
  context: OrgContext,
  named: Named,
  work: (
    tx: Db,
    operation: Operation,
    log: (action: string, detail?: JsonObject) => Promise<void>,
    connection: Connection,
  ) => Promise<void>,
) {
  await change(context, async (tx, log) => {
    const connection = await getConnection(tx, context.org.id, named.connection);
    const operation = await getOperation(tx, connection, named.operation);
    await work(
      tx,
      operation,
      (action, detail) => log(action, `${named.connection}.${named.operation}`, detail),
      connection,
    );
  });
  return viewOperation(context, named);
}
