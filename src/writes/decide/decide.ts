// Only a signed-in person decides, one decision wins, and an approval counts only for the digest that it names.

import { setImmediate } from "node:timers/promises";
import { grantKey } from "../../catalog/grants.ts";
import { updateOperation } from "../../catalog/operations.ts";
import { referenceOf, type Snapshots } from "../../catalog/snapshot.ts";
import { lockOrganization } from "../../identity/organizations.ts";
import { actorOf, type Person } from "../../identity/principal.ts";
import { changeLogger } from "../../log/changes.ts";
import { CountersignError, type Refusal } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { asFailure, checkAccount, isAccountCheckDue } from "../../upstream/index.ts";
import { whySourceIsStalled } from "../chains/sources.ts";
import { earlierUnsentMessage, findEarlierUnderWay, runsFollowing, STOPS_ITS_RUN, stopsItsRun } from "../order.ts";
import { currentMarks } from "../policy.ts";
import { recheck, recheckWaitingWrites } from "../recheck.ts";
import { listDuplicates, repeatedAmong, repeatRequired } from "../repeats/duplicates.ts";
import { whyRecordIsUnsettled } from "../repeats/risk.ts";
import { dispatch, logDispatchError } from "../send/dispatch.ts";
import { type Locked, sliceTimer, underLock, type WriteServices } from "../services.ts";
import { canMove, HANDOVER_SECONDS, moveWrite } from "../states.ts";
import { saveBatch } from "../store/batches.ts";
import { findHead, findPositions, noSuchWrite, type WriteHead } from "../store/queries.ts";
import { expireIfDue } from "../sweep.ts";
import { type PersonDecision, type Status, signedBy } from "../write.ts";
import { headsInBatch, waitForBatch } from "./batch.ts";
import { type Decider, oneDecisionAtATime, whyCannotApprove, whyCannotDecide } from "./deciders.ts";

/** A write as the person saw it. */
export interface SeenWrite {
  writeId: string;
  digest?: string | undefined;
  /** The person means to repeat an identical money write. */
  repeat?: boolean | undefined;
  /** The identical writes that the person was shown. */
  repeatOf?: string[] | undefined;
}

/** One person's decision on one or more writes, while it is being recorded. */
interface Deciding {
  batchId: string;
  snapshots: Snapshots;
  person: Person;
  /** By run: a write of this decision that is not going to be sent. The run's later writes are then left waiting. */
  unsentByRun: Map<string | null, WriteHead>;
  /** The writes to send now. */
  approved: WriteHead[];
  /** The batches of the approved writes that must wait for a policy's delay, and so have one each. */
  delayedBatchIds: string[];
  refusals: Map<SeenWrite, CountersignError>;
}

/** A decision inside one of its transactions. */
type Batch = Deciding & { locked: Locked; decision: PersonDecision };

type Verdict = Pick<PersonDecision, "verdict" | "reason">;

/** Records the decision and sends the approved writes. Unless `wait` is false, it resolves after their attempts. */
export async function decideWrites(
  services: WriteServices,
  { orgId, person }: Decider,
  writes: SeenWrite[],
  { wait = true, ...verdict }: Verdict & { wait?: boolean | undefined },
): Promise<Pick<Deciding, "batchId" | "approved" | "refusals">> {
  const { snapshots } = services;
  const connections = verdict.verdict === "approved" ? (await snapshots.current(orgId)).connectionsById.values() : [];
  for (const connection of connections)
    if (isAccountCheckDue(connection)) await checkAccount(services, connection).catch(asFailure);

  const deciding: Deciding = {
    ...{ batchId: newId("batch"), snapshots, person },
    ...{ unsentByRun: new Map(), approved: [], delayedBatchIds: [], refusals: new Map() },
  };
  await oneDecisionAtATime(orgId, () => decideInOrder(services, orgId, deciding, writes, verdict));
  const sending = dispatch(services, deciding.approved);
  if (!wait) sending.catch(logDispatchError);
  else if (deciding.approved.length > 0) await sending.then(() => waitForBatch(services, orgId, deciding.batchId));
  return deciding;
}

/**
 * Decides in the order of the calls, so that the first of two identical payments is the one that is sent. If the decision is
 * cut off between two transactions, the later writes are left waiting.
 */
async function decideInOrder(
  services: WriteServices,
  orgId: string,
  deciding: Deciding,
  writes: SeenWrite[],
  { verdict, reason }: Verdict,
) {
  const ids = writes.map(({ writeId }) => writeId);
  const positions = await findPositions(services.store.db, orgId, ids);
  const left = writes.toSorted((a, b) => (positions.get(a.writeId) ?? 0) - (positions.get(b.writeId) ?? 0));
  // Refusing a write cancels those that refer to it, so their own refusals are recorded first.
  if (verdict === "refused") left.reverse();
  let decision: PersonDecision | undefined;

  async function decideSome(locked: Locked) {
    const isSliceOver = sliceTimer(services.store);
    // Since the last transaction, a change of configuration may have stopped a write that was already approved.
    for (const batchId of decision?.verdict === "approved" ? [deciding.batchId, ...deciding.delayedBatchIds] : [])
      for (const write of await headsInBatch(locked.tx, orgId, batchId, STOPS_ITS_RUN))
        await noteUnsent(locked, deciding, write);
    // The decision is signed under the lock, so that the times of decisions are in their true order.
    decision ??= { ...signedBy(deciding.person, reason), verdict };
    const batch = { ...deciding, locked, decision };
    for (let seen = left.shift(); seen; seen = isSliceOver() ? undefined : left.shift()) {
      const refusal = await decideOne(batch, seen);
      if (!refusal) continue;
      deciding.refusals.set(seen, refusal);
      const write = await findHead(locked.tx, { orgId, id: seen.writeId });
      if (write && stopsItsRun(write.status)) await noteUnsent(locked, deciding, write);
    }
    const total = deciding.approved.length;
    const approval = { approvedBy: decision.name, approvedAt: Date.parse(decision.at) };
    if (total > 0) await saveBatch(locked.tx, { id: deciding.batchId, orgId, ...approval, total });
  }

  await underLock(services, orgId, decideSome);
  while (left.length > 0) await setImmediate().then(() => underLock(services, orgId, decideSome));
}

async function noteUnsent({ tx }: Locked, { unsentByRun }: Deciding, write: WriteHead): Promise<void> {
  for (const { runId } of await runsFollowing(tx, write)) if (!unsentByRun.has(runId)) unsentByRun.set(runId, write);
}

function alreadyDecided(status: Status, decision?: WriteHead["decision"]): CountersignError {
  const first = decision
    ? ` ${decision.by === "policy" ? "The policy " : ""}${decision.name} ${decision.verdict} it first.`
    : "";
  const message = `This write is already ${status}, so your decision had no effect.${first}`;
  const decided = decision?.by === "person" && { decidedBy: decision.name, verdict: decision.verdict };
  return new CountersignError("already_decided", message, { status, ...decided });
}

/** Returns a refusal instead of throwing it, so that an expiry or a cancellation found on the way is still committed. */
async function decideOne(batch: Batch, seen: SeenWrite): Promise<Refusal> {
  const { locked, person, decision } = batch;
  const write = await findHead(locked.tx, { orgId: locked.snapshot.orgId, id: seen.writeId });
  if (!write) return noSuchWrite(seen.writeId);
  const refusal = whyCannotDecide(locked.snapshot, person, write);
  if (refusal) return refusal;
  if (!canMove(write.status, decision.verdict)) return alreadyDecided(write.status, write.decision);
  if (write.status === "pending" && (await expireIfDue(locked, write))) return alreadyDecided("expired");
  if (decision.verdict === "approved") return approveOne(batch, write, seen);

  await moveWrite(locked, write, decision.verdict, {
    actor: actorOf(person),
    changes: { decision, batchId: batch.batchId },
    detail: { digest: write.digest, reason: decision.reason },
  });
  if (write.decision?.by === "policy") await setAlwaysAsk(batch, write);
  return undefined;
}

async function approveOne(batch: Batch, write: WriteHead, { digest, repeat, repeatOf }: SeenWrite): Promise<Refusal> {
  const { locked, person, decision } = batch;
  const { tx, snapshot, limits } = locked;
  if (digest !== write.digest) {
    const message = "This is not the request that you saw. Reload the write and read it again.";
    return new CountersignError("digest_mismatch", message);
  }
  const refusal =
    whyCannotApprove(snapshot, limits, person, write) ??
    (await recheck(locked, write)) ??
    (await whySourceIsStalled(tx, write)) ??
    (await whyRecordIsUnsettled(tx, snapshot, write));
  if (refusal) return refusal;

  const repeated = currentMarks(snapshot, write).money ? repeatedAmong(await listDuplicates(tx, limits, write)) : [];
  const unconfirmed = repeat ? repeated.filter(({ writeId }) => repeatOf?.includes(writeId) === false) : repeated;
  if (unconfirmed.length > 0) return repeatRequired(unconfirmed);
  const isRepeat = repeated.length > 0;

  const unsent = batch.unsentByRun.get(write.runId);
  if (unsent) {
    const message = `${earlierUnsentMessage(unsent)} This write may depend on it, so it was left waiting.`;
    return new CountersignError("invalid_state", message, { rule: "run_order", writeId: unsent.id });
  }

  // Behind a write that the policy has delayed, this write leaves the batch, so that the others need not wait as well.
  const earlier = await findEarlierUnderWay(tx, write);
  const delayedUntil =
    earlier?.status === "approved" && earlier.batchId !== batch.batchId ? (earlier.deadline ?? 0) : 0;
  const isDelayed = delayedUntil > secondsFromNow(HANDOVER_SECONDS);
  const changes = {
    decision: isRepeat ? { ...decision, repeat: true as const } : decision,
    batchId: isDelayed ? newId("batch") : batch.batchId,
  };
  await moveWrite(locked, write, "approved", {
    actor: actorOf(person),
    changes,
    detail: { digest: write.digest, reason: decision.reason, repeat: isRepeat || undefined },
    ...(isDelayed && {
      deadline: delayedUntil,
      reason: `It is sent after an earlier write of its run (${earlier?.id}), which waits for the policy's delay.`,
    }),
  });
  if (isDelayed) batch.delayedBatchIds.push(changes.batchId);
  else batch.approved.push({ ...write, ...changes, status: "approved" });
  return undefined;
}

/** After a person revokes a policy's approval, the policy must not approve the next such write, or send a delayed one. */
async function setAlwaysAsk(
  { locked, snapshots, person }: Batch,
  { id: writeId, connectionId, operationName }: WriteHead,
) {
  const { tx, snapshot } = locked;
  const grant = { connectionId, operation: operationName };
  const operation = snapshot.enabled.get(grantKey(grant));
  if (!operation || operation.alwaysAsk) return;
  const revision = await lockOrganization(tx, snapshot.orgId, { raiseRevision: true });
  await updateOperation(tx, operation.id, { alwaysAsk: true });
  await locked.records.flushLog();
  const log = changeLogger(tx, snapshot.orgId, actorOf(person));
  await log("operation.approval", referenceOf(snapshot, grant), { alwaysAsk: true, writeId });
  await recheckWaitingWrites({ ...locked, snapshot: await snapshots.within(tx, snapshot.orgId, revision) });
}
