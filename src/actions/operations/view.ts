import { z } from "zod";
import { type Connection, getConnection } from "../../catalog/connections.ts";
import { getOperation, type Operation, proofSchema, sourceSchema, stateSchema } from "../../catalog/operations.ts";
import { holdersOf, type Snapshot } from "../../catalog/snapshot.ts";
import { classSchema } from "../../connectors/connector.ts";
import { callerSchemaOf } from "../../gate/input.ts";
import { digestOf } from "../../platform/json.ts";
import type { OrgContext } from "../change.ts";

export const operationSchema = z.object({
  name: z.string(),
  route: z.string(),
  summary: z.string(),
  state: stateSchema,
  class: classSchema,
  money: z.boolean(),
  tested: z.boolean(),
  offeredTo: z.array(z.string()).describe("The agents whose live version holds it"),
  approval: z.enum(["not_required", "person"]),
  source: sourceSchema,
  unsupported: z.string().nullable().describe("Why it cannot be called"),
  listed: z.boolean().describe("False once its description no longer has it"),
  changed: z.boolean().describe("Its description now differs from the definition in use"),
  version: z.number(),
});

const jsonSchema = z.record(z.string(), z.unknown());

export const operationDetailSchema = operationSchema.extend({
  description: z.string(),
  inputSchema: jsonSchema,
  parameters: z.array(
    z.object({
      key: z.string(),
      name: z.string(),
      in: z.enum(["path", "query", "header", "cookie"]),
      style: z.string(),
      explode: z.boolean(),
    }),
  ),
  bodyType: z.string().nullable(),
  proof: proofSchema.nullable(),
  revised: z
    .object({ route: z.string(), inputSchema: jsonSchema, unsupported: z.string().nullable(), digest: z.string() })
    .nullable(),
});

type Listed = Omit<Operation, "id" | "connectionId" | "description" | "definition" | "marked" | "provedAt" | "proof">;

export const operationView = (
  snapshot: Snapshot,
  connection: Connection,
  operation: Listed,
): z.infer<typeof operationSchema> => ({
  ...operation,
  tested: operation.testedAt !== null,
  offeredTo: holdersOf(snapshot, { connectionId: connection.id, operation: operation.name }),
  approval: operation.class === "read" ? "not_required" : "person",
  changed: operation.revised !== null,
});

export interface Named {
  connection: string;
  operation: string;
}

export async function viewOperation(
  { gate, org }: OrgContext,
  named: Named,
): Promise<z.infer<typeof operationDetailSchema>> {
  const connection = await getConnection(gate.store.db, org.id, named.connection);
  const operation = await getOperation(gate.store.db, connection, named.operation);
  const { description, definition, proof, revised } = operation;
  return {
    ...operationView(await gate.snapshots.current(org.id), connection, operation),
    description,
    inputSchema: callerSchemaOf(operation),
    parameters: definition?.call.parameters ?? [],
    bodyType: definition?.call.body?.mediaType ?? null,
    proof,
    revised: revised && { ...revised, inputSchema: revised.definition?.inputSchema ?? {}, digest: digestOf(revised) },
  };
}
