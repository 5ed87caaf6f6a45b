// An operation as the API shows it.

import { z } from "zod";
import { type Break, breakSchema, openBreaks } from "../../catalog/breaks.ts";
import { type Connection, getConnection } from "../../catalog/connections.ts";
import { agentsBehind, holdersOf } from "../../catalog/holders.ts";
import {
  bodyCheckSchema,
  getOperation,
  type Operation,
  type pageOperations,
  proofSchema,
  sourceSchema,
  stateSchema,
} from "../../catalog/operations.ts";
import { withProviderMarks } from "../../catalog/providers.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import { operationStatus, operationStatusSchema } from "../../catalog/status.ts";
import { describeBreak } from "../../impact/causes.ts";
import { classSchema } from "../../kinds/definition.ts";
import { digestOf } from "../../platform/json.ts";
import { callerSchemaOf, encodableBodyOf } from "../../validation/index.ts";
import {
  approvalSchema,
  policyForSchema,
  policyInForce,
  proofsOf,
  statusSchema,
  type WriteServices,
  whoWouldApprove,
} from "../../writes/index.ts";

export const breakViewSchema = breakSchema.extend({ since: z.iso.datetime(), message: z.string() });

/**
 * Returns contract breaks as the API shows them. `reference` is the name of the operation, such as
 * `finance.getInvoice`.
 */
export const breakViews = (reference: string, breaks: Break[]): z.infer<typeof breakViewSchema>[] =>
  breaks.map((broken) => ({
    ...broken,
    since: new Date(broken.since).toISOString(),
    message: describeBreak(reference, broken),
  }));

export const operationSchema = z.object({
  name: z.string(),
  route: z.string(),
  summary: z.string(),
  state: stateSchema,
  status: operationStatusSchema.describe("Its state, or the other reason why it cannot be called"),
  class: classSchema,
  money: z.boolean(),
  tested: z.boolean(),
  offeredTo: z.array(z.string()).describe("Its holders: agents, functions.NAME and scripts.NAME.STAGE"),
  approval: approvalSchema.describe("Who approves its holders' calls"),
  policyFor: policyForSchema,
  alwaysAsk: z.boolean(),
  sentence: z.string().nullable(),
  bodyCheck: bodyCheckSchema.describe("Whether a body must meet the operation's schema"),
  source: sourceSchema,
  unsupported: z.string().nullable().describe("Why it cannot be called"),
  listed: z.boolean().describe("False once Discover no longer finds it"),
  changed: z.boolean().describe("Its description now differs from the definition in use"),
  review: z.array(z.object({ code: z.string(), message: z.string() })).describe("Warnings to read before enabling it"),
  breaks: z.array(breakViewSchema).describe("The open contract breaks"),
  version: z.number(),
});

const jsonSchema = z.record(z.string(), z.unknown());

export const operationDetailSchema = operationSchema.extend({
  description: z.string(),
  inputSchema: jsonSchema.describe("The input that a caller gives"),
  definedSchema: jsonSchema.describe("The input as defined, before fixed parameters are removed"),
  hasBodyCheck: z.boolean().describe("It takes a body whose check a person can relax"),
  call: jsonSchema.describe("How the input becomes a request, in its kind's own format"),
  responseHeaders: z.array(z.string()).optional().describe("The declared response headers that callers get"),
  proof: proofSchema.nullable(),
  waitingProofs: z
    .array(z.object({ writeId: z.string(), status: statusSchema }))
    .describe("Its proofs that are waiting, being sent or of unknown outcome"),
  revised: z
    .object({
      route: z.string(),
      summary: z.string(),
      description: z.string(),
      call: jsonSchema,
      inputSchema: jsonSchema,
      unsupported: z.string().nullable(),
      review: operationSchema.shape.review,
      digest: z.string(),
    })
    .nullable(),
});

/** An operation as a list loads it, without its large or internal fields. */
type ListedOperation = Omit<Awaited<ReturnType<typeof pageOperations>>["items"][number], "review"> &
  Pick<Operation, "review">;

/** Builds an operation's entry in a list, with the gate's three answers. */
export function operationView(
  snapshot: Snapshot,
  connection: Connection,
  stored: ListedOperation,
): z.infer<typeof operationSchema> {
  const operation = withProviderMarks(connection, stored);
  const offeredTo = holdersOf(snapshot, { connectionId: connection.id, operation: operation.name });
  const agents = agentsBehind(snapshot, offeredTo);
  const { approval, policyFor } = whoWouldApprove(policyInForce(snapshot), connection, operation, agents);
  return {
    ...operation,
    status: operationStatus(connection, operation),
    tested: operation.testedAt !== null,
    offeredTo,
    approval,
    policyFor,
    changed: operation.revised !== null,
    // A successful proof shows that a privilege which Discover missed has been granted since.
    review:
      operation.review?.filter(({ code }) => code !== "missing_privilege" || operation.state === "candidate") ?? [],
    breaks: breakViews(`${connection.name}.${operation.name}`, openBreaks(operation)),
  };
}

export interface OperationName {
  connection: string;
  operation: string;
}

/** Loads an operation with its definition, its proof and any revision that waits for review. */
export async function viewOperation(
  services: Pick<WriteServices, "store" | "snapshots">,
  orgId: string,
  named: OperationName,
): Promise<z.infer<typeof operationDetailSchema>> {
  const connection = await getConnection(services.store.db, orgId, named.connection);
  const operation = await getOperation(services.store.db, connection, named.operation);
  const { description, definition, proof, revised } = operation;
  const proofs = await proofsOf(services.store.db, orgId, operation.id, ["pending", "approved", "sending", "unknown"]);
  return {
    ...operationView(await services.snapshots.current(orgId), connection, operation),
    description,
    definedSchema: definition?.inputSchema ?? {},
    inputSchema: callerSchemaOf(connection, withProviderMarks(connection, operation)),
    hasBodyCheck: encodableBodyOf(connection, definition) !== undefined,
    call: { ...definition?.call },
    responseHeaders: definition?.responseHeaders,
    proof,
    waitingProofs: proofs.map(({ id, status }) => ({ writeId: id, status })),
    revised: revised && {
      ...revised,
      call: { ...revised.definition?.call },
      inputSchema: revised.definition?.inputSchema ?? {},
      review: revised.review ?? [],
      digest: digestOf(revised),
    },
  };
}
