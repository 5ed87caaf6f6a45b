import type { Connection } from "../catalog/connections.ts";
import type { Operation } from "../catalog/operations.ts";
import type { PreparedRequest } from "../connectors/connector.ts";
import { connectors } from "../connectors/registry.ts";
import { digestOf, type JsonObject } from "../platform/json.ts";
import type { WriteTarget } from "../writes/write.ts";
import { checkInput } from "./input.ts";
import { notEnabled, type Subject } from "./questions.ts";

/** A call whose input has been checked and turned into its exact request. */
export interface Prepared {
  connection: Connection;
  operation: Operation;
  input: JsonObject;
  request: PreparedRequest;
  target: WriteTarget;
}

export const currentTarget = (connection: Connection, operation: Operation): WriteTarget => ({
  address: connection.address,
  credentialVersion: connection.credentialVersion,
  operationRowId: operation.id,
  operationVersion: operation.version,
});

export function prepare({ reference, connection, operation }: Subject, input: JsonObject): Prepared {
  if (!connection || !operation?.definition) throw notEnabled(reference);
  checkInput(operation.definition, input);
  const request = connectors[connection.kind].prepare(operation.definition, input, connection);
  return { connection, operation, input, request, target: currentTarget(connection, operation) };
}

/** The part of a write that an approver is shown and that their approval names. */
export function forApproval({ operation, request, target }: Prepared) {
  const requestDigest = digestOf(request);
  const { summary, class: operationClass, money } = operation;
  return {
    summary,
    class: operationClass,
    money,
    request,
    target,
    requestDigest,
    digest: digestOf({ requestDigest, target }),
  };
}
