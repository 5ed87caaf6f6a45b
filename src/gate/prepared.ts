import { endpointOf } from "../catalog/connections.ts";
import type { Endpoint, Environment } from "../catalog/endpoints.ts";
import type { Operation } from "../catalog/operations.ts";
import { connectors } from "../connectors/registry.ts";
import type { PreparedRequest } from "../connectors/requests.ts";
import { digestOf, type JsonObject } from "../platform/json.ts";
import type { WriteTarget } from "../writes/write.ts";
import { checkInput, inputSchemaOf } from "./input.ts";
import { notEnabled, type Subject } from "./questions.ts";
import type { Place } from "./target.ts";

/** A call whose input has been checked and turned into its exact request. */
export interface Prepared extends Place {
  operation: Operation;
  input: JsonObject;
  request: PreparedRequest;
  target: WriteTarget;
}

export const currentTarget = (endpoint: Endpoint, operation: Operation): WriteTarget => ({
  endpointId: endpoint.id,
  address: endpoint.address,
  accountVersion: endpoint.accountVersion,
  operationRowId: operation.id,
  operationVersion: operation.version,
});

export function prepare(
  { reference, connection, operation }: Subject,
  environment: Environment | undefined,
  input: JsonObject,
): Prepared {
  if (!connection || !operation?.definition) throw notEnabled(reference);
  const endpoint = endpointOf(connection, environment);
  checkInput(inputSchemaOf({ connection, endpoint }, operation.definition), input);
  const request = connectors[connection.kind].prepare(operation.definition, input, endpoint);
  return { connection, endpoint, operation, input, request, target: currentTarget(endpoint, operation) };
}

/** The part of a write that an approver is shown and that their approval names. */
export function forApproval({ operation, request, target }: Prepared) {
  const { summary, class: operationClass, money } = operation;
  const requestDigest = digestOf([request, target.endpointId]);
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

/** What a write gives in a test, where it is checked and prepared, and neither held nor sent. */
export const preparedWrite = (operation: string, { input, request, target }: Prepared) =>
  ({ status: "prepared", operation, input, request, target }) as const;
export type PreparedWrite = ReturnType<typeof preparedWrite>;
