// What was approved is what is sent. A waiting write goes through `authorize` again when it is stored, after every change
// of configuration, when a person approves it, and in the transaction that claims it for sending. A built-in's write does so
// once more after its last guard.

import { authorize, rulesFor, whyCallerIsBarred, whyConnectionIsBlocked } from "../access/index.ts";
import { grantKey } from "../catalog/grants.ts";
import { findTiedProvider } from "../catalog/providers.ts";
import { createSnapshots, referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import { findSubject, type Subject } from "../catalog/subject.ts";
import { hasActiveToken } from "../identity/actors.ts";
import type { PreparedRequest } from "../kinds/requests.ts";
import type { Refusal } from "../platform/errors.ts";
import type { Db } from "../platform/store/store.ts";
import { whyPolicyLapsed } from "./policy.ts";
import { withRecords } from "./records.ts";
import type { Locked, WriteServices } from "./services.ts";
import { moveWrite } from "./states.ts";
import { loadContents } from "./store/contents.ts";
import { findWrite, type WriteHead, waitingWrites } from "./store/queries.ts";

type Rechecked = Pick<WriteHead, "id" | "caller" | "connectionId" | "operationName" | "target" | "referenceState">;

export interface Checking extends Pick<Locked, "tx" | "snapshot" | "secrets" | "publicUrl" | "tokens"> {
  /** A configuration under which every waiting write has passed the route rule. */
  passedIn?: Snapshot | undefined;
}

/** Loads what `authorize` needs to know about a stored write. */
export async function loadFacts(
  { tx, snapshot, publicUrl, tokens }: Checking,
  { caller, connectionId, operationName }: Pick<Rechecked, "caller" | "connectionId" | "operationName">,
) {
  const connection = snapshot.connectionsById.get(connectionId);
  const named = {
    connection,
    operationName,
    reference: referenceOf(snapshot, { connectionId, operation: operationName }),
  };
  const subject = await findSubject(tx, snapshot, named, rulesFor(caller));
  const tokenIsActive = tokens.get(caller.actor.tokenId) ?? (await hasActiveToken(tx, caller.actor));
  tokens.set(caller.actor.tokenId, tokenIsActive);
  return { caller, subject, publicUrl, tokenIsActive };
}

/** Whether the route rule applies to the operation, and could give another answer than it did under `passedIn`. */
function mayRouteRuleRefuse({ connection, operation }: Subject, passedIn: Snapshot | undefined): boolean {
  if (!connection || !operation || !findTiedProvider(connection)) return false;
  const before = passedIn?.connectionsById.get(connection.id);
  return (
    !before ||
    before.provider !== connection.provider ||
    findTiedProvider(before) !== findTiedProvider(connection) ||
    passedIn?.enabled.get(grantKey({ connectionId: connection.id, operation: operation.name }))?.money !==
      operation.money
  );
}

/** Why the write can never be sent as it is, if it cannot. Pass `known` if the request is at hand, or is not stored yet. */
export async function cancellationReason(
  locked: Checking,
  write: Rechecked,
  known?: PreparedRequest,
): Promise<Refusal> {
  const { tx, snapshot, secrets, passedIn } = locked;
  const facts = await loadFacts(locked, write);
  // A request may be megabytes long, and only the route rule reads it.
  const stored = !known && mayRouteRuleRefuse(facts.subject, passedIn) && (await findWrite(tx, snapshot, write.id));
  const request = stored ? (await loadContents(tx, secrets, stored)).request : known;
  const { target, referenceState: references } = write;
  return authorize(snapshot, { ...facts, stage: "waiting", target, request, references }).refusal;
}

/** Why the write cannot be approved or sent for now, although it may go on waiting. */
export const blockingReason = (snapshot: Snapshot, write: WriteHead): Refusal =>
  whyConnectionIsBlocked(snapshot.connectionsById.get(write.connectionId), write.caller) ??
  whyPolicyLapsed(snapshot, write);

/** Checks a waiting write again. If it may not be sent, this cancels it or returns it to `pending`, and returns why. */
export async function recheck(locked: Locked & Checking, write: WriteHead): Promise<Refusal> {
  const cancellation = await cancellationReason(locked, write);
  const refusal = cancellation ?? blockingReason(locked.snapshot, write);
  const next = cancellation ? "cancelled" : "pending";
  if (refusal && write.status !== next)
    await moveWrite(locked, write, next, { reason: refusal.message, detail: { code: refusal.code } });
  return refusal;
}

/** Newest first, because stopping a write also moves the later writes of its run, which must be dealt with by then. */
const waitingNewestFirst = async (tx: Db, orgId: string) => (await waitingWrites(tx, orgId)).reverse();

export async function recheckWaitingWrites(locked: Locked & Checking): Promise<void> {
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
  await withRecords(tx, services.jobs, async (records) => {
    for (const write of waiting) {
      const refusal = whyCallerIsBarred(snapshot, write.caller);
      const move = refusal && { reason: refusal.message, detail: { code: refusal.code } };
      if (move) await moveWrite({ ...services, tx, snapshot, records }, write, "cancelled", move);
    }
  });
}
