// Only a signed-in person decides, one decision wins, and an approval counts only for the digest that it names.

import { setTimeout as sleep } from "node:timers/promises";
import { grantKey } from "../../catalog/grants.ts";
import { updateOperation } from "../../catalog/operations.ts";
import { referenceOf } from "../../catalog/snapshot.ts";
import { checkAccount, isCheckDue } from "../../gate/account-check.ts";
import { dispatch } from "../../gate/dispatch.ts";
import { underLock } from "../../gate/gate.ts";
import { asFailure } from "../../gate/reach.ts";
import { review, reviewWaiting } from "../../gate/recheck.ts";
import { lapseIfDue } from "../../gate/sweep.ts";
import { unsettledRefusal } from "../../gate/twice.ts";
import { lockOrganization } from "../../identity/organizations.ts";
import { actorOf, type Person } from "../../identity/principal.ts";
import { CountersignError } from "../../platform/errors.ts";
import { newId } from "../../platform/ids.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { barFromApproving, barFromDeciding } from "../../writes/deciders.ts";
import { listDuplicates, repeatedAmong, repeatRequired } from "../../writes/duplicates.ts";
import { notSentBefore, runsFollowing, stopsItsRun, underWayBefore } from "../../writes/order.ts";
import { marksNow } from "../../writes/policy.ts";
import { findHeads, findWrite, getWrite, noSuchWrite, type WriteHead } from "../../writes/queries.ts";
import { canMove, HANDOVER_SECONDS, type Locked, moveWrite } from "../../writes/states.ts";
import { type PersonDecision, type Status, signedBy, type Write } from "../../writes/write.ts";
import { changeLogger, type OrgContext } from "../change.ts";

const POLL_MS = 100;

export type PersonContext = OrgContext & { principal: Person };

/** A write as the person saw it. */
export interface Seen {
  writeId: string;
  digest?: string | undefined;
  repeat?: boolean | undefined;
  /** The identical writes that they were shown. */
  repeatOf?: string[] | undefined;
}

/** One person's decision on one or many writes. */
interface Deciding {
  locked: Locked;
  context: PersonContext;
  decision: PersonDecision;
  batchId: string;
  /** By run: a write of this approval that is not going to be sent. */
  leftOut: Map<string | null, WriteHead>;
  /** The writes to send now. */
  approved: Write[];
}

const alreadyDecided = (status: Status) =>
  new CountersignError("already_decided", `This write is already ${status}. Reload it to see what happened.`, {
    status,
  });

/** So that the policy does not undo a revocation by approving the next such write. Those that it has delayed wait again. */
async function alwaysAskFor(
  locked: Locked,
  { gate, principal: person }: PersonContext,
  { id: writeId, connectionId, operationName }: Write,
) {
  const { tx, snapshot } = locked;
  const grant = { connectionId, operation: operationName };
  const operation = snapshot.enabled.get(grantKey(grant));
  if (!operation || operation.alwaysAsk) return;
  const revision = await lockOrganization(tx, snapshot.orgId, { raiseRevision: true });
  await updateOperation(tx, operation.id, { alwaysAsk: true });
  const log = changeLogger(tx, snapshot.orgId, actorOf(person));
  await log("operation.approval", referenceOf(snapshot, grant), { alwaysAsk: true, writeId });
  await reviewWaiting({ ...locked, snapshot: await gate.snapshots.within(tx, snapshot.orgId, revision) });
}

/** Tells whether it is a repeat that the person has confirmed, or gives the refusal. */
async function confirmRepeat({ tx, snapshot, limits }: Locked, write: Write, { repeat, repeatOf }: Seen) {
  const repeated = marksNow(snapshot, write).money ? repeatedAmong(await listDuplicates(tx, limits, write)) : [];
  const unseen = repeat ? repeated.filter(({ writeId }) => repeatOf?.includes(writeId) === false) : repeated;
  return unseen.length > 0 ? repeatRequired(unseen) : repeated.length > 0;
}

async function approveOne(deciding: Deciding, write: Write, seen: Seen): Promise<CountersignError | undefined> {
  const { locked, context, decision, batchId, leftOut, approved } = deciding;
  const { tx, snapshot, limits } = locked;
  if (seen.digest !== write.digest) {
    const message = "This is not the request that you saw. Reload the write and read it again.";
    return new CountersignError("digest_mismatch", message);
  }
  const refusal =
    barFromApproving(snapshot, limits, context.principal, write) ??
    (await review(locked, write)) ??
    (await unsettledRefusal(tx, snapshot, write));
  if (refusal) return refusal;
  const isRepeat = await confirmRepeat(locked, write, seen);
  if (isRepeat instanceof CountersignError) return isRepeat;
  const earlier = leftOut.get(write.runId);
  if (earlier) {
    const message = `${notSentBefore(earlier)} This one may rest on it, so it was left waiting.`;
    return new CountersignError("invalid_state", message, { rule: "run_order", writeId: earlier.id });
  }

  // Behind a write that a policy has delayed, it leaves the batch, so that the batch's other writes need not wait as well.
  const before = await underWayBefore(tx, write);
  const delayedUntil = before?.status === "approved" && before.batchId !== batchId ? (before.deadline ?? 0) : 0;
  const isHeldBack = delayedUntil > secondsFromNow(HANDOVER_SECONDS);
  await moveWrite(locked, write, "approved", {
    actor: actorOf(context.principal),
    changes: {
      decision: isRepeat ? { ...decision, repeat: true } : decision,
      batchId: isHeldBack ? newId("batch") : batchId,
    },
    detail: { digest: write.digest, reason: decision.reason, repeat: isRepeat || undefined },
    ...(isHeldBack && {
      deadline: delayedUntil,
      reason: `It is sent after an earlier write of its run (${before?.id}), which waits for the policy's delay.`,
    }),
  });
  if (!isHeldBack) approved.push({ ...write, batchId });
  return undefined;
}

/** Gives its refusal instead of throwing it, so that an expiry or cancellation found on the way is still committed. */
async function decideOne(deciding: Deciding, seen: Seen): Promise<CountersignError | undefined> {
  const { locked, context, decision, batchId } = deciding;
  const write = await findWrite(locked.tx, locked.snapshot, seen.writeId);
  if (!write) return noSuchWrite(seen.writeId);
  const barred = barFromDeciding(locked.snapshot, context.principal, write);
  if (barred) return barred;
  if (!canMove(write.status, decision.verdict)) return alreadyDecided(write.status);
  if (write.status === "pending" && (await lapseIfDue(locked, write))) return alreadyDecided("expired");
  if (decision.verdict === "approved") return approveOne(deciding, write, seen);

  await moveWrite(locked, write, decision.verdict, {
    actor: actorOf(context.principal),
    changes: { decision, batchId },
    detail: { digest: write.digest, reason: decision.reason },
  });
  if (write.decision?.by === "policy") await alwaysAskFor(locked, context, write);
  return undefined;
}

/** In the order of the calls, so that the first of two identical payments is the one that goes. */
async function decideAll(deciding: Deciding, all: Seen[]): Promise<Map<Seen, CountersignError>> {
  const { tx, snapshot } = deciding.locked;
  const ids = all.map(({ writeId }) => writeId);
  const places = new Map((await findHeads(tx, snapshot.orgId, ids)).map(({ id, seq }) => [id, seq]));
  const refusals = new Map<Seen, CountersignError>();
  for (const seen of all.toSorted((a, b) => (places.get(a.writeId) ?? 0) - (places.get(b.writeId) ?? 0))) {
    const refusal = await decideOne(deciding, seen);
    if (!refusal) continue;
    refusals.set(seen, refusal);
    const [write] = await findHeads(tx, snapshot.orgId, [seen.writeId]);
    if (!write || !stopsItsRun(write.status)) continue;
    for (const { runId } of await runsFollowing(tx, write))
      if (!deciding.leftOut.has(runId)) deciding.leftOut.set(runId, write);
  }
  return refusals;
}

/** A write that a background sweep took over is still being sent when our own delivery returns. */
async function attemptsEnded({ gate }: OrgContext, writes: Write[]): Promise<void> {
  for (const write of writes) {
    const giveUpAt = secondsFromNow(gate.limits.upstreamSeconds);
    const underWay = async () =>
      ["approved", "sending"].includes((await getWrite(gate.store.db, write, write.id)).status);
    while (await underWay()) {
      if (Date.now() > giveUpAt) return;
      await sleep(POLL_MS);
    }
  }
}

/** Gives the refusal of each write on which the decision could not be made. */
export async function decide(
  context: PersonContext,
  verdict: PersonDecision["verdict"],
  all: Seen[],
  reason: string | undefined,
): Promise<Map<Seen, CountersignError>> {
  const { gate, org, principal } = context;
  for (const connection of verdict === "approved"
    ? (await gate.snapshots.current(org.id)).connectionsById.values()
    : []) {
    if (isCheckDue(connection)) await checkAccount(gate, connection).catch(asFailure);
  }
  const approved: Write[] = [];
  const refusals = await underLock(gate, org.id, (locked) => {
    // It is signed under the lock, so that the times of decisions are in their true order.
    const decision = { ...signedBy(principal, reason), verdict };
    return decideAll({ locked, context, decision, batchId: newId("batch"), leftOut: new Map(), approved }, all);
  });
  await dispatch(gate, approved);
  await attemptsEnded(context, approved);
  return refusals;
}

/** Unlike revoking, this ends nothing: the writes wait for a person again. Gives the ids of those that it stopped. */
export function stopSending({ gate, org, principal }: PersonContext, writeIds: string[]): Promise<string[]> {
  return underLock(gate, org.id, async (locked) => {
    const stoppable = (await findHeads(locked.tx, org.id, writeIds))
      .filter((write) => write.status === "approved" && !barFromDeciding(locked.snapshot, principal, write))
      .sort((a, b) => a.seq - b.seq);
    const move = { actor: actorOf(principal), reason: `${principal.name} stopped it before it was sent.` };
    // Last first: stopping a write moves the later ones of its run.
    for (const write of stoppable.toReversed()) await moveWrite(locked, write, "pending", move);
    return stoppable.map(({ id }) => id);
  });
}
