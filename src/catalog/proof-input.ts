// The input that proved an operation is kept for probes, tests and exports. For a write it is what was really sent, so
// it is encrypted as a write's contents are.
import type { JsonObject } from "../platform/json.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Operation } from "./operations.ts";

const ownerOf = (operationId: string) => `proof of ${operationId}`;

export const sealProofInput = (secrets: Secrets, operationId: string, input: JsonObject): string =>
  secrets.seal(input, ownerOf(operationId));

/** An empty input for an operation that has no proof. */
export const proofInputOf = (secrets: Secrets, operation: Operation | undefined): JsonObject =>
  operation?.sealedProofInput ? secrets.open<JsonObject>(operation.sealedProofInput, ownerOf(operation.id)) : {};
