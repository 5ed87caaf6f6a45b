// A write is sent at most once. `sending` is on disk, with its log entry, before the first byte leaves; only the one
// transaction that moved it there goes on to send; and nothing ever retries.
import { setTimeout as sleep } from "node:timers/promises";
import { findOperation } from "../catalog/operations.ts";
import type { Outcome, Target } from "../connectors/connector.ts";
import { connectors } from "../integrations/registry.ts";
import type { CountersignError } from "../platform/errors.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { isDelayed } from "../writes/policy.ts";
import { getWrite, inDoubtSince, isBeingWritten, unfinishedBatchMates, type WriteHead } from "../writes/queries.ts";
import { canMove, moveWrite } from "../writes/states.ts";
import { callerKeyOf, type Result, type Write } from "../writes/write.ts";
import { recordEvidence } from "./evidence.ts";
import { type Gate, underLock } from "./gate.ts";
import { guardAgain, secondsToSend } from "./guard.ts";
import { takeTurn } from "./rate-limit.ts";
import { asFailure, noteHealth, renewedAfter } from "./reach.ts";
import { askAgain, holdUpOf, review } from "./recheck.ts";
import { RECONCILE_JOB, reconcile } from "./reconcile.ts";
import { openTarget, type Place } from "./target.ts";

const TURN_MS = 100;
/** A provider may take a moment to list what it has just done. */
const SECOND_LOOK_SECONDS = 3;

type Ready = { place: Place; target: Target } | { notReady: CountersignError } | undefined;

/** Whatever can fail without anything having been sent, such as a token refresh, is done before the claim. */
async function getReady(gate: Gate, { orgId, connectionId, caller }: WriteHead): Promise<Ready> {
  const connection = (await gate.snapshots.current(orgId)).connectionsById.get(connectionId);
  const endpoint = connection?.[caller.environment ?? "live"];
  if (!endpoint || connection.disabled) return undefined;
  const place = { connection, endpoint };
  try {
    await takeTurn(gate, place, gate.limits.upstreamSeconds);
    return { place, target: await openTarget(gate, place, callerKeyOf(caller.actor)) };
  } catch (error) {
    const failure = asFailure(error);
    await noteHealth(gate, place, failure);
    return { notReady: failure.error };
  }
}

/** Gives "again" when the connection changed while the write was being made ready, and "busy" while it must wait its turn. */
function claim(gate: Gate, { orgId, id }: WriteHead, ready: Ready): Promise<Write | "again" | "busy" | undefined> {
  return underLock(gate, orgId, async (locked) => {
    const write = await getWrite(locked.tx, { orgId }, id);
    if (write.status !== "approved" || isDelayed(write)) return undefined;
    // Whoever is sending the earlier one comes to this one next.
    if ((await unfinishedBatchMates(locked.tx, write)).some(({ seq }) => seq < write.seq)) return undefined;
    if (await review(locked, write)) return undefined;
    if (ready && "notReady" in ready)
      return void (await moveWrite(locked, write, "pending", { reason: ready.notReady.message }));
    const endpoint = locked.snapshot.connectionsById.get(write.connectionId)?.[write.caller.environment ?? "live"];
    if (
      !ready ||
      endpoint?.id !== ready.place.endpoint.id ||
      endpoint.loginVersion !== ready.place.endpoint.loginVersion
    )
      return "again";

    const { request, decision } = write;
    const about = "plan" in request && request.plan.about;
    // Otherwise two payments could both pass their guards before either is sent.
    if (about && (await isBeingWritten(locked.tx, orgId, about))) return "busy";
    // One that timed out may yet take effect, after this one's guard has looked.
    const doubted = about && decision && (await inDoubtSince(locked.tx, orgId, about, Date.parse(decision.at)));
    if (doubted) {
      const reason = `Since this was approved, the outcome of ${doubted}, about the same thing, became unknown. Settle that first.`;
      return void (await moveWrite(locked, write, "pending", { reason }));
    }

    const attempt = write.attempt + 1;
    await moveWrite(locked, write, "sending", {
      changes: { attempt },
      deadline:
        "plan" in request
          ? secondsFromNow(secondsToSend(request, gate.limits) + gate.limits.leaseGraceSeconds)
          : undefined,
      answers: { enabled: "yes", offered: write.caller.purpose === "call" ? "yes" : "skipped", approved: "yes" },
      detail: { digest: write.digest },
    });
    return { ...write, attempt };
  });
}

/** A guard waits on the provider, and what was revoked or disabled meanwhile still stops the write. */
async function stoppedMeanwhile(gate: Gate, write: Write): Promise<Outcome | undefined> {
  if (!("plan" in write.request)) return undefined;
  const error = await underLock(
    gate,
    write.orgId,
    async (locked) => (await askAgain(locked, write)) ?? holdUpOf(locked.snapshot, write),
  );
  return error && { status: "failed", error };
}

function finish(gate: Gate, { orgId, id, attempt }: Write, outcome: Outcome, durationMs: number): Promise<void> {
  return underLock(gate, orgId, async (locked) => {
    const write = await getWrite(locked.tx, { orgId }, id);
    const status = outcome.status === "succeeded" ? "sent" : outcome.status;
    // The lease may have run out meanwhile. A late answer still settles `unknown`, unless a person has done so.
    if (write.attempt !== attempt || !canMove(write.status, status)) return;

    const result: Result =
      outcome.status === "succeeded" ? { output: outcome.output } : { error: outcome.error.toJSON() };
    const reason = "error" in result ? result.error.message : undefined;
    await moveWrite(locked, write, status, {
      changes: { sealedResult: gate.secrets.seal(result, id) },
      reason,
      durationMs,
      detail: "error" in result ? { code: result.error.code, cause: result.error.data.cause } : {},
    });
    if ("output" in result && write.caller.purpose !== "call")
      await recordEvidence(locked.tx, gate.limits, write, result.output);
  });
}

async function deliverOne(gate: Gate, approved: WriteHead): Promise<void> {
  const before = await getWrite(gate.store.db, approved, approved.id);
  if (before.status !== "approved" || isDelayed(before)) return;
  const ready = await getReady(gate, approved);
  let write = await claim(gate, approved, ready);
  while (write === "busy") write = await sleep(TURN_MS).then(() => claim(gate, approved, ready));
  if (write === "again") return deliverOne(gate, approved);
  if (!write || !ready || !("target" in ready)) return;

  const { place, target } = ready;
  const started = performance.now();
  const outcome =
    (await guardAgain(gate, place, target, write)) ??
    (await stoppedMeanwhile(gate, write)) ??
    (await connectors[place.connection.kind].send(write.request, target, "write"));
  await finish(gate, write, outcome, performance.now() - started);
  const operation = await findOperation(gate.store.db, write.connectionId, write.operationName);
  if (operation) await gate.watch.observe({ ...write, operation, outcome });
  // The write stays failed even if a new token can be had, but then the connection needs no sign-in.
  const renewal = renewedAfter(gate, place, write.callerKey, target, outcome);
  const health = renewal
    ? await renewal.then((): Outcome => ({ status: "succeeded", output: null }), asFailure)
    : outcome;
  await noteHealth(gate, place, health);
  if (outcome.status !== "unknown" || !("plan" in write.request)) return;
  await reconcile(gate, await getWrite(gate.store.db, write, write.id)).catch(asFailure);
  await gate.jobs.book(gate.store.db, RECONCILE_JOB, secondsFromNow(SECOND_LOOK_SECONDS));
}

/** Sends approved writes: those for one connection in the order of their calls, and connections side by side. */
export async function deliver(gate: Gate, approved: WriteHead[]): Promise<void> {
  const queues = Map.groupBy(
    approved.toSorted((a, b) => a.seq - b.seq),
    ({ connectionId }) => connectionId,
  );
  const sending = [...queues.values()].map(async (queue) => {
    for (const write of queue) await deliverOne(gate, write);
  });
  const ended: Promise<unknown> = Promise.allSettled(sending).then(() => gate.deliveries.delete(ended));
  gate.deliveries.add(ended);
  await Promise.all(sending);
}
