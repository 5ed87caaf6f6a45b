import { hash } from "node:crypto";
import type { Tool } from "@modelcontextprotocol/server";
import type { Connection } from "../catalog/connections.ts";
import type { Operation } from "../catalog/operations.ts";
import { type Holder, referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import { callerSchemaOf } from "../gate/input.ts";

const MAX_NAME_LENGTH = 64;
const HASH_LENGTH = 8;

/** `finance.getInvoice` is `finance__getInvoice`. A name that clients would refuse is cut, and ends in a hash of the whole. */
export function toolNameOf(reference: string): string {
  const name = reference.replace(".", "__");
  if (name.length <= MAX_NAME_LENGTH && !name.includes("$")) return name;
  // No operation's name has a hyphen, so this cannot be another's.
  return `${name.replaceAll("$", "_").slice(0, MAX_NAME_LENGTH - HASH_LENGTH - 1)}-${hash("sha256", reference).slice(0, HASH_LENGTH)}`;
}

/** The operation that an uncut name stands for. It need not be held or even exist: the gate answers that, and logs it. */
export function plainReference(name: string): string | undefined {
  const parts = name.length <= MAX_NAME_LENGTH && /^([a-z][a-z0-9]*(?:_[a-z0-9]+)*)__(\w+)$/.exec(name);
  return parts ? `${parts[1]}.${parts[2]}` : undefined;
}

/** A cut name can only be looked for among what the caller holds. */
export const heldReference = (snapshot: Snapshot, holder: Holder | undefined, name: string): string | undefined =>
  [...(holder?.grants.values() ?? [])]
    .map((grant) => referenceOf(snapshot, grant))
    .find((reference) => toolNameOf(reference) === name);

export interface Held {
  reference: string;
  connection: Connection | undefined;
  operation: Operation;
}

/** What a holder can call, in a stable order. A disabled connection's operations stay, so that a call learns why it is refused. */
export function heldOperations(snapshot: Snapshot, holder: Holder | undefined): Held[] {
  return [...(holder?.grants ?? [])].flatMap(([key, grant]) => {
    const operation = snapshot.enabled.get(key);
    return operation
      ? [
          {
            reference: referenceOf(snapshot, grant),
            connection: snapshot.connectionsById.get(grant.connectionId),
            operation,
          },
        ]
      : [];
  });
}

export function toolOf({ reference, connection, operation }: Held): Tool {
  const reads = operation.class === "read";
  const held =
    "This is a write: it is not sent until a person approves it. The call returns `pending` with an approval link.";
  return {
    name: toolNameOf(reference),
    description: [operation.summary || operation.route, operation.description, !reads && held]
      .filter(Boolean)
      .join("\n\n"),
    inputSchema: { ...callerSchemaOf(connection, operation), type: "object" },
    annotations: { readOnlyHint: reads, destructiveHint: operation.class === "high", openWorldHint: true },
  };
}
