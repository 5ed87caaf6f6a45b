// Only a signed-in person decides, one decision wins, and an approval counts only for the digest that it names.

import { setTimeout as sleep } from "node:timers/promises";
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
import { earlierUnsentMessage, findEarlierUnderWay, runsFollowing, stopsItsRun } from "../order.ts";
import { currentMarks } from "../policy.ts";
import { recheck, recheckWaitingWrites } from "../recheck.ts";
import { listDuplicates, repeatedAmong, repeatRequired } from "../repeats/duplicates.ts";
import { whyRecordIsUnsettled } from "../repeats/risk.ts";
import { dispatch } from "../send/dispatch.ts";
import { type Locked, underLock, type WriteServices } from "../services.ts";
import { canMove, HANDOVER_SECONDS, moveWrite } from "../states.ts";
import { findHeads, findWrite, getWrite, noSuchWrite, type WriteHead } from "../store/queries.ts";
import { expireIfDue } from "../sweep.ts";
import { type PersonDecision, type Status, signedBy, UNDER_WAY, type Write } from "../write.ts";
import { type Decider, whyCannotApprove, whyCannotDecide } from "./deciders.ts";

const POLL_MS = 100;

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
interface Batch {
  id: string;
  locked: Locked;
  snapshots: Snapshots;
  person: Person;
  decision: PersonDecision;
  /** By run: a write of this batch that is not going to be sent. The run's later writes are then left waiting. */
  unsentByRun: Map<string | null, WriteHead>;
  /** The writes to send now. */
  approved: Write[];
}

/** Records the decision and sends the approved writes. Returns the refusal for each write that could not be decided. */
export async function decideWrites(
  services: WriteServices,
  { orgId, person }: Decider,
  writes: SeenWrite[],
  { verdict, reason }: Pick<PersonDecision, "verdict" | "reason">,
): Promise<Map<SeenWrite, CountersignError>> {
  const { snapshots } = services;
  const connections = verdict === "approved" ? (await snapshots.current(orgId)).connectionsById.values() : [];
  for (const connection of connections)
    if (isAccountCheckDue(connection)) await checkAccount(services, connection).catch(asFailure);

  const approved: Write[] = [];
  const refusals = await underLock(services, orgId, (locked) => {
    // The decision is signed under the lock, so that the times of decisions are in their true order.
    const decision = { ...signedBy(person, reason), verdict };
    return decideInOrder(
      { id: newId("batch"), locked, snapshots, person, decision, unsentByRun: new Map(), approved },
      writes,
    );
  });
  await dispatch(services, approved);
  await waitForAttempts(services, approved);
  return refusals;
}

/** Decides in the order of the calls, so that the first of two identical payments is the one that is sent. */
async function decideInOrder(batch: Batch, writes: SeenWrite[]): Promise<Map<SeenWrite, CountersignError>> {
  const { tx, snapshot } = batch.locked;
  const ids = writes.map(({ writeId }) => writeId);
  const positions = new Map((await findHeads(tx, snapshot.orgId, ids)).map(({ id, seq }) => [id, seq]));
  const refusals = new Map<SeenWrite, CountersignError>();
  for (const seen of writes.toSorted((a, b) => (positions.get(a.writeId) ?? 0) - (positions.get(b.writeId) ?? 0))) {
    const refusal = await decideOne(batch, seen);
    if (!refusal) continue;
    refusals.set(seen, refusal);
    const [write] = await findHeads(tx, snapshot.orgId, [seen.writeId]);
    if (!write || !stopsItsRun(write.status)) continue;
    for (const { runId } of await runsFollowing(tx, write))
      if (!batch.unsentByRun.has(runId)) batch.unsentByRun.set(runId, write);
  }
  return refusals;
}

function alreadyDecided(status: Status): CountersignError {
  const message = `This write is already ${status}, so your decision was not recorded.`;
  return new CountersignError("already_decided", message, { status });
}

/** Returns a refusal instead of throwing it, so that an expiry or a cancellation found on the way is still committed. */
async function decideOne(batch: Batch, seen: SeenWrite): Promise<Refusal> {
  const { locked, person, decision } = batch;
  const write = await findWrite(locked.tx, locked.snapshot, seen.writeId);
  if (!write) return noSuchWrite(seen.writeId);
  const refusal = whyCannotDecide(locked.snapshot, person, write);
  if (refusal) return refusal;
  if (!canMove(write.status, decision.verdict)) return alreadyDecided(write.status);
  if (write.status === "pending" && (await expireIfDue(locked, write))) return alreadyDecided("expired");
  if (decision.verdict === "approved") return approveOne(batch, write, seen);

  await moveWrite(locked, write, decision.verdict, {
    actor: actorOf(person),
    changes: { decision, batchId: batch.id },
    detail: { digest: write.digest, reason: decision.reason },
  });
  if (write.decision?.by === "policy") await setAlwaysAsk(batch, write);
  return undefined;
}

async function approveOne(batch: Batch, write: Write, { digest, repeat, repeatOf }: SeenWrite): Promise<Refusal> {
  const { locked, person, decision } = batch;
  const { tx, snapshot, limits } = locked;
  if (digest !== write.digest) {
    const message = "This is not the request that you saw. Reload the write and read it again.";
    return new CountersignError("digest_mismatch", message);
  }
  const refusal =
    whyCannotApprove(snapshot, limits, person, write) ??
    (await recheck(locked, write)) ??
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
  const delayedUntil = earlier?.status === "approved" && earlier.batchId !== batch.id ? (earlier.deadline ?? 0) : 0;
  const isDelayed = delayedUntil > secondsFromNow(HANDOVER_SECONDS);
  await moveWrite(locked, write, "approved", {
    actor: actorOf(person),
    changes: {
      decision: isRepeat ? { ...decision, repeat: true } : decision,
      batchId: isDelayed ? newId("batch") : batch.id,
    },
    detail: { digest: write.digest, reason: decision.reason, repeat: isRepeat || undefined },
    ...(isDelayed && {
      deadline: delayedUntil,
      reason: `It is sent after an earlier write of its run (${earlier?.id}), which waits for the policy's delay.`,
    }),
  });
  if (!isDelayed) batch.approved.push({ ...write, batchId: batch.id });
  return undefined;
}

/** After a person revokes a policy's approval, the policy must not approve the next such write, or send a delayed one. */
async function setAlwaysAsk({ locked, snapshots, person }: Batch, { id: writeId, connectionId, operationName }: Write) {
  const { tx, snapshot } = locked;
  const grant = { connectionId, operation: operationName };
  const operation = snapshot.enabled.get(grantKey(grant));
  if (!operation || operation.alwaysAsk) return;
  const revision = await lockOrganization(tx, snapshot.orgId, { raiseRevision: true });
  await updateOperation(tx, operation.id, { alwaysAsk: true });
  const log = changeLogger(tx, snapshot.orgId, actorOf(person));
  await log("operation.approval", referenceOf(snapshot, grant), { alwaysAsk: true, writeId });
  await recheckWaitingWrites({ ...locked, snapshot: await snapshots.within(tx, snapshot.orgId, revision) });
}

/** A background sweep may have taken over a write, which is then still being sent when our own dispatch returns. */
async function waitForAttempts({ store, limits }: WriteServices, writes: Write[]): Promise<void> {
  for (const write of writes) {
    const giveUpAt = secondsFromNow(limits.upstreamSeconds);
    while (UNDER_WAY.includes((await getWrite(store.db, write, write.id)).status)) {
      if (Date.now() > giveUpAt) return;
      await sleep(POLL_MS);
    }
  }
}
