// A read can fail on every call while the rest of its connection works, because its path or its permission is gone. The
// failure is stored on the operation until a call succeeds, so that the resources which depend on it show a warning.

import { signalOfError } from "../../catalog/health.ts";
import { findOperation, updateOperation } from "../../catalog/operations.ts";
import { readProofInput } from "../../catalog/proof-input.ts";
import { whileLocked } from "../../identity/organizations.ts";
import type { CountersignError } from "../../platform/errors.ts";
import { digestOf } from "../../platform/json.ts";
import type { Secrets } from "../../platform/secrets.ts";
import type { Store } from "../../platform/store/store.ts";
import type { Observation, WatchServices } from "./observation.ts";

/**
 * How many consecutive failures mark a read as failing. The proof's input has worked before, so it needs fewer than
 * another input, which may name a record that never existed.
 */
const FAILURES_IN_A_ROW = { probe: 1, provedInput: 3, otherInput: 5 };

/** These statuses blame the input or a rate limit, and not the operation. */
const IGNORED_STATUSES: unknown[] = [400, 409, 422, 429];

/** A rejected credential and an unreachable system are faults of the whole connection, and show in its health. */
function isOperationFault(error: CountersignError): boolean {
  const kind = signalOfError(error)?.kind;
  if (kind === undefined || kind === "needs_sign_in" || kind === "unreachable") return false;
  return !IGNORED_STATUSES.includes(error.data.status);
}

function failuresNeeded(secrets: Secrets, { operation, rules, input }: Observation): number {
  if (digestOf(input) !== digestOf(readProofInput(secrets, operation))) return FAILURES_IN_A_ROW.otherInput;
  return rules.establishesFields ? FAILURES_IN_A_ROW.provedInput : FAILURES_IN_A_ROW.probe;
}

function saveFailure(store: Store, { orgId, operation }: Observation, failure: string | null): Promise<void> {
  return whileLocked(store, orgId, { raiseRevision: true }, async (tx) => {
    const current = await findOperation(tx, operation.connectionId, operation.name);
    if (current?.id === operation.id && current.version === operation.version)
      await updateOperation(tx, current.id, { failure });
  });
}

/** Returns a function to call with each Live outcome. Each node counts only the failures that it has seen itself. */
export function createFailureWatcher(services: WatchServices): (observed: Observation) => Promise<void> | undefined {
  const inARow = new Map<string, number>();
  return (observed) => {
    const { operation, outcome } = observed;
    if (outcome.status === "succeeded") {
      inARow.delete(operation.id);
      return operation.failure === null ? undefined : saveFailure(services.store, observed, null);
    }
    const isWatched = operation.class === "read" && operation.state === "enabled" && operation.failure === null;
    if (!isWatched || !isOperationFault(outcome.error)) return undefined;
    const failures = (inARow.get(operation.id) ?? 0) + 1;
    inARow.set(operation.id, failures);
    if (failures < failuresNeeded(services.secrets, observed)) return undefined;
    inARow.delete(operation.id);
    return saveFailure(services.store, observed, outcome.error.message);
  };
}
