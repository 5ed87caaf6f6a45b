import { CountersignError, type Refusal } from "../platform/errors.ts";
import type { Endpoint } from "./endpoints.ts";
import type { Operation } from "./operations.ts";

/** The address, account and operation that a request was prepared for. An approval holds only while they stay the same. */
export interface TargetFingerprint {
  endpointId: string;
  address: string;
  accountVersion: number;
  operationRowId: string;
  operationVersion: number;
  /** The body does not meet the operation's schema, and passed only because its check is relaxed. */
  isBodyUnchecked?: true;
}

export const takeFingerprint = ({ id, address, login }: Endpoint, operation: Operation): TargetFingerprint => ({
  endpointId: id,
  address,
  accountVersion: login.accountVersion,
  operationRowId: operation.id,
  operationVersion: operation.version,
});

/** Says what has changed since the fingerprint was taken, if anything has. */
export function whyTargetChanged(before: TargetFingerprint, endpoint: Endpoint | null, operation: Operation): Refusal {
  const changed = (change: string) => new CountersignError("target_changed", `${change} after this was asked for.`);
  if (!endpoint) return changed("The Test environment was removed");
  const now = takeFingerprint(endpoint, operation);
  if (before.address !== now.address || before.endpointId !== now.endpointId)
    return changed("The connection's address changed");
  if (before.accountVersion !== now.accountVersion)
    return changed("The connection got a new credential, account or fixed parameters");
  if (before.isBodyUnchecked && operation.bodyCheck !== "relaxed")
    return changed("The body does not meet the operation's description, and the body check was made strict");
  const isSame = before.operationRowId === now.operationRowId && before.operationVersion === now.operationVersion;
  return isSame ? undefined : changed("The operation was redefined or revoked");
}

/** The error for a request that names an older version of a connection or an operation. */
export const changedSinceSeen = (name: string) =>
  new CountersignError("target_changed", `${name} has changed since you looked at it. Reload it and check it again.`);
