// A read can fail on every call while the rest of its connection works: its path has gone, or its permission. That is
// kept with the operation until a call works, so that what depends on it can be warned.

import { signOfError } from "../../catalog/health.ts";
import { findOperation, updateOperation } from "../../catalog/operations.ts";
import { readProofInput } from "../../catalog/proof-input.ts";
import { whileLocked } from "../../identity/organizations.ts";
import type { CountersignError } from "../../platform/errors.ts";
import { digestOf } from "../../platform/json.ts";
import type { Observation, WatchServices } from "./observation.ts";

/** How many failures in a row it takes. The proof's input has worked before, and another may name a record that never was. */
const FAILURES_IN_A_ROW = { probe: 1, provedInput: 3, otherInput: 5 };

/** The system blames the input, or asks for patience. */
const NO_FAULT_OF_THE_OPERATION: unknown[] = [400, 409, 422, 429];

/** A rejected credential and an unreachable system are faults of the whole connection, and show in its health. */
function isOwnFault(error: CountersignError): boolean {
  const kind = signOfError(error)?.kind;
  if (kind === undefined || kind === "needs_sign_in" || kind === "unreachable") return false;
  return !NO_FAULT_OF_THE_OPERATION.includes(error.data.status);
}

function failuresNeeded({ secrets }: WatchServices, { operation, rules, input }: Observation): number {
  if (digestOf(input) !== digestOf(readProofInput(secrets, operation))) return FAILURES_IN_A_ROW.otherInput;
  return rules.establishesFields ? FAILURES_IN_A_ROW.provedInput : FAILURES_IN_A_ROW.probe;
}

function record({ store }: WatchServices, { orgId, operation }: Observation, failure: string | null): Promise<void> {
  return whileLocked(store, orgId, { raiseRevision: true }, async (tx) => {
    const now = await findOperation(tx, operation.connectionId, operation.name);
    if (now?.id === operation.id && now.version === operation.version) await updateOperation(tx, now.id, { failure });
  });
}

/** Takes each Live answer. Each node counts the failures that it has seen itself. */
export function watchFailures(services: WatchServices): (observed: Observation) => Promise<void> | undefined {
  const inARow = new Map<string, number>();
  return (observed) => {
    const { operation, outcome } = observed;
    if (outcome.status === "succeeded") {
      inARow.delete(operation.id);
      return operation.failure === null ? undefined : record(services, observed, null);
    }
    const isWatched = operation.class === "read" && operation.state === "enabled" && operation.failure === null;
    if (!isWatched || !isOwnFault(outcome.error)) return undefined;
    const failures = (inARow.get(operation.id) ?? 0) + 1;
    inARow.set(operation.id, failures);
    if (failures < failuresNeeded(services, observed)) return undefined;
    inARow.delete(operation.id);
    return record(services, observed, outcome.error.message);
  };
}
