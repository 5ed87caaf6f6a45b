// What an approver is told of the run behind a write or a plan. That is only its status, since its contents are not theirs to see.
import type { Write } from "../api.ts";
import { Notice } from "../ui/notice.tsx";

type RunState = Pick<Write, "runStatus" | "isAwaited">;

export const isUnfinished = ({ runStatus }: RunState) => runStatus === "running" || runStatus === "waiting";

export const wasCutShort = ({ runStatus }: RunState) => runStatus === "failed" || runStatus === "cancelled";

export function RunNotice({ of: run }: { of: RunState }) {
  if (run.isAwaited)
    return (
      <Notice>
        The run is waiting for the outcome of its writes. It then goes on by itself, and may ask for more.
      </Notice>
    );
  if (isUnfinished(run)) return <Notice>The run has not ended, and may ask for more writes.</Notice>;
  if (!wasCutShort(run)) return null;
  return (
    <Notice tone="warn">
      The run {run.runStatus === "failed" ? "failed" : "was cancelled"} and will not go on, so the job may be
      incomplete.
    </Notice>
  );
}

/** Stands beside "Ask for approval again", which a person could take for a way to restart the run. */
export const describeRequeueInRun = (run: RunState): string | undefined =>
  run.runStatus && !isUnfinished(run) ? "The run has ended, and asking again does not restart it." : undefined;
