import { notOfferedError } from "../../access/index.ts";
import { callerKeyOf } from "../../identity/actors.ts";
import { type Limits, secondsFromNow } from "../../platform/limits.ts";
import type { Db } from "../../platform/store/store.ts";
import type { Runner } from "../execution.ts";
import { findRun, isWaiting } from "../record.ts";

/**
 * Returns the caller's run and the stage at which it waits, or logs and throws a refusal. Another caller's run gets the
 * same refusal as a run that does not exist.
 */
export async function requireWaitingRun({ services, caller: { actor }, snapshot: { orgId } }: Runner, runId: string) {
  const run = await findRun(services.store.db, { orgId, callerKey: callerKeyOf(actor) }, runId);
  if (run && isWaiting(run) && run.name !== null && run.stage !== null)
    return { run, stage: { script: run.name, name: run.stage } };
  const { code, message } = notOfferedError(
    run
      ? `The run ${runId} is not waiting at a stage, so it holds nothing. Start the script again.`
      : `You have no run ${runId}. Use the runId that start_script gave you.`,
  );
  const answers = { enabled: "yes", offered: "no", approved: null } as const;
  const entry = { orgId, kind: "run", action: "stage", actor, subject: runId, outcome: "refused", answers } as const;
  await services.log({ ...entry, detail: { code, message } });
  throw notOfferedError(message);
}

/** Cancels the waiting runs of a caller whose access has ended, so that it cannot resume them with a new token. */
export async function cancelWaitingRuns(tx: Db, limits: Limits, caller: { orgId: string; callerKey: string }) {
  const deadline = secondsFromNow(limits.resultRetentionSeconds);
  await tx
    .updateTable("runs")
    .set({ status: "cancelled", errorCode: "cancelled", stage: null, updatedAt: Date.now(), deadline })
    .where((row) => row.and({ ...caller, status: "waiting" }))
    .execute();
}
