// What was approved is what is sent. A waiting write goes through `authorize` again when it is stored, after every change
// of configuration, when a person approves it, and in the transaction that claims it for sending. A built-in's write does so
// once more after its last guard.

import { authorize, rulesFor, whyCallerIsBarred, whyConnectionIsBlocked } from "../access/index.ts";
import { findTiedProvider } from "../catalog/providers.ts";
import { createSnapshots, referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import { findSubject } from "../catalog/subject.ts";
import { hasActiveToken } from "../identity/actors.ts";
import type { PreparedRequest } from "../kinds/requests.ts";
import type { Refusal } from "../platform/errors.ts";
import type { Db } from "../platform/store/store.ts";
import { whyPolicyLapsed } from "./policy.ts";
import type { Locked, WriteServices } from "./services.ts";
import { moveWrite } from "./states.ts";
import { openContents } from "./store/contents.ts";
import { findWrite, type WriteHead, waitingWrites } from "./store/queries.ts";

type Rechecked = Pick<WriteHead, "id" | "caller" | "connectionId" | "operationName" | "target">;

/** Loads what `authorize` needs to know about a stored write. */
export async function loadFacts(
  { tx, snapshot, publicUrl }: Locked,
  { caller, connectionId, operationName }: Rechecked,
) {
  const connection = snapshot.connectionsById.get(connectionId);
  const named = {
    connection,
    operationName,
    reference: referenceOf(snapshot, { connectionId, operation: operationName }),
  };
  const subject = await findSubject(tx, snapshot, named, rulesFor(caller));
  return { caller, subject, publicUrl, tokenIsActive: await hasActiveToken(tx, caller.actor) };
}

/** Why the write can never be sent as it is, if it cannot. Pass `unsaved` if the request is not in the store yet. */
export async function cancellationReason(
  locked: Locked,
  write: Rechecked,
  unsaved?: PreparedRequest,
): Promise<Refusal> {
  const { tx, snapshot, secrets } = locked;
  const facts = await loadFacts(locked, write);
  // A request may be megabytes long, so it is loaded only if the route rule applies to it.
  const { connection } = facts.subject;
  const stored =
    !unsaved && connection && findTiedProvider(connection) ? await findWrite(tx, snapshot, write.id) : undefined;
  const request = stored ? openContents(secrets, stored).request : unsaved;
  return authorize(snapshot, { ...facts, stage: "waiting", target: write.target, request }).refusal;
}

/** Why the write cannot be approved or sent for now, although it may go on waiting. */
export const blockingReason = (snapshot: Snapshot, write: WriteHead): Refusal =>
  whyConnectionIsBlocked(snapshot.connectionsById.get(write.connectionId), write.caller) ??
  whyPolicyLapsed(snapshot, write);

/** Checks a waiting write again. If it may not be sent, this cancels it or returns it to `pending`, and returns why. */
export async function recheck(locked: Locked, write: WriteHead): Promise<Refusal> {
  const cancellation = await cancellationReason(locked, write);
  const refusal = cancellation ?? blockingReason(locked.snapshot, write);
  const next = cancellation ? "cancelled" : "pending";
  if (refusal && write.status !== next)
    await moveWrite(locked, write, next, { reason: refusal.message, detail: { code: refusal.code } });
  return refusal;
}

/** Newest first, because stopping a write also moves the later writes of its run, which must be dealt with by then. */
const waitingNewestFirst = async (tx: Db, orgId: string) => (await waitingWrites(tx, orgId)).reverse();

export async function recheckWaitingWrites(locked: Locked): Promise<void> {
  for (const write of await waitingNewestFirst(locked.tx, locked.snapshot.orgId)) await recheck(locked, write);
}

/** Cancels the writes of callers who have lost access. For the command line, which has no key to decrypt a write with. */
export async function cancelWritesThatLostAccess(
  tx: Db,
  services: Pick<WriteServices, "jobs" | "limits">,
  orgId: string,
) {
  const waiting = await waitingNewestFirst(tx, orgId);
  if (waiting.length === 0) return;
  const snapshot = await createSnapshots(tx).current(orgId);
  for (const write of waiting) {
    const refusal = whyCallerIsBarred(snapshot, write.caller);
    const move = refusal && { reason: refusal.message, detail: { code: refusal.code } };
    if (move) await moveWrite({ ...services, tx, snapshot }, write, "cancelled", move);
  }
}
