// Records the firings that start no run. Those that repeat share a row, so that they do not crowd out the others.

import type { ErrorCode } from "../platform/errors.ts";
import { type Cause, type Firing, logFiring, newFiring } from "./firings.ts";
import { type Locked, updateState } from "./state.ts";

/** The most that an integer column holds. */
const MAX_TIMES = 2 ** 31 - 1;

/**
 * Records why nothing started. Unless it was skipped, it notifies, through its log entry. While the same setback repeats,
 * it is one firing and one log entry. `isRecheck` says that this is no new occasion, so it is not counted.
 */
export async function recordSetback(
  locked: Locked,
  cause: Cause,
  outcome: "held" | "refused" | "skipped" | "failed" | "not_accepted",
  { code, message: reason }: { code: ErrorCode; message: string },
  { isRecheck = false } = {},
): Promise<void> {
  const { tx, state } = locked;
  const { numUpdatedRows } = await tx
    .updateTable("triggerFirings")
    .set((row) => ({ at: Date.now(), reason, times: row("times", "+", isRecheck ? 0 : 1) }))
    .where((row) => row.and({ id: state.setbackId ?? "", outcome, code }))
    .executeTakeFirstOrThrow();
  if (numUpdatedRows > 0) return;
  const firing = { ...newFiring(locked, cause, outcome), code, reason };
  await tx.insertInto("triggerFirings").values(firing).execute();
  await updateState(tx, state, { setbackId: firing.id });
  await logFiring(locked, outcome, { cause, code, message: reason });
}

/**
 * Adds deliveries to the trigger's one row for this outcome, whatever else has happened in between. The row has the
 * reason of the latest. Returns the time that the row had before.
 */
export async function tally(
  locked: Locked,
  outcome: "unsigned" | "ignored",
  added: Pick<Firing, "times" | "at" | "reason">,
): Promise<number | undefined> {
  const { tx, state } = locked;
  const before = await tx
    .selectFrom("triggerFirings")
    .select(["id", "at", "times"])
    .where((row) => row.and({ triggerId: state.id, outcome }))
    .executeTakeFirst();
  if (before)
    await tx
      .updateTable("triggerFirings")
      .set({ ...added, at: Math.max(before.at, added.at), times: Math.min(before.times + added.times, MAX_TIMES) })
      .where("id", "=", before.id)
      .execute();
  else
    await tx
      .insertInto("triggerFirings")
      .values({ ...newFiring(locked, "delivery", outcome), ...added })
      .execute();
  return before?.at;
}
