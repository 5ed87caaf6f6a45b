import { type Connection, getConnection } from "../../catalog/connections.ts";
import { getOperation, type Operation, updateOperation } from "../../catalog/operations.ts";
import { actorOf, type Principal } from "../../identity/principal.ts";
import { CountersignError } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { Db } from "../../platform/store/store.ts";
import { changeConfig, type WriteServices } from "../../writes/index.ts";
import { type OperationName, viewOperation } from "./view.ts";

/** Appends a log entry about the operation that is being changed. */
type LogOperation = (action: string, detail?: JsonObject) => Promise<void>;

/** Changes one operation in a configuration change, and returns the operation's view afterwards. */
export async function changeOperation(
  services: WriteServices,
  principal: Principal,
  orgId: string,
  named: OperationName,
  work: (tx: Db, operation: Operation, log: LogOperation, connection: Connection) => Promise<void>,
) {
  await changeConfig(services, actorOf(principal), orgId, async (tx, log) => {
    const connection = await getConnection(tx, orgId, named.connection);
    const logOperation: LogOperation = (action, detail) =>
      log(action, `${named.connection}.${named.operation}`, detail);
    await work(tx, await getOperation(tx, connection, named.operation), logOperation, connection);
  });
  return viewOperation(services, orgId, named);
}

/** Returns the function that revokes or blocks an operation. The operation's new version cancels its waiting writes. */
const turnOff =
  (to: Operation["state"], action: string) =>
  (services: WriteServices, principal: Principal, orgId: string, named: OperationName) =>
    changeOperation(services, principal, orgId, named, async (tx, { id, state, version }, log) => {
      // A blocked operation stays blocked. Otherwise a token could unblock it by revoking it.
      await updateOperation(tx, id, { state: state === "blocked" ? state : to, version: version + 1 });
      await log(action, { from: state });
    });

export const revokeOperation = turnOff("revoked", "operation.revoke");
export const blockOperation = turnOff("blocked", "operation.block");

export const unblockOperation = (services: WriteServices, principal: Principal, orgId: string, named: OperationName) =>
  changeOperation(services, principal, orgId, named, async (tx, { id, name, state, proof }, log) => {
    if (state !== "blocked") throw new CountersignError("invalid_state", `${name} is not blocked.`);
    await updateOperation(tx, id, { state: proof ? "revoked" : "candidate" });
    await log("operation.unblock");
  });
