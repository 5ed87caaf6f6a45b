// What was approved is what is sent. The same questions are put to a waiting write when it is held, after every change
// of configuration, when a person approves it, and last in the transaction that claims it for sending.
import { referenceOf } from "../catalog/snapshot.ts";
import { isTokenActive } from "../identity/tokens.ts";
import { CountersignError } from "../platform/errors.ts";
import { type WriteHead, waitingWrites } from "../writes/queries.ts";
import { type Locked, moveWrite } from "../writes/states.ts";
import type { WriteTarget } from "../writes/write.ts";
import { currentTarget } from "./prepared.ts";
import {
  connectionIsOn,
  findSubject,
  isOffered,
  notOffered,
  operationIsEnabled,
  type Refusal,
  type Subject,
} from "./questions.ts";

type Asked = Pick<WriteHead, "caller" | "connectionId" | "operationName" | "target">;

export function targetIsUnchanged(then: WriteTarget, now: WriteTarget): Refusal {
  const changed = (what: string) => new CountersignError("target_changed", `${what} after this was asked for.`);
  if (then.address !== now.address) return changed("The connection's address changed");
  if (then.credentialVersion !== now.credentialVersion) return changed("The connection got a new credential");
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

export async function askAgain(locked: Locked, write: Asked): Promise<Refusal> {
  const subject = await subjectOf(locked, write);
  const { connection, operation } = subject;
  const { tokenId } = write.caller.actor;
  const tokenEnded = tokenId !== undefined && !(await isTokenActive(locked.tx, tokenId));
  return (
    operationIsEnabled(subject) ??
    isOffered(locked.snapshot, write.caller, subject) ??
    (tokenEnded
      ? notOffered("The token that asked for this was revoked or has expired. Its agent can ask again with another.")
      : undefined) ??
    (connection && operation && targetIsUnchanged(write.target, currentTarget(connection, operation))) ??
    // Last, because this refusal only pauses a write, and any of the others ends it.
    connectionIsOn(connection)
  );
}

/** Asks again, and acts on a no: a disabled connection sends the write back to wait, and anything else cancels it. */
export async function review(locked: Locked, write: WriteHead): Promise<Refusal> {
  const refusal = await askAgain(locked, write);
  const next = refusal?.code === "connection_disabled" ? "pending" : "cancelled";
  if (refusal && write.status !== next)
    await moveWrite(locked, write, next, { reason: refusal.message, detail: { code: refusal.code } });
  return refusal;
}

export async function reviewWaiting(locked: Locked): Promise<void> {
  // Last first: stopping a write moves the later ones of its run, and those have then been dealt with already.
  for (const write of (await waitingWrites(locked.tx, locked.snapshot.orgId)).reverse()) await review(locked, write);
}
