// A write is sent at most once. `sending` is on disk, with its log entry, before the first byte leaves; only the one
// transaction that moved it there goes on to send; and nothing ever retries.

import { setTimeout as sleep } from "node:timers/promises";
import { findOperation } from "../catalog/operations.ts";
import type { Outcome, Target } from "../kinds/connector.ts";
import { connectors } from "../kinds/registry.ts";
import type { CountersignError } from "../platform/errors.ts";
import { secondsFromNow } from "../platform/limits.ts";
import type { Db } from "../platform/store/store.ts";
import { lastingPartOf, sealResult } from "../writes/attempts.ts";
import { type OpenedWrite, openContents } from "../writes/contents.ts";
import { mustWaitItsTurn } from "../writes/order.ts";
import { isDelayed } from "../writes/policy.ts";
import { findHeads, getWrite, type WriteHead } from "../writes/queries.ts";
import { isRecordBeingWritten } from "../writes/same-record.ts";
import { canMove, moveWrite } from "../writes/states.ts";
import { callerKeyOf, type Write } from "../writes/write.ts";
import { notingAlterations, shapedOutput } from "./altered.ts";
import { type Gate, underLock } from "./gate.ts";
import { guardAgain, secondsToSend } from "./guard.ts";
import { countAsEvidence } from "./proofs.ts";
import { provedKind } from "./proved-kind.ts";
import { takeTurn } from "./rate-limit.ts";
import { asFailure, noteHealth, renewedAfter } from "./reach.ts";
import { askAgain, holdUpOf, review } from "./recheck.ts";
import { RECONCILE_JOB, reconcile } from "./reconcile.ts";
import { openTarget, type Place } from "./target.ts";
import { riskOfRepeating } from "./twice.ts";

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

const isNext = async (db: Db, write: WriteHead): Promise<boolean> =>
  write.status === "approved" && !isDelayed(write) && !(await mustWaitItsTurn(db, write));

/** Gives "again" when the connection changed while the write was being made ready, and "busy" while it must wait its turn. */
function claim(
  gate: Gate,
  { orgId, id }: WriteHead,
  ready: Ready,
): Promise<OpenedWrite | "again" | "busy" | undefined> {
  return underLock(gate, orgId, async (locked) => {
    const write = await getWrite(locked.tx, { orgId }, id);
    if (!(await isNext(locked.tx, write))) return undefined;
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

    // Otherwise two payments could both pass their guards before either is sent.
    if (await isRecordBeingWritten(locked.tx, write)) return "busy";
    const risk = await riskOfRepeating(locked, write);
    if (risk) return void (await moveWrite(locked, write, "pending", { reason: risk }));

    const { input, request } = openContents(gate.secrets, write);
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
    return { ...write, input, request, attempt };
  });
}

/** A guard waits on the provider, and what was revoked or disabled meanwhile still stops the write. */
async function stoppedMeanwhile(gate: Gate, write: OpenedWrite): Promise<Outcome | undefined> {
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

    if (outcome.status === "succeeded") {
      const { output, notes, redacted, rowCount } = outcome;
      await moveWrite(locked, write, status, {
        changes: { sealedResult: sealResult(gate.secrets, write, { output, notes, redacted }) },
        attempt: { rowCount },
        durationMs,
        detail: { rowCount },
      });
      return countAsEvidence(locked, write, shapedOutput(outcome));
    }
    const error = outcome.error.toJSON();
    await moveWrite(locked, write, status, {
      changes: { sealedResult: sealResult(gate.secrets, write, { error }) },
      attempt: { error: lastingPartOf(error) },
      reason: error.message,
      durationMs,
      detail: { code: error.code, cause: error.data.cause },
    });
  });
}

async function send(gate: Gate, approved: WriteHead): Promise<void> {
  const ready = await getReady(gate, approved);
  const proved = provedKind(await findOperation(gate.store.db, approved.connectionId, approved.operationName));
  let write = await claim(gate, approved, ready);
  while (write === "busy") write = await sleep(TURN_MS).then(() => claim(gate, approved, ready));
  if (write === "again") return send(gate, approved);
  if (!write || !ready || !("target" in ready)) return;

  const { place, target } = ready;
  const started = performance.now();
  const outcome =
    (await guardAgain(gate, place, target, write)) ??
    (await stoppedMeanwhile(gate, write)) ??
    (await notingAlterations(target, (watched) =>
      connectors[place.connection.kind].send(write.request, watched, "write", proved),
    ));
  await finish(gate, write, outcome, performance.now() - started);
  // A proof that was sent has just changed its operation.
  const operation = await findOperation(gate.store.db, write.connectionId, write.operationName);
  // A break keeps its input so that a probe can try it again. A write is never probed, so its input is left out.
  if (operation) await gate.watch.observe({ ...write, input: {}, operation, outcome });
  // The write stays failed even if a new token can be had, but then the connection needs no sign-in.
  const renewal = renewedAfter(gate, place, write.callerKey, target, outcome);
  const shown = renewal ? await renewal.then(() => undefined, asFailure) : outcome;
  if (shown) await noteHealth(gate, place, shown);
  if (outcome.status !== "unknown" || !("plan" in write.request)) return;
  await reconcile(gate, await getWrite(gate.store.db, write, write.id)).catch(asFailure);
  await gate.jobs.book(gate.store.db, RECONCILE_JOB, secondsFromNow(SECOND_LOOK_SECONDS));
}

/** Sends one approved write, or stops it. Gives false if it was not this write's turn, so that nothing was done. */
export async function deliver(gate: Gate, { orgId, id }: WriteHead): Promise<boolean> {
  // Getting ready uses up a turn under the connection's rate limit, so the write is looked at first.
  const [write] = await findHeads(gate.store.db, orgId, [id]);
  if (!write || !(await isNext(gate.store.db, write))) return false;
  await send(gate, write);
  return true;
}
