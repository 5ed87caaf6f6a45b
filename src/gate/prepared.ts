import { type Connection, endpointOf } from "../catalog/connections.ts";
import type { Endpoint, Environment } from "../catalog/endpoints.ts";
import type { Operation } from "../catalog/operations.ts";
import { connectors } from "../kinds/registry.ts";
import type { PreparedRequest } from "../kinds/requests.ts";
import { digestOf, digestOfValues, type JsonObject } from "../platform/json.ts";
import type { Secrets } from "../platform/secrets.ts";
import { keyedDigest, sealContents } from "../writes/contents.ts";
import { aboutProofOf } from "../writes/same-record.ts";
import type { Caller, WriteTarget } from "../writes/write.ts";
import { checkInput, inputSchemaOf } from "./input.ts";
import { notEnabled, type Subject } from "./questions.ts";
import type { Place } from "./target.ts";

/** A call whose input has been checked and turned into its exact request. */
export interface Prepared extends Place {
  operation: Operation;
  input: JsonObject;
  request: PreparedRequest;
  /** What a guard made `request` from. Unlike that, it is the same for two writes that ask the same. */
  asked?: PreparedRequest;
  target: WriteTarget;
}

export const currentTarget = (endpoint: Endpoint, operation: Operation): WriteTarget => ({
  endpointId: endpoint.id,
  address: endpoint.address,
  accountVersion: endpoint.accountVersion,
  operationRowId: operation.id,
  operationVersion: operation.version,
});

/** A general request takes the class of its route. A money mark on it holds for all its writes. */
function classedFor({ kind }: Connection, operation: Operation, input: JsonObject): Operation {
  const own = operation.definition?.classPerCall && connectors[kind].classOf?.(operation.definition, input);
  if (!own) return operation;
  const money = own.class !== "read" && (operation.money || (own.money ?? false));
  return { ...operation, class: money ? "high" : own.class, money };
}

export function prepare(
  { reference, connection, operation }: Subject,
  environment: Environment | undefined,
  input: JsonObject,
): Prepared {
  if (!connection || !operation?.definition) throw notEnabled(reference);
  const endpoint = endpointOf(connection, environment);
  checkInput(inputSchemaOf({ connection, endpoint }, operation.definition), input);
  const request = connectors[connection.kind].prepare(operation.definition, input, endpoint);
  return {
    connection,
    endpoint,
    operation: classedFor(connection, operation, input),
    input,
    request,
    target: currentTarget(endpoint, operation),
  };
}

/** The part of a write that an approver is shown and that their approval names. */
export function forApproval(
  secrets: Secrets,
  writeId: string,
  { operation, input, request, asked = request, target }: Prepared,
  { purpose }: Caller,
) {
  const { summary, class: operationClass, money } = operation;
  const keyed = (value: unknown) => keyedDigest(secrets, digestOf(value));
  const record = "plan" in request && request.plan.about;
  return {
    summary,
    class: operationClass,
    money,
    sealedContents: sealContents(secrets, writeId, { input, request }),
    target,
    requestDigest: keyed([asked, target.endpointId]),
    valuesDigest: keyedDigest(secrets, digestOfValues([operation.name, target.endpointId, input])),
    about: record ? keyedDigest(secrets, record) : purpose === "proof" ? aboutProofOf(operation.id) : null,
    digest: keyed({ request, target }),
  };
}

/** What a write gives in a test, where it is checked and prepared, and neither held nor sent. */
export const preparedWrite = (operation: string, { input, request, target }: Prepared) =>
  ({ status: "prepared", operation, input, request, target }) as const;
export type PreparedWrite = ReturnType<typeof preparedWrite>;
