// A write's status changes only here, along the transitions below. Each move is a conditional update with its log entry in
// the same transaction. So two nodes cannot both move a write, and nothing is sent that the log does not show.
// A restore has one more transition: see store/restore.ts.

import { referenceOf } from "../catalog/snapshot.ts";
import { type Actor, SYSTEM } from "../identity/principal.ts";
import type { Entry } from "../log/entry-schema.ts";
import { CountersignError } from "../platform/errors.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import type { Db } from "../platform/store/store.ts";
import { approvedLaterInRun, earlierUnsentMessage, sourceUnsentMessage, stopsItsRun } from "./order.ts";
import type { Locked } from "./services.ts";
import { type AttemptUpdate, attemptsAfter } from "./store/attempts.ts";
import { noteSetback } from "./store/batches.ts";
import type { WriteHead } from "./store/queries.ts";
import { openDependentsOf } from "./store/references.ts";
import { insertRow, updateRow } from "./store/rows.ts";
import { ENDED_WITHOUT_EFFECT, type Status, WAITING, type Write } from "./write.ts";

/** The node that recorded an approval has this long to begin sending. After that, any node's sweep may send the write. */
export const HANDOVER_SECONDS = 3;

const TRANSITIONS: Record<Status, Status[]> = {
  pending: ["approved", "refused", "expired", "revoked", "cancelled"],
  approved: ["sending", "pending", "revoked", "cancelled"],
  sending: ["sent", "failed", "unknown"],
  unknown: ["sent", "failed"],
  failed: ["pending"],
  expired: ["pending"],
  cancelled: ["pending"],
  sent: [],
  refused: [],
  revoked: [],
};

const UNDECIDED = { decision: null, settlement: null };
const FRESH = {
  ...UNDECIDED,
  status: "pending",
  statusReason: null,
  batchId: null,
  turnAt: null,
  attempt: 0,
  policyAt: null,
  sealedResult: null,
  erasedAt: null,
  hasDependents: false,
  awaitedPolicy: null,
} as const;
type Timing = "createdAt" | "updatedAt" | "deadline";

/** Enough to move a write. The command line can make this without the secret key. */
type MoveContext = Pick<Locked, "tx" | "snapshot" | "records" | "limits">;

export interface Move extends Pick<Entry, "answers" | "durationMs" | "detail"> {
  actor?: Actor;
  /** Why Countersign made this move. */
  reason?: string;
  changes?: Partial<Omit<Write, "seq" | "attempts">>;
  attempt?: AttemptUpdate;
  /** The write's next deadline, if it is not the usual one for the new status. */
  deadline?: number | undefined;
}

export const canMove = (from: Status, to: Status): boolean => TRANSITIONS[from].includes(to);

/** For a write that has ended, the deadline is when its result is erased. */
function usualDeadline(status: Status, limits: Limits): number {
  const seconds: Partial<Record<Status, number>> = {
    pending: limits.writeExpirySeconds,
    approved: HANDOVER_SECONDS,
    sending: limits.upstreamSeconds + limits.leaseGraceSeconds,
  };
  return secondsFromNow(seconds[status] ?? limits.resultRetentionSeconds);
}

/** A write as it is before it is stored: pending, and after every other write in the order of calls. */
export const newWrite = (
  limits: Limits,
  fields: Omit<Write, "seq" | keyof typeof FRESH | Timing | "attempts">,
): Write => ({
  ...fields,
  ...FRESH,
  seq: Number.MAX_SAFE_INTEGER,
  attempts: [],
  createdAt: Date.now(),
  updatedAt: Date.now(),
  deadline: usualDeadline("pending", limits),
});

/** Stores a new write. With a policy's `approval`, it is stored as already approved, and that move is logged. */
export async function insertWrite(locked: Locked, pending: Write, approval?: Move): Promise<Write> {
  const deadline = approval?.deadline ?? usualDeadline(approval ? "approved" : "pending", locked.limits);
  const write: Write = { ...pending, ...(approval && { ...approval.changes, status: "approved" }), deadline };
  const { seq: _, caller, target, decision, ...plain } = write;
  const seq = await insertRow(locked.tx, {
    ...plain,
    caller: JSON.stringify(caller),
    target: JSON.stringify(target),
    decision: decision && JSON.stringify(decision),
    settlement: null,
    attempts: "[]",
  });
  if (approval) logMove(locked, write, "approved", approval);
  locked.records.sweepAt(deadline);
  return { ...write, seq };
}

function logMove({ snapshot, records }: MoveContext, write: WriteHead, to: Status, move: Move): void {
  const { actor = SYSTEM, reason, answers, durationMs, detail } = move;
  const subject = referenceOf(snapshot, { connectionId: write.connectionId, operation: write.operationName });
  const about = { orgId: write.orgId, writeId: write.id, runId: write.runId, subject, answers, durationMs };
  records.log({ ...about, kind: "write", action: `write.${to}`, actor, outcome: to, detail: { reason, ...detail } });
}

/** Stores the turn that an approved write waits for. The sweep leaves the write alone until that has passed. */
export async function setTurn({ tx, records }: Locked, write: WriteHead, turnAt: number): Promise<void> {
  const deadline = turnAt + HANDOVER_SECONDS * 1000;
  await updateRow(tx, write, { turnAt, deadline });
  records.sweepAt(deadline);
}

/** Changes a write's status and logs that. Throws `invalid_state` if the move is not allowed, or someone else moved it first. */
export async function moveWrite(locked: MoveContext, write: WriteHead, to: Status, move: Move = {}): Promise<void> {
  const { tx, records, limits } = locked;
  const { reason, changes, attempt, deadline = usualDeadline(to, limits) } = move;
  const { caller, target, decision, settlement, ...plain } = {
    ...(to === "pending" && UNDECIDED),
    ...(write.awaitedPolicy !== null && { awaitedPolicy: null }),
    ...changes,
  };
  const json = (value: object | undefined) => value && JSON.stringify(value);

  const wasMoved = await updateRow(tx, write, {
    ...plain,
    caller: json(caller),
    target: json(target),
    decision: decision && json(decision),
    settlement: settlement && json(settlement),
    attempts: JSON.stringify(attemptsAfter(write, to, { reason, ...attempt })),
    status: to,
    statusReason: reason ?? null,
    updatedAt: Date.now(),
    deadline,
  });
  if (!wasMoved || !canMove(write.status, to)) {
    throw new CountersignError("invalid_state", `This write cannot go from ${write.status} to ${to}. Reload it.`);
  }

  logMove(locked, write, to, move);
  await noteSetback(tx, write, to, reason);
  if (to !== "approved" && to !== "sending") records.wake(write.id);
  // Other deadlines only erase an old result, which can wait for the sweep's run every minute.
  if (["pending", "approved", "sending"].includes(to)) records.sweepAt(deadline);
  if (["approved", "sending"].includes(write.status) && stopsItsRun(to)) await returnRestOfRun(locked, write, to);
  if (write.hasDependents && ENDED_WITHOUT_EFFECT.includes(to)) await cancelDependents(locked, write, to);
}

/** A write that waits for a value from this one will not get it. */
async function cancelDependents(locked: MoveContext, { id }: WriteHead, status: Status): Promise<void> {
  const move = { reason: sourceUnsentMessage({ id, status }), detail: { code: "write_not_sent" } };
  // Newest first, because cancelling a write also cancels the later ones that refer to it.
  for (const write of (await openDependentsOf(locked.tx, id, WAITING)).reverse())
    await moveWrite(locked, write, "cancelled", move);
}

/** A run's later writes may depend on the one that was stopped, so they return to `pending` for a person to look at. */
async function returnRestOfRun(locked: MoveContext, stopped: WriteHead, status: Status): Promise<void> {
  const reason = earlierUnsentMessage({ id: stopped.id, status });
  // Newest first, so that moving one of them finds no later write still to be returned.
  for (const write of (await approvedLaterInRun(locked.tx, stopped)).reverse())
    await moveWrite(locked, write, "pending", { reason });
}

export async function eraseResult(db: Db, { id, deadline }: Pick<Write, "id" | "deadline">): Promise<void> {
  await db
    .updateTable("writes")
    .set({ sealedResult: null, deadline: null })
    .where("id", "=", id)
    .where("deadline", "=", deadline)
    .execute();
}

/** On the embedded store no other process sends, so at start nothing needs to wait for a lease or a handover. */
export async function endLeases(db: Db): Promise<void> {
  await db
    .updateTable("writes")
    .set({ deadline: 0 })
    .where("deadline", "is not", null)
    .where((row) =>
      // A write that the policy has delayed keeps its deadline.
      row("status", "=", "sending").or(
        row("status", "=", "approved").and("deadline", "<=", secondsFromNow(HANDOVER_SECONDS)),
      ),
    )
    .execute();
}
