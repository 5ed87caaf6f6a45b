// What was approved is what is sent. The same questions are put to a waiting write when it is held, after every change
// of configuration, when a person approves it, and last in the transaction that claims it for sending.

import type { Endpoint } from "../catalog/endpoints.ts";
import type { Operation } from "../catalog/operations.ts";
import { tieOf } from "../catalog/providers.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import { CountersignError } from "../platform/errors.ts";
import { openContents } from "../writes/contents.ts";
import { policyLapse } from "../writes/policy.ts";
import { findWrite, type WriteHead, waitingWrites } from "../writes/queries.ts";
import { type Locked, moveWrite } from "../writes/states.ts";
import type { Caller, WriteTarget } from "../writes/write.ts";
import { notOffered, offersOf, stillCovers } from "./offered.ts";
import { currentTarget } from "./prepared.ts";
import {
  accessLevelAllows,
  accountIsConfirmed,
  connectionIsOn,
  findSubject,
  grantFor,
  isSignedIn,
  operationIsEnabled,
  type Refusal,
  type Subject,
  tokenStillHolds,
} from "./questions.ts";
import { routingOf } from "./route-rule.ts";

type Asked = Pick<WriteHead, "id" | "caller" | "connectionId" | "operationName" | "target">;

export function targetIsUnchanged(then: WriteTarget, endpoint: Endpoint | null, operation: Operation): Refusal {
  const changed = (what: string) => new CountersignError("target_changed", `${what} after this was asked for.`);
  if (!endpoint) return changed("The Test environment was removed");
  const now = currentTarget(endpoint, operation);
  if (then.address !== now.address || then.endpointId !== now.endpointId)
    return changed("The connection's address changed");
  if (then.accountVersion !== now.accountVersion)
    return changed("The connection got a new credential, account or fixed parameters");
  const same = then.operationRowId === now.operationRowId && then.operationVersion === now.operationVersion;
  return same ? undefined : changed("The operation was redefined or revoked");
}

export function subjectOf({ tx, snapshot }: Locked, { caller, connectionId, operationName }: Asked): Promise<Subject> {
  const reference = referenceOf(snapshot, { connectionId, operation: operationName });
  return findSubject(tx, snapshot, caller, {
    connection: snapshot.connectionsById.get(connectionId),
    reference,
    operationName,
  });
}

function isStillOffered(snapshot: Snapshot, caller: Caller, subject: Subject): Refusal {
  const offers = offersOf(snapshot, caller, grantFor(subject), subject.reference);
  if (offers instanceof CountersignError) return offers;
  if (offers.length === 0 || stillCovers(offers, caller.terms)) return undefined;
  return notOffered(`The terms on which ${subject.reference} is offered changed after this was asked for.`);
}

/** Its connection may have been tied to a provider, or its operation marked as money, while it waited. */
async function isStillOnRoute(
  { tx, snapshot, secrets }: Locked,
  { id }: Asked,
  { connection, operation }: Subject,
): Promise<Refusal> {
  const write = connection && tieOf(connection) && (await findWrite(tx, snapshot, id));
  return write && operation
    ? routingOf(snapshot, "", { connection, operation, request: openContents(secrets, write).request }).refusal
    : undefined;
}

/** Why a write can never be sent as it is. */
export async function askAgain(locked: Locked, write: Asked): Promise<Refusal> {
  const subject = await subjectOf(locked, write);
  const { connection, operation } = subject;
  const { actor, environment = "live" } = write.caller;
  return (
    (await tokenStillHolds(locked.tx, actor)) ??
    operationIsEnabled(subject) ??
    accessLevelAllows(subject) ??
    isStillOffered(locked.snapshot, write.caller, subject) ??
    (connection && operation && targetIsUnchanged(write.target, connection[environment], operation)) ??
    (await isStillOnRoute(locked, write, subject))
  );
}

/** Why a write cannot be sent just now. It goes on waiting. */
export function pauseOf({ connectionsById }: Snapshot, { connectionId, caller: { environment } }: Asked): Refusal {
  const connection = connectionsById.get(connectionId);
  return (
    connection &&
    (connectionIsOn(connection) ?? isSignedIn(connection, environment) ?? accountIsConfirmed(connection, environment))
  );
}

/** Why a write that was approved must wait again. */
export const holdUpOf = (snapshot: Snapshot, write: WriteHead): Refusal =>
  pauseOf(snapshot, write) ?? policyLapse(snapshot, write);

/** Asks again, and acts on a no: the write is cancelled, or goes back to wait. */
export async function review(locked: Locked, write: WriteHead): Promise<Refusal> {
  const ended = await askAgain(locked, write);
  const refusal = ended ?? holdUpOf(locked.snapshot, write);
  const next = ended ? "cancelled" : "pending";
  if (refusal && write.status !== next)
    await moveWrite(locked, write, next, { reason: refusal.message, detail: { code: refusal.code } });
  return refusal;
}

export async function reviewWaiting(locked: Locked): Promise<void> {
  // Last first: stopping a write moves the later ones of its run, and those have then been dealt with already.
  for (const write of (await waitingWrites(locked.tx, locked.snapshot.orgId)).reverse()) await review(locked, write);
}
