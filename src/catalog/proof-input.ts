// The input that proved an operation is stored for probes, tests and exports. For a write it is data that was really
// sent, so it is encrypted like a write's contents.
import type { JsonObject } from "../platform/json.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Operation } from "./operations.ts";

const ownerOf = (operationRowId: string) => `proof of ${operationRowId}`;

export const sealProofInput = (secrets: Secrets, operationRowId: string, input: JsonObject): string =>
  secrets.seal(input, ownerOf(operationRowId));

/** Decrypts the input of an operation's proof. Returns an empty input if the operation has no proof. */
export const readProofInput = (
  secrets: Secrets,
  operation: Pick<Operation, "id" | "sealedProofInput"> | undefined,
): JsonObject =>
  operation?.sealedProofInput ? secrets.open<JsonObject>(operation.sealedProofInput, ownerOf(operation.id)) : {};
